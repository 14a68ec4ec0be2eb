#pragma once

#include <sigrep/algebra/lie.hpp>

#include <nanobind/stl/string_view.h>

#include "arrays.hpp"

// The functions here take all arguments by position. Their names, defaults and documentation are in
// the Python files.

namespace sigrep::python {

void bind_signatures(nb::module_& module);
void bind_windows(nb::module_& module);
void bind_algebra(nb::module_& module);
void bind_transforms(nb::module_& module);
void bind_names(nb::module_& module);
void bind_encoders(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_reservoirs(nb::module_& module);

inline Basis basis_named(std::string_view name) {
  return chosen<Basis>("basis", name, {"lyndon_words", "lyndon_brackets"});
}

template <Real T>
using Batch = PathsArgument::Batch<T>;

/// Python's signatures have no level 0, and the library's have one.
template <Real T>
void drop_level_zero(const RowMatrix<T>& whole, std::span<T> out) {
  const Index width = whole.cols() - 1;
  for (Index row = 0; row < whole.rows(); ++row) {
    std::copy_n(&whole(row, 1), width, out.data() + row * width);
  }
}

}  // namespace sigrep::python
