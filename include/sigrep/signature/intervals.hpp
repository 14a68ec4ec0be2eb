#pragma once

#include <sigrep/signature/product_tree.hpp>
#include <span>
#include <vector>

namespace sigrep {
namespace detail {

/// Throws InvalidInput at a bad point, or at an interval that is not within its path.
template <Real T>
void require_intervals(const Paths<T>& paths, std::span<const Interval> intervals) {
  paths.require_finite();
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const auto [path, first, last] = intervals[i];
    require(path >= 0 && path < paths.size(), "interval ", i, ": there is no path ", path,
            " in a batch of ", paths.size());
    require(0 <= first && first <= last && last < paths[path].count, "interval ", i,
            ": expected 0 <= first <= last < ", paths[path].count, ", got ", first, " and ", last);
  }
}

/// Writes a row for each interval of finite paths. A row is not finite where it overflows.
template <Real T, class S>
void write_intervals(S shape, const Paths<T>& paths, std::span<const Interval> intervals, T* out,
                     Execution execution) {
  const Index size = shape.size;
  if (has_closed_form(shape)) {
    Stepper<T, S> stepper(shape);
    for (const auto& [path, first, last] : intervals) {
      stepper.integrate(out, paths.slice(path, first, last).data, last - first);
      out += size;
    }
    return;
  }
  // A tree walks every step once, and its products cost about as much again. So it pays where the
  // intervals cover the steps more than twice.
  Index in_blocks = 0;
  for (const Interval& interval : intervals) {
    const Interval blocks = whole_blocks(interval);
    in_blocks += blocks.last - blocks.first;
  }
  const bool shared = in_blocks > 2 * paths.steps();
  Paths<T> heads(paths.dim());
  Paths<T> tails(paths.dim());
  for (const Interval& interval : intervals) {
    const Interval blocks = whole_blocks(interval);
    if (shared) heads.add(paths.slice(interval.path, interval.first, blocks.first));
    tails.add(paths.slice(interval.path, shared ? blocks.last : interval.first, interval.last));
  }
  try_signatures(shape, tails, out, execution);
  if (!shared) return;

  const ProductTree<T> tree(shape, paths, execution);
  const Scratch<T> head_rows = make_scratch<T>(heads.size() * size);
  try_signatures(shape, heads, head_rows.get(), execution);
  parallel_chunks(heads.size(), tensors_per_task(size), execution.threads, [&](Index i, auto&) {
    T* const row = out + i * size;
    tree.prepend(shape, whole_blocks(intervals.data()[i]), row);
    if (heads[i].count > 1) join_signatures(shape, &head_rows[i * size], row, row);
  });
}

}  // namespace detail

/// The whole windows of `points` points that start at 0, `stride`, 2 `stride` and so on, path after
/// path. A shorter path has none.
template <PathBatch Batch>
std::vector<Interval> strided_windows(const Batch& batch, Index points, Index stride) {
  require(points >= 1, "windows: expected at least 1 point, got ", points);
  require(stride >= 1, "windows: expected a stride of at least 1, got ", stride);
  const auto paths = detail::paths_of(batch);
  std::vector<Interval> windows;
  for (Index path = 0; path < paths.size(); ++path) {
    const Index room = paths[path].count - points;
    for (Index i = 0; room >= 0 && i <= room / stride; ++i) {
      windows.push_back({path, i * stride, i * stride + points - 1});
    }
  }
  return windows;
}

///@{
/// The signature of each interval, a row each. Intervals may overlap and come in any order. Where
/// long ones overlap, each costs at most 126 steps and a logarithmic number of products.
template <PathBatch Batch, DepthArgument Depth>
void interval_signatures_into(const Batch& batch, Depth depth, std::span<const Interval> intervals,
                              std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  const auto shape = detail::shape_for(batch, depth);
  const auto paths = detail::paths_of(batch);
  auto* const rows = detail::checked_output(out, std::ssize(intervals), shape.size);
  require_thread_count(execution.threads);
  detail::require_intervals(paths, intervals);
  detail::write_intervals(shape, paths, intervals, rows, execution);
  if (all_finite(rows, std::ssize(out))) return;
  const Interval bad = intervals.data()[detail::first_bad_row(rows, shape.size)];
  detail::explain_failure<BatchScalar<Batch>>(shape, paths, bad.path, bad.first);
}
template <PathBatch Batch, DepthArgument Depth>
auto interval_signatures(const Batch& batch, Depth depth, std::span<const Interval> intervals,
                         Execution execution = {}) {
  return detail::written_rows<BatchScalar<Batch>>(
      std::ssize(intervals), detail::shape_for(batch, depth).size,
      [&](auto out) { interval_signatures_into(batch, depth, intervals, out, execution); });
}
template <int Depth, PathBatch Batch>
auto interval_signatures(const Batch& batch, std::span<const Interval> intervals,
                         Execution execution = {}) {
  return interval_signatures(batch, fixed_depth<Depth>, intervals, execution);
}
///@}

}  // namespace sigrep
