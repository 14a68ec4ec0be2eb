#pragma once

#include <sigrep/signature/intervals.hpp>

// The window that ends at each point, on the lanes. A lane takes a run of consecutive windows.
// They share a core, from the start of the last to the end of the first, which the forward engine
// integrates. Each window is then (earlier steps (x) core) (x) later steps, and nothing is undone.
// Windows that start at point 0 need no earlier steps, and so no product.

namespace sigrep::detail {

/// One thread's memory for a group of runs.
template <Real T, class S>
class LaneWindows {
  using V = Lanes<T>;

 public:
  /// A run has up to `length` windows. Each has `reach` steps, or starts at point 0 if that is 0.
  LaneWindows(S shape, Index length, Index reach)
      : shape_(shape),
        length_(length),
        reach_(reach),
        held_(std::clamp<Index>(256 / shape.size, 1, length)),
        steps_(make_scratch<V>(length * shape.dim)),
        partials_(make_scratch<V>(shape.horner(shape.depth))),
        rows_(make_scratch<V>((reach > 0 ? length + 1 : held_) * shape.size)),
        unused_(make_scratch<T>(held_ * shape.size)) {}

  /// A segment starts where the run's first window ends.
  void write(const Group<T, T>& group, const T* cores, T* out) {
    const Index size = shape_.size;
    V* const core = &rows_[reach_ > 0 ? (length_ - 1) * size : 0];
    gather_lanes<T>(group.rows(cores, size), all_lanes<T>(size), size, core);
    V* later = core;
    if (reach_ > 0) {
      prepend_earlier_steps(group);
      later = core + size;
      set_identity(size, later);
    }
    group.load_steps(shape_.dim, 0, group.steps(), steps_.get());
    for (Index first = 0; first <= group.steps(); first += held_) {
      const Index count = std::min(held_, group.steps() + 1 - first);
      V* const rows = &rows_[reach_ > 0 ? first * size : 0];
      for (Index j = std::max<Index>(first, 1); j < first + count; ++j) {
        V* const row = rows + (j - first) * size;
        V* const longer = reach_ > 0 ? later : row;
        append_step(shape_, shape_.depth, longer, later, &steps_[(j - 1) * shape_.dim],
                    partials_.get());
        later = longer;
        if (reach_ > 0) join_signatures(shape_, row, later, row);
      }
      store(group, rows, first, count, out);
    }
  }

 private:
  /// Row j <- the signature from the start of window j to the end of the core.
  void prepend_earlier_steps(const Group<T, T>& group) {
    const Index size = shape_.size;
    const int dim = shape_.dim;
    const Index count = (length_ - 1) * dim;
    const auto starts = per_lane<T>([&](int lane) { return group[lane].points - reach_ * dim; });
    gather_lanes<T, true>(starts, all_lanes<T>(count), count, steps_.get(), dim);
    for (Index j = length_ - 2; j >= 0; --j) {
      prepend_step(shape_, shape_.depth, shape_.depth, &rows_[j * size], &rows_[(j + 1) * size],
                   &steps_[j * dim], partials_.get());
    }
  }

  /// A lane that has ended writes to spare memory, which keeps the transposition in whole squares.
  void store(const Group<T, T>& group, const V* windows, Index first, Index count, T* out) {
    const Index size = shape_.size;
    PerLane<T, T*> rows;
    PerLane<T, Index> sizes;
    for (int lane = 0; lane < lane_count<T>; ++lane) {
      const Index left = group[lane].steps + 1 - first;
      rows[lane] = left > 0 ? out + (group[lane].first_point + first) * size : unused_.get();
      sizes[lane] = (left > 0 ? std::min(left, count) : count) * size;
    }
    scatter_lanes(windows, rows, sizes);
  }

