// Every signature operation on one thread, with its shape fixed and given at run time. `each` is
// the time for one step, or for one call where the operation has no path.

#include <memory>
#include <sigrep/signature.hpp>

#include "support/sweep.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

constexpr Basis basis = Basis::lyndon_brackets;
constexpr Index paths = 96;
constexpr Index points = 151;
constexpr Index steps = paths * (points - 1);

/// The words up to the depth, where the last letter counts twice.
WordSet graded_words(TensorShape shape) {
  std::vector<double> weights(static_cast<std::size_t>(shape.dim), 1);
  weights.back() = 2;
  return anisotropic_words(weights, shape.depth);
}

/// The arguments of one column. `path` is all walks end to end, and `tiny` its first 12 steps.
template <Real T, int Dim, int Depth>
struct Inputs {
  explicit Inputs(TensorShape given) : shape(given) {
    for (Index i = 0; i < paths; ++i)
      ragged.push_back(path.middleRows(i, 1 + i * 300 / (paths - 1)));
  }

  TensorShape shape;
  detail::Extent<Depth> depth = detail::to_extent<Depth>(shape.depth);
  Walks<T, Dim> walks{paths, points, shape.dim};
  BatchView<T, Dim> batch = walks.batch();
  RaggedBatch<T, Dim> ragged{shape.dim};
  PathView<T, Dim> path{batch[0].data(), steps + 1, shape.dim};
  Path<T, Dim> tiny = path.topRows(13);
  RowMatrix<T> sigs = signatures(batch, depth);
  RowMatrix<T> logs = log_signatures(batch, depth, basis);
  Tensor<T, Dim, Depth> sig = signature(path, depth);
  Tensor<T, Dim, Depth> tiny_sig = signature(tiny, depth);
  LogSignature<T, Dim, Depth, basis> tiny_log = to_log_signature<basis>(tiny_sig);
  SignatureIndex<T, Dim, Depth> index{path, depth};
  BatchView<T, Dim> few{path.data(), 16, 61, shape.dim};
  RowMatrix<T> prefixes = prefix_signatures(few, depth);
  WordSet words = graded_words(shape);
  RowMatrix<T> on_words = word_signatures(batch, words);
  std::vector<Interval> windows = strided_windows(batch, 50, 10);
};

template <Real T, int Dim, int Depth>
void add_column(TensorShape shape) {
  using In = const Inputs<T, Dim, Depth>&;
  const auto inputs = std::make_shared<Inputs<T, Dim, Depth>>(shape);
  const Sweep sweep{concat(std::same_as<T, float> ? "float, " : "double, ", shape.dim, ", ",
                           shape.depth, Dim == dynamic ? ", run-time" : "")};
  const auto add = [&](const char* row, Index count, auto operation) {
    sweep.add(row, count, [=]() mutable { return operation(*inputs); });
  };
  const auto add_stream = [&](const char* row, auto stream) {
    add(row, 1000, [stream](In in) mutable {
      stream.reset();
      for (Index point = 0; point <= 1000; ++point) stream.push(in.path.row(point));
      return stream.features()[0];
    });
  };

  add("batch", steps, [](In in) { return signatures(in.batch, in.depth, serial); });
  sweep.add_prepared("batch_x10", 10 * steps, [=] {
    return [=, more = Walks<T, Dim>(10 * paths, points, shape.dim)] {
      return signatures(more.batch(), inputs->depth, serial);
    };
  });
  add("ragged", steps, [](In in) { return signatures(in.ragged, in.depth, serial); });
  add("short_paths", paths * 4, [](In in) {
    return signatures(BatchView<T, Dim>(in.path.data(), paths, 5, in.shape.dim), in.depth, serial);
  });
  add("single_long", steps, [](In in) { return signature(in.path, in.depth, serial); });
  add("single_150", 150, [](In in) { return signature(in.batch[0], in.depth, serial); });
  add("single_12", 12, [](In in) { return signature(in.tiny, in.depth, serial); });
  add_stream("stream", SignatureStream<T, Dim, Depth>(shape));
  add_stream("sliding_stream", SlidingSignature<T, Dim, Depth>(50, shape));

  add("log_batch", steps, [](In in) { return log_signatures(in.batch, in.depth, basis, serial); });
  add("log_single_12", 12, [](In in) { return log_signature<basis>(in.tiny, in.depth, serial); });
  add("backward_batch", steps,
      [](In in) { return signatures_backward(in.batch, in.depth, in.sigs, in.sigs, serial); });
  add("backward_single_long", steps,
      [](In in) { return signature_backward(in.path, in.sig, in.sig, serial); });
  add("backward_single_12", 12,
      [](In in) { return signature_backward(in.tiny, in.tiny_sig, in.sig, serial); });
  add("log_backward_batch", steps,
      [](In in) { return log_signatures_backward(in.batch, in.depth, basis, in.logs, serial); });

  add("words", steps, [](In in) { return word_signatures(in.batch, in.words, serial); });
  add("words_backward", steps,
      [](In in) { return word_signatures_backward(in.batch, in.words, in.on_words, serial); });

  add("dyadic", steps, [](In in) { return dyadic_signatures(in.batch, in.depth, 3, serial); });
  add("intervals", 49 * std::ssize(inputs->windows),
      [](In in) { return interval_signatures(in.batch, in.depth, in.windows, serial); });
  add("prefixes", 1000,
      [](In in) { return prefix_signatures(in.path.topRows(1001), in.depth, serial); });
  add("sliding", 1000,
      [](In in) { return sliding_signatures(in.path.topRows(1001), in.depth, 50, serial); });
  add("prefixes_backward", 16 * 60,
      [](In in) { return prefix_signatures_backward(in.few, in.depth, in.prefixes, serial); });
  add("sliding_backward", 16 * 60,
      [](In in) { return sliding_signatures_backward(in.few, in.depth, 20, in.prefixes, serial); });
  add("intervals_backward", 49 * paths, [](In in) {
    return interval_signatures_backward(in.batch, in.depth, std::span(in.windows).first(paths),
                                        in.sigs, serial);
  });
  add("index_build", steps,
      [](In in) { return SignatureIndex<T, Dim, Depth>(in.path, in.depth, serial).points(); });
  add("index_query", 1, [](In in) { return in.index.between(1000, 12'000); });

  add("product", 1, [](In in) { return in.sig * in.sig; });
  add("products", paths, [](In in) {
    if constexpr (Dim == dynamic) {
      return products(in.sigs, in.sigs, in.shape, serial);
    } else {
      return products<Dim, Depth>(in.sigs, in.sigs, serial);
    }
  });
  add("product_backward", 1, [](In in) { return product_backward(in.sig, in.sig, in.sig); });
  add("log", 1, [](In in) { return log(in.sig); });
  add("log_backward", 1, [](In in) { return log_backward(in.sig, in.sig); });
  add("to_log_signature", 1, [](In in) { return to_log_signature<basis>(in.sig); });
  add("to_signature", 1, [](In in) { return to_signature(in.tiny_log); });
  add("shuffle", 1, [](In in) { return shuffle(in.sig, in.sig); });
}

template <Real T, int Dim, int Depth>
bool add_shape() {
  add_column<T, Dim, Depth>({Dim, Depth});
  add_column<T, dynamic, dynamic>({Dim, Depth});
  return true;
}

[[maybe_unused]] const bool added = add_shape<double, 3, 3>() && add_shape<double, 2, 7>() &&
                                    add_shape<float, 5, 4>() && add_shape<double, 37, 2>();

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
