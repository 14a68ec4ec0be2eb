#pragma once

#include <sigrep/signature/slices.hpp>

namespace sigrep {

/// The signatures of each path, of its halves, its quarters and so on: 2^levels - 1 rows for each
/// path, coarse to fine and then in time order. With n steps, window j of 2^l runs from point
/// floor(j n / 2^l) to point floor((j + 1) n / 2^l); a window without a step gives the identity.
template <int Depth, PathBatch Batch>
auto dyadic_signatures(const Batch& batch, int levels, Execution execution = {}) {
  using T = typename Batch::Scalar;
  constexpr int dim = Batch::dim;
  constexpr Index size = tensor_size<dim, Depth>;
  require(levels >= 1 && levels <= 24, "dyadic_signatures: levels must be 1 ... 24, got ", levels);
  const Index finest = Index{1} << (levels - 1);
  const Index windows = 2 * finest - 1;

  detail::Slices<T, dim> slices;
  for (Index path = 0; path < batch.size(); ++path) {
    detail::require_finite_path_of(batch, path);
    const Index steps = detail::step_count(batch[path]);
    for (Index j = 0; j < finest; ++j) {
      slices.add(batch[path], j * steps / finest, (j + 1) * steps / finest);
    }
  }
  const RowMatrix<T> leaves = slices.template signatures<T, Depth>(execution);

  RowMatrix<T> rows(batch.size() * windows, size);
  const auto join_upwards = [&](Index path, NoWorkspace& /*workspace*/) {
    T* const tree = &rows(path * windows, 0);  // the halves of window w are 2 w + 1 and 2 w + 2
    std::copy_n(&leaves(path * finest, 0), finest * size, tree + (finest - 1) * size);
    for (Index w = finest - 2; w >= 0; --w) {
      const T* const halves = tree + (2 * w + 1) * size;
      if constexpr (dim == 1) {
        detail::set_line_signature<Depth>(tree + w * size, double{halves[1]} + halves[size + 1]);
      } else {
        detail::join_signatures<dim, Depth>(halves, halves + size, tree + w * size);
      }
    }
    if (!all_finite(tree, windows * size)) detail::explain_failure<T, Depth>(batch, path);
  };
  parallel_chunks(batch.size(), ceil_div(8192, windows * size), execution.threads, join_upwards);
  return rows;
}

/// The same for one path.
template <int Depth, class Derived>
auto dyadic_signatures(const Eigen::DenseBase<Derived>& path, int levels,
                       Execution execution = {}) {
  return dyadic_signatures<Depth>(detail::SinglePath<Derived>(path), levels, execution);
}

}  // namespace sigrep
