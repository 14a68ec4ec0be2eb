// Every signature operation through every interface, on one thread. `each` is the time for one
// step, or for one call where the operation has no path.

#include <sigrep/signature.hpp>

#include "support/sweep.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

template <Real T, int Dim, int Depth>
bool add_shape() {
  constexpr Basis basis = Basis::lyndon_brackets;
  constexpr Index paths = 96;
  constexpr Index points = 151;
  constexpr Index steps = paths * (points - 1);
  static const Walks<T, Dim> walks(paths, points);
  static const auto batch = walks.batch();
  static const PathView<T, Dim> path(batch[0].data(), steps + 1, Dim);
  static const auto sigs = signatures<Depth>(batch);
  static const auto logs = log_signatures<Depth, basis>(batch);
  static const auto sig = signature<Depth>(path);
  static const auto short_sig = signature<Depth>(path.topRows(13));
  static const auto log_sig = to_log_signature<basis>(short_sig);
  static const SignatureIndex<T, Dim, Depth> index(path);
  static RaggedBatch<T, Dim> ragged;
  for (Index i = 0; i < paths; ++i) ragged.push_back(path.middleRows(i, 1 + i * 300 / (paths - 1)));

  const Sweep sweep{concat(std::same_as<T, float> ? "float, " : "double, ", Dim, ", ", Depth)};
  sweep.add("batch", steps, [] { return signatures<Depth>(batch, serial); });
  sweep.add_prepared("batch_x10", 10 * steps, [] {
    return [more = Walks<T, Dim>(10 * paths, points)] {
      return signatures<Depth>(more.batch(), serial);
    };
  });
  sweep.add("ragged", steps, [] { return signatures<Depth>(ragged, serial); });
  sweep.add("short_paths", 96 * 4,
            [] { return signatures<Depth>(BatchView<T, Dim>(path.data(), 96, 5), serial); });
  sweep.add("single_long", steps, [] { return signature<Depth>(path, serial); });
  sweep.add("single_150", 150, [] { return signature<Depth>(batch[0], serial); });
  sweep.add("single_12", 12, [] { return signature<Depth>(path.topRows(13), serial); });
  sweep.add("stream", steps, [stream = SignatureStream<T, Dim, Depth>()]() mutable {
    stream.reset();
    for (Index point = 0; point <= steps; ++point) stream.push(path.row(point));
    return stream.features()[0];
  });
  sweep.add("log_batch", steps, [] { return log_signatures<Depth, basis>(batch, serial); });
  sweep.add("log_single_long", steps, [] { return log_signature<Depth, basis>(path, serial); });
  sweep.add("backward_batch", steps,
            [] { return signatures_backward<Depth>(batch, sigs, sigs, serial); });
  sweep.add("backward_single_long", steps,
            [] { return signature_backward(path, sig, sig, serial); });
  sweep.add("backward_single_12", 12,
            [] { return signature_backward(path.topRows(13), short_sig, sig, serial); });
  sweep.add("log_backward_batch", steps,
            [] { return log_signatures_backward<Depth, basis>(batch, logs, serial); });
  sweep.add("dyadic", steps, [] { return dyadic_signatures<Depth>(batch, 3, serial); });
  sweep.add("prefixes", 1000, [] { return prefix_signatures<Depth>(path.topRows(1001)); });
  sweep.add("sliding", 1000, [] { return sliding_signatures<Depth>(path.topRows(1001), 50); });
  sweep.add("index_build", steps,
            [] { return SignatureIndex<T, Dim, Depth>(path, serial).points(); });
  sweep.add("index_query", 1, [] { return index.between(1000, 12'000); });
  sweep.add("product", 1, [] { return sig * sig; });
  sweep.add("products", paths, [] { return products<Dim, Depth>(sigs, sigs, serial); });
  sweep.add("product_backward", 1, [] { return product_backward(sig, sig, sig); });
  sweep.add("inverse", 1, [] { return inverse(sig); });
  sweep.add("log", 1, [] { return log(sig); });
  sweep.add("log_backward", 1, [] { return log_backward(sig, sig); });
  sweep.add("to_log_signature", 1, [] { return to_log_signature<basis>(sig); });
  sweep.add("to_signature", 1, [] { return to_signature(log_sig); });
  sweep.add("shuffle", 1, [] { return shuffle(sig, sig); });
  return true;
}

[[maybe_unused]] const bool added = add_shape<double, 1, 5>() && add_shape<double, 3, 3>() &&
                                    add_shape<float, 5, 4>() && add_shape<double, 37, 2>();

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
