#include <sigrep/signature/log_signature.hpp>
#include <sigrep/signature/words.hpp>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "paths/bindings.hpp"

namespace sigrep::python {
namespace {

/// An output of the forward engine, which spares a pass over the result.
struct AboveLevelZero {
  Index size;

  Index width() const { return size - 1; }
  Index scratch_size() const { return 1; }  // without any, the engine would work in the row itself

  template <class V>
  const V* convert(const V* signature, V* /*scratch*/) const {
    return signature + 1;
  }
};

nb::object signature_of(nb::handle x, int depth, int threads) {
  const PathsArgument paths(x);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const auto shape = detail::shape_for(batch, depth);
    const AboveLevelZero output{shape.size};
    return paths.per_path().written<T>(output.width(), [&](std::span<T> out) {
      const auto listed = detail::paths_of(batch);
      if (detail::try_integrate(shape, depth, output, listed, out.data(), {threads})) return;
      detail::explain_failure<T>(shape, listed, detail::first_bad_row(out.data(), output.width()));
    });
  });
}

nb::object signature_gradient(nb::handle x, int depth, nb::handle signature, nb::handle cotangent,
                              int threads) {
  const PathsArgument paths(x);
  const Index width = signature_size({paths.channels(), depth}) - 1;
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const Rows<T> values = paths.per_path().read<T>(signature, "signature", width);
    const Rows<T> rows = paths.per_path().read<T>(cotangent, "cotangent", width);
    return paths.per_point().written<T>(paths.channels(), [&](std::span<T> out) {
      signatures_backward_into(batch, depth, values.matrix, rows.matrix, out, {threads});
    });
  });
}

nb::object log_signature_of(nb::handle x, int depth, std::string_view basis, int threads) {
  const PathsArgument paths(x);
  const Index width = lyndon_size({paths.channels(), depth});
  return paths.visit([&]<Real T>(Batch<T> batch) {
    return paths.per_path().written<T>(width, [&](std::span<T> out) {
      log_signatures_into(batch, depth, basis_named(basis), out, {threads});
    });
  });
}

nb::object log_signature_gradient(nb::handle x, int depth, std::string_view basis,
                                  nb::handle cotangent, int threads) {
  const PathsArgument paths(x);
  const Index width = lyndon_size({paths.channels(), depth});
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const Rows<T> rows = paths.per_path().read<T>(cotangent, "cotangent", width);
    return paths.per_point().written<T>(paths.channels(), [&](std::span<T> out) {
      log_signatures_backward_into(batch, depth, basis_named(basis), rows.matrix, out, {threads});
    });
  });
}

nb::object word_signature_of(nb::handle x, const WordSet& words, int threads) {
  const PathsArgument paths(x);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    return paths.per_path().written<T>(words.size(), [&](std::span<T> out) {
      word_signatures_into(batch, words, out, {threads});
    });
  });
}

nb::object word_signature_gradient(nb::handle x, const WordSet& words, nb::handle cotangent,
                                   int threads) {
  const PathsArgument paths(x);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const Rows<T> rows = paths.per_path().read<T>(cotangent, "cotangent", words.size());
    return paths.per_point().written<T>(paths.channels(), [&](std::span<T> out) {
      word_signatures_backward_into(batch, words, rows.matrix, out, {threads});
    });
  });
}

}  // namespace

void bind_signatures(nb::module_& module) {
  module.attr("vector_bytes") = vector_bytes;
  module.def("signature", signature_of);
  module.def("signature_backward", signature_gradient);
  module.def("log_signature", log_signature_of);
  module.def("log_signature_backward", log_signature_gradient);
  module.def("word_signature", word_signature_of);
  module.def("word_signature_backward", word_signature_gradient);
  module.def("anisotropic_words", [](const std::vector<double>& weights, double bound) {
    return anisotropic_words(weights, bound).words();
  });
  nb::class_<WordSet>(module, "WordSet")
      .def(nb::init<int, const std::vector<Word>&>())
      .def("names", &WordSet::names);
}

}  // namespace sigrep::python
