#include <sigrep/signature/log_stream.hpp>
#include <sigrep/signature/sliding.hpp>
#include <sigrep/signature/word_stream.hpp>

#include "paths/encoder.hpp"

// Streams accumulate in double whatever their scalar, so Python has only that.

namespace sigrep::python {
namespace {

template <PathEncoder E>
struct StreamOf : EncoderOf<E, Encoder> {
  using EncoderOf<E, Encoder>::EncoderOf;
  Encoder* copy() const override { return new StreamOf(*this); }
};

/// nanobind takes ownership of the pointer.
template <PathEncoder E>
Encoder* stream(E encoder) {
  return new StreamOf<E>(std::move(encoder));
}

template <Basis B>
Encoder* log_stream(TensorShape shape) {
  return stream(LogSignatureStream<double, dynamic, dynamic, B>(shape));
}

nb::object timed_windows(nb::handle x, int depth, nb::handle times, double duration) {
  const PathsArgument paths(x);
  const Index size = signature_size({paths.channels(), depth});
  const Rows<double> all_times = paths.per_point().read<double>(times, "times", 1);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    return paths.per_point().written<T>(size - 1, [&](std::span<T> out) {
      for (Index path = 0, first = 0; path < batch.size(); first += batch[path++].rows()) {
        const auto own = Vector<double>::Map(all_times.matrix.data() + first, batch[path].rows());
        drop_level_zero(sliding_signatures(batch[path], depth, own, duration),
                        out.subspan(static_cast<std::size_t>(first * (size - 1))));
      }
    });
  });
}

}  // namespace

void bind_streams(nb::module_& module) {
  module.def("signature_stream",
             [](int dim, int depth) { return stream(SignatureStream<double>({dim, depth})); });
  module.def("log_signature_stream", [](int dim, int depth, std::string_view basis) {
    return basis_named(basis) == Basis::lyndon_words
               ? log_stream<Basis::lyndon_words>({dim, depth})
               : log_stream<Basis::lyndon_brackets>({dim, depth});
  });
  module.def("sliding_signature", [](int dim, int depth, Index points) {
    return stream(SlidingSignature<double>(points, {dim, depth}));
  });
  module.def("word_stream", [](const WordSet& words) { return stream(WordStream<double>(words)); });
  module.def("timed_signatures", timed_windows);

  using Timed = TimedSlidingSignature<double>;
  nb::class_<Timed>(module, "TimedSlidingSignature")
      .def("__init__", [](Timed* self, int dim, int depth,
                          double duration) { new (self) Timed(duration, {dim, depth}); })
      .def("reset", &Timed::reset)
      .def("points", &Timed::points)
      .def("push",
           [](Timed& self, double time, nb::handle point) {
             const Rows<double> row = rows_of<double>(point, "point");
             self.push(time, Vector<double>::Map(row.matrix.data(), row.matrix.size()));
           })
      .def("features", [](const Timed& self) {
        return vector_array(self.value().data() + 1, self.value().coeffs().size() - 1);
      });
}

}  // namespace sigrep::python
