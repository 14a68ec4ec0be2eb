#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "paths/bindings.hpp"

namespace sigrep::python {
namespace {

using Names = std::vector<std::string>;

Names signature_names(const Names& channels, int depth) {
  const int dim = static_cast<int>(channels.size());
  Names names;
  for (Index index = 1, size = signature_size({dim, depth}); index < size; ++index) {
    names.push_back(word_name(word_at(index, dim), channels));
  }
  return names;
}

Names log_signature_names(const Names& channels, int depth, std::string_view basis) {
  const TensorShape shape{static_cast<int>(channels.size()), depth};
  return basis_named(basis) == Basis::lyndon_words
             ? LogSignature<double, dynamic, dynamic, Basis::lyndon_words>::names(channels, shape)
             : LogSignature<double, dynamic, dynamic, Basis::lyndon_brackets>::names(channels,
                                                                                     shape);
}

}  // namespace

void bind_names(nb::module_& module) {
  module.def("signature_size", [](int dim, int depth) { return signature_size({dim, depth}) - 1; });
  module.def("log_signature_size", [](int dim, int depth) { return lyndon_size({dim, depth}); });
  module.def("signature_names", signature_names);
  module.def("log_signature_names", log_signature_names);
}

}  // namespace sigrep::python
