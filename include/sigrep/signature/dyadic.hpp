#pragma once

#include <sigrep/signature/intervals.hpp>

namespace sigrep {

namespace detail {

inline Index finest_dyadic_windows(int levels) {
  require(levels >= 1 && levels <= 24, "dyadic_signatures: levels must be 1 ... 24, got ", levels);
  return Index{1} << (levels - 1);
}

}  // namespace detail

/// Each path, its halves, its quarters and so on: 2^levels - 1 intervals for each path, coarse to
/// fine and then in time order. With n steps, window j of 2^l runs from point floor(j n / 2^l) to
/// point floor((j + 1) n / 2^l).
template <PathBatch Batch>
std::vector<Interval> dyadic_windows(const Batch& batch, int levels) {
  const Index finest = detail::finest_dyadic_windows(levels);
  const auto paths = detail::paths_of(batch);
  std::vector<Interval> windows;
  for (Index path = 0; path < paths.size(); ++path) {
    const Index steps = paths[path].steps();
    for (Index count = 1; count <= finest; count *= 2) {
      for (Index j = 0; j < count; ++j) {
        windows.push_back({path, j * steps / count, (j + 1) * steps / count});
      }
    }
  }
  return windows;
}

///@{
/// The signatures of those windows, a row each; one without a step gives the identity. Each step is
/// integrated once.
template <PathOrBatch Paths, DepthArgument Depth>
auto dyadic_signatures(const Paths& input, Depth depth, int levels, Execution execution = {}) {
  const auto& batch = detail::as_batch(input);
  using T = BatchScalar<std::remove_cvref_t<decltype(batch)>>;
  const auto shape = detail::shape_for(batch, depth);
  const auto paths = detail::paths_of(batch);
  const Index size = shape.size;
  const Index finest = detail::finest_dyadic_windows(levels);
  const Index windows = 2 * finest - 1;
  paths.require_finite();

  detail::Paths<T> slices(paths.dim());
  for (Index path = 0; path < paths.size(); ++path) {
    const Index steps = paths[path].steps();
    for (Index j = 0; j < finest; ++j) {
      slices.add(paths.slice(path, j * steps / finest, (j + 1) * steps / finest));
    }
  }
  RowMatrix<T> leaves(slices.size(), size);
  detail::try_signatures(shape, slices, leaves.data(), execution);

  RowMatrix<T> rows(paths.size() * windows, size);
  const auto join_upwards = [&](Index path, NoWorkspace& /*workspace*/) {
    T* const tree = &rows(path * windows, 0);  // the halves of window w are 2 w + 1 and 2 w + 2
    std::copy_n(&leaves(path * finest, 0), finest * size, tree + (finest - 1) * size);
    for (Index w = finest - 2; w >= 0; --w) {
      const T* const halves = tree + (2 * w + 1) * size;
      if (shape.dim == 1) {
        detail::set_line_signature(shape.depth, tree + w * size,
                                   double{halves[1]} + halves[size + 1]);
      } else {
        detail::join_signatures(shape, halves, halves + size, tree + w * size);
      }
    }
    if (!all_finite(tree, windows * size)) detail::explain_failure<T>(shape, paths, path);
  };
  parallel_chunks(paths.size(), detail::tensors_per_task(windows * size), execution.threads,
                  join_upwards);
  return rows;
}
template <int Depth, PathOrBatch Paths>
auto dyadic_signatures(const Paths& paths, int levels, Execution execution = {}) {
  return dyadic_signatures(paths, fixed_depth<Depth>, levels, execution);
}
///@}

}  // namespace sigrep
