#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/core/parallel.hpp>
#include <sigrep/core/transpose.hpp>
#include <sigrep/signature/paths.hpp>
#include <vector>

// How a batch is dealt to lanes and threads. The plan depends on the lengths alone, never on the
// number of threads, so neither do the results.

namespace sigrep::detail {

/// A path, or a piece of one: the work of one lane.
template <Real Source>
struct Segment {
  const Source* points;
  Index steps;
  Index row;          ///< The path's number, or the piece's.
  Index first_point;  ///< Counted through the whole batch.
};

/// A path that was cut into the pieces `first` ... `first + count - 1`.
struct Cut {
  Index path;
  Index first;
  Index count;
  Index first_point;
  Index steps;
};

/// Segments that run together. Spare lanes repeat the last one, and rewrite its results.
template <Real T, Real Source>
class Group {
 public:
  Group(const std::vector<Segment<Source>>& segments, Index group)
      : first_(segments.data() + group * lane_count<T>),
        last_lane_(std::ssize(segments) - 1 - group * lane_count<T>) {}

  const Segment<Source>& operator[](Index lane) const { return first_[std::min(lane, last_lane_)]; }

  /// The number of lanes in use.
  Index size() const { return std::min<Index>(last_lane_ + 1, lane_count<T>); }

  /// The most steps in any lane.
  Index steps() const { return first_->steps; }

  /// Each lane's row in a matrix of the given width.
  template <class Value>
  PerLane<T, Value*> rows(Value* matrix, Index width) const {
    return per_lane<T>([&](int lane) { return matrix + (*this)[lane].row * width; });
  }

  /// How many values each lane has in `count` steps from step `start` on.
  PerLane<T, Index> sizes(int dim, Index start, Index count) const {
    return per_lane<T>(
        [&](int lane) { return dim * std::clamp<Index>((*this)[lane].steps - start, 0, count); });
  }

  /// Loads those steps. Lanes that have ended get zero steps, which change nothing.
  void load_steps(int dim, Index start, Index count, Lanes<T>* steps) const {
    const auto points = per_lane<T>([&](int lane) {
      return (*this)[lane].points + dim * std::min(start, (*this)[lane].steps);
    });
    gather_lanes<T, true>(points, sizes(dim, start, count), count * dim, steps, dim);
  }

 private:
  const Segment<Source>* first_;
  Index last_lane_;
};

template <Real Source>
void sort_longest_first(std::vector<Segment<Source>>& segments) {
  const auto before = [](const auto& a, const auto& b) {
    return a.steps != b.steps ? a.steps > b.steps : a.row < b.row;
  };
  if (std::is_sorted(segments.begin(), segments.end(), before)) return;
  std::sort(segments.begin(), segments.end(), before);
}

/// Paths that are long for their batch are cut, to fill the lanes and to give threads their share.
template <Real T, Real Source>
struct Plan {
  std::vector<Segment<Source>> whole;   ///< Longest first.
  std::vector<Segment<Source>> pieces;  ///< Longest first; their number is bounded.
  std::vector<Cut> cuts;
  Index steps;

  /// Nothing is cut unless the pieces are `joinable`.
  Plan(const Paths<Source>& batch, bool joinable) : steps(batch.steps()) {
    const Index piece_steps = joinable ? choose_piece_steps() : steps + 1;
    whole.reserve(static_cast<std::size_t>(batch.size()));
    for (Index path = 0, first_point = 0; path < batch.size(); ++path) {
      const auto points = batch[path];
      const Index length = points.steps();
      if (length == 0) batch.require_finite(path);  // no step would show a bad point
      if (2 * length < 3 * piece_steps) {           // it rounds to one piece
        whole.push_back({points.data, length, path, first_point});
      } else {
        const Index count = (length + piece_steps / 2) / piece_steps;
        cuts.push_back({path, std::ssize(pieces), count, first_point, length});
        for (Index piece = 0, start = 0; piece < count; ++piece) {
          const Index end = length * (piece + 1) / count;
          pieces.push_back({points.data + start * batch.dim(), end - start, std::ssize(pieces),
                            first_point + start});
          start = end;
        }
      }
      first_point += points.count;
    }
    sort_longest_first(whole);
    sort_longest_first(pieces);
  }

  /// Calls `run(worker, group)` for each group of `segments`. Each thread has its own `Worker`,
  /// made from `arguments`.
  template <class Worker, class Run, class... Arguments>
  static void for_each_group(const std::vector<Segment<Source>>& segments, Index cost_per_step,
                             int threads, Run&& run, const Arguments&... arguments) {
    if (segments.empty()) return;
    const Index groups = ceil_div(std::ssize(segments), lane_count<T>);
    const Index per_task = ceil_div(task_cost, (segments.front().steps + 4) * cost_per_step);
    parallel_chunks<Worker>(
        groups, per_task, threads,
        [&](Index group, Worker& worker) { run(worker, Group<T, Source>(segments, group)); },
        arguments...);
  }

  /// One thread, unless joining the pieces is enough work to share.
  int threads_for_joins(Index cost_per_piece, int threads) const {
    return std::ssize(pieces) * cost_per_piece > task_cost ? threads : 1;
  }

 private:
  static constexpr Index task_cost = 20'000;  // a few microseconds: less is not worth a thread

  /// A join costs as much as some tens of steps, so a piece has at least 256, and the groups are
  /// even in number for two threads. Less work than that is cut only to fill one group's lanes,
  /// and only until the joins would cost as much as the walk.
  Index choose_piece_steps() const {
    const Index groups = std::clamp<Index>(steps / (512 * lane_count<T>)*2, 1, 32);
    const auto balanced = static_cast<Index>(2 * std::sqrt(std::min<Index>(steps, 4096)));
    return std::max({ceil_div(steps, groups * lane_count<T>), balanced, Index{16}});
  }
};

}  // namespace sigrep::detail