  S shape_;
  Index length_;
  Index reach_;
  Index held_;  // small tensors are transposed several at a time
  Scratch<V> steps_;
  Scratch<V> partials_;
  Scratch<V> rows_;  // with a reach: one for each window, and one for the later steps
  Scratch<T> unused_;
};

/// Writes the windows that end at the points `begin` ... `end - 1` of each path. They have `reach`
/// steps, or start at point 0 if that is 0.
template <Real T, class S>
void write_window_runs(S shape, const Paths<T>& paths, Index begin, Index end, Index reach, T* out,
                       Execution execution) {
  Index windows = 0;
  for (Index path = 0; path < paths.size(); ++path) {
    windows += std::max<Index>(std::min(end, paths[path].count) - begin, 0);
  }
  if (windows == 0) return;
  // A sliding run holds a tensor for each window, and 12 of them should stay in the cache. A run of
  // prefixes holds none, and spans a leaf of the tree that gives its core. Runs are shortened to
  // fill whole groups.
  const Index longest = reach > 0 ? std::min<Index>(reach + 1, 12) : leaf_steps;
  const Index length =
      ceil_div(windows, ceil_div(windows, longest * lane_count<T>) * lane_count<T>);

  std::vector<Interval> cores;
  std::vector<Segment<T>> runs;
  for (Index path = 0, row = 0; path < paths.size(); row += paths[path++].count) {
    const Index stop = std::min(end, paths[path].count);
    for (Index point = begin; point < stop; point += length) {
      runs.push_back({paths[path].data + point * shape.dim, std::min(length, stop - point) - 1,
                      std::ssize(cores), row + point});
      cores.push_back({path, reach > 0 ? point - reach + length - 1 : 0, point});
    }
  }
  sort_longest_first(runs);
  const Scratch<T> core_rows = make_scratch<T>(std::ssize(cores) * shape.size);
  write_intervals(shape, paths, cores, core_rows.get(), execution);

  using Worker = LaneWindows<T, S>;
  const auto run = [&](Worker& worker, const Group<T, T>& group) {
    worker.write(group, core_rows.get(), out);
  };
  Plan<T, T>::template for_each_group<Worker>(runs, 4 * Index{shape.size}, execution.threads, run,
                                              shape, length, reach);
}

/// The largest change of a channel in one step.
template <Real T>
double longest_step(const Paths<T>& paths) {
  T longest = 0;
  for (Index path = 0; path < paths.size(); ++path) {
    const Index count = paths[path].steps() * paths.dim();
    if (count == 0) continue;
    const auto from = [&](Index at) { return Vector<T>::Map(paths[path].data + at, count); };
    longest = std::max(longest, (from(paths.dim()) - from(0)).cwiseAbs().maxCoeff());
  }
  return longest;
}

/// Writes, for each point, the signature of up to `reach` steps that end there.
template <Real T, class S>
void write_windows(S shape, const Paths<T>& paths, Index reach, T* out, Execution execution) {
  require_thread_count(execution.threads);
  paths.require_finite();
  const Index size = shape.size;
  Index longest = 0;
  for (Index path = 0; path < paths.size(); ++path)
    longest = std::max(longest, paths[path].steps());
  reach = std::min(reach, longest);
  const auto for_each_window = [&](auto&& visit) {
    T* row = out;
    for (Index path = 0; path < paths.size(); ++path) {
      for (Index last = 0; last < paths[path].count; ++last, row += size) {
        visit(Interval{path, std::max<Index>(last - reach, 0), last}, row);
      }
    }
  };
  // With a window or two for each lane, planning the runs would cost more than they save.
  if (has_closed_form(shape) || reach == 0 || paths.steps() <= 2 * lane_count<T>) {
    Stepper<T, S> stepper(shape);
    for_each_window([&](Interval window, T* row) {
      const Points<T> points = paths.slice(window.path, window.first, window.last);
      if (window.first == 0 && window.last > 0 && !has_closed_form(shape)) {
        stepper.append(row, row - size, points.data + (window.last - 1) * shape.dim);
      } else {
        stepper.integrate(row, points.data, points.steps());
      }
    });
  } else if constexpr (may_walk<S>) {
    write_window_runs(shape, paths, 0, reach + 1, 0, out, execution);
    write_window_runs(shape, paths, reach + 1, paths.points(), reach, out, execution);
  }
  if (longest_step(paths) * static_cast<double>(reach) <= safe_length<T>(shape.depth)) return;
  for_each_window([&](Interval window, const T* row) {
    if (!all_finite(row, size)) explain_failure<T>(shape, paths, window.path, window.first);
  });
}

}  // namespace sigrep::detail
