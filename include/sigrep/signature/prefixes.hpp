#pragma once

#include <limits>
#include <sigrep/signature/window_lanes.hpp>

// Windows with a row for each point: those of a fixed length, and the prefixes.

namespace sigrep {
namespace detail {

/// A window longer than any path.
inline constexpr Index whole_past = std::numeric_limits<Index>::max();

inline Index checked_window(Index points) {
  require(points >= 1, "sliding window: expected at least 1 point, got ", points);
  return points;
}

}  // namespace detail

///@{
/// For each point, the signature of the window of `points` points that ends there; the first
/// windows are shorter. The rows stand path after path (see `point_offsets`).
template <PathBatch Batch, DepthArgument Depth>
void sliding_signatures_into(const Batch& batch, Depth depth, Index points,
                             std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  const auto shape = detail::shape_for(batch, depth);
  const auto paths = detail::paths_of(batch);
  detail::write_windows(shape, paths, detail::checked_window(points) - 1,
                        detail::checked_output(out, paths.points(), shape.size), execution);
}
template <PathOrBatch Paths, DepthArgument Depth>
auto sliding_signatures(const Paths& paths, Depth depth, Index points, Execution execution = {}) {
  const auto& batch = detail::as_batch(paths);
  return detail::written_rows<BatchScalar<std::remove_cvref_t<decltype(batch)>>>(
      detail::paths_of(batch).points(), detail::shape_for(batch, depth).size,
      [&](auto out) { sliding_signatures_into(batch, depth, points, out, execution); });
}
template <int Depth, PathOrBatch Paths>
auto sliding_signatures(const Paths& paths, Index points, Execution execution = {}) {
  return sliding_signatures(paths, fixed_depth<Depth>, points, execution);
}
///@}

///@{
/// The signature of every prefix, in the same rows. A path's first row is the identity, and its
/// last the whole signature.
template <PathBatch Batch, DepthArgument Depth>
void prefix_signatures_into(const Batch& batch, Depth depth, std::span<BatchScalar<Batch>> out,
                            Execution execution = {}) {
  sliding_signatures_into(batch, depth, detail::whole_past, out, execution);
}
template <PathOrBatch Paths, DepthArgument Depth>
auto prefix_signatures(const Paths& paths, Depth depth, Execution execution = {}) {
  return sliding_signatures(paths, depth, detail::whole_past, execution);
}
template <int Depth, PathOrBatch Paths>
auto prefix_signatures(const Paths& paths, Execution execution = {}) {
  return prefix_signatures(paths, fixed_depth<Depth>, execution);
}
///@}

}  // namespace sigrep
