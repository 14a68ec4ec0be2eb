#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <sigrep/core/lanes.hpp>

// Moves values between arrays, one for each lane, and registers that hold one entry of each array.

namespace sigrep::detail {

/// One `Item` for each lane of a register of `T`.
template <class T, class Item>
using PerLane = std::array<Item, lane_count<T>>;

/// Exchanges the odd blocks of `Block` lanes in `a` with the even blocks in `b`.
template <int Block, class V, int... Lane>
[[gnu::always_inline]] inline void swap_blocks(V& a, V& b, std::integer_sequence<int, Lane...>) {
  constexpr int width = sizeof...(Lane);
  const V low = __builtin_shufflevector(a, b, ((Lane & Block) ? width + Lane - Block : Lane)...);
  b = __builtin_shufflevector(a, b, ((Lane & Block) ? width + Lane : Lane + Block)...);
  a = low;
}

/// Transposes a square of registers.
template <Real T, int Block = lane_count<T> / 2>
[[gnu::always_inline]] inline void transpose(Lanes<T>* square) {
#pragma GCC unroll 16
  for (int row = 0; row < lane_count<T>; ++row) {
    if ((row & Block) != 0) continue;
    swap_blocks<Block>(square[row], square[row + Block],
                       std::make_integer_sequence<int, lane_count<T>>{});
  }
  if constexpr (Block > 1) transpose<T, Block / 2>(square);
}

/// Calls `visit(at)` for squares that cover [0, count), the last overlapping its neighbour.
/// Returns how much they cover, which is nothing if `count` is below one square.
template <Real T, class Visitor>
[[gnu::always_inline]] inline Index for_each_square(Index count, Visitor&& visit) {
  if (count < lane_count<T>) return 0;
  for (Index at = 0; at < count; at += lane_count<T>) visit(std::min(at, count - lane_count<T>));
  return count;
}

/// out[j][lane] = rows[lane][j] for j < sizes[lane], and 0 from there to `count`.
/// With `Differences` it is rows[lane][j + lag] - rows[lane][j], subtracted before it is narrowed.
template <Real T, bool Differences = false, Real Source>
void gather_lanes(const PerLane<T, const Source*> rows, const PerLane<T, Index>& sizes, Index count,
                  Lanes<T>* out, int lag = 0) {
  constexpr int width = lane_count<T>;
  const Index done = for_each_square<T>(std::ranges::min(sizes), [&](Index at) {
    Lanes<T> square[width];
#pragma GCC unroll 16
    for (int lane = 0; lane < width; ++lane) {
      Lanes<Source, width> values;
      std::memcpy(&values, rows[lane] + at + lag, sizeof(values));
      if constexpr (Differences) {
        Lanes<Source, width> earlier;
        std::memcpy(&earlier, rows[lane] + at, sizeof(earlier));
        values -= earlier;
      }
      square[lane] = __builtin_convertvector(values, Lanes<T>);
    }
    transpose<T>(square);
#pragma GCC unroll 16
    for (int j = 0; j < width; ++j) out[at + j] = square[j];
  });
  std::fill(out + done, out + count, Lanes<T>{});
  for (int lane = 0; lane < width; ++lane) {
    const Source* const row = rows[lane];
    for (Index j = done; j < sizes[lane]; ++j) {
      out[j][lane] = static_cast<T>(Differences ? row[j + lag] - row[j] : row[j]);
    }
  }
}

/// rows[lane][j] = in[j][lane] for j < sizes[lane].
template <Real T>
void scatter_lanes(const Lanes<T>* in, const PerLane<T, T*> rows, const PerLane<T, Index>& sizes) {
  constexpr int width = lane_count<T>;
  const Index done = for_each_square<T>(std::ranges::min(sizes), [&](Index at) {
    Lanes<T> square[width];
#pragma GCC unroll 16
    for (int j = 0; j < width; ++j) square[j] = in[at + j];
    transpose<T>(square);
#pragma GCC unroll 16
    for (int lane = 0; lane < width; ++lane) store_lanes(rows[lane] + at, square[lane]);
  });
  for (int lane = 0; lane < width; ++lane) {
    for (Index j = done; j < sizes[lane]; ++j) rows[lane][j] = in[j][lane];
  }
}

/// `make(lane)` for each lane.
template <Real T, class Make>
auto per_lane(Make&& make) {
  PerLane<T, decltype(make(0))> items;
  for (int lane = 0; lane < lane_count<T>; ++lane) items[lane] = make(lane);
  return items;
}

/// The same size in each lane.
template <Real T>
PerLane<T, Index> all_lanes(Index size) {
  return per_lane<T>([&](int) { return size; });
}

}  // namespace sigrep::detail
