#pragma once

#include <algorithm>
#include <numeric>
#include <sigrep/kernel/pair_job.hpp>
#include <vector>

// Cuts the pairs of a job into tasks, by their sizes alone.

namespace sigrep::detail {

/// The paths of a batch from the shortest to the longest, so that lane-mates are alike.
template <Real T>
std::vector<Index> by_length(const Paths<T>& paths) {
  std::vector<Index> order(static_cast<std::size_t>(paths.size()));
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::pair(paths[a].count, a) < std::pair(paths[b].count, b);
  });
  return order;
}

/// The pairs between two runs of paths in that order.
struct Tile {
  Index x_first, x_end, y_first, y_end;
};

/// From this many points on, skewing a pair wastes under a tenth, and needs less cache.
template <Real T>
inline constexpr Index long_path = 64 * lane_count<T>;

/// A task has about this many cells, some 50 microseconds, or else one group of lanes.
inline constexpr Index cells_per_tile = Index{1} << 16;

template <Real T>
std::vector<Tile> cut_into_tiles(const PairJob<T>& job, const std::vector<Index>& x_order,
                                 const std::vector<Index>& y_order) {
  const Index xs = std::ssize(x_order), ys = std::ssize(y_order);
  const Index y_points = ceil_div(job.y.paths.points() + 1, std::max<Index>(ys, 1));
  std::vector<Tile> tiles;
  for (Index first = 0, end = 0; first < xs; first = end) {
    const Index x_points = job.x.paths[x_order.data()[first]].count + 1;
    const bool alone = std::min(x_points, y_points) >= long_path<T>;
    end = std::min(xs, first + (alone ? 1 : lane_count<T>));
    if (job.pairing == Pairing::matched) {
      tiles.push_back({first, end, first, end});
      continue;
    }
    // Few paths of x fill the lanes with several of y, and so do the pairs near the diagonal.
    const Index rows = end - first,
                group = alone ? 1 : lane_count<T> / std::gcd(rows, lane_count<T>);
    const Index run = group * ceil_div(cells_per_tile, rows * group * x_points * y_points);
    const Index whole = job.pairing == Pairing::all ? ys : first;
    for (Index j = 0; j < whole; j += run)
      tiles.push_back({first, end, j, std::min(whole, j + run)});
    if (job.pairing != Pairing::all) tiles.push_back({first, end, first, end});
  }
  return tiles;
}

}  // namespace sigrep::detail
