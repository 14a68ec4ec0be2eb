#pragma once

#include <bit>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/scalar.hpp>
#include <type_traits>

namespace sigrep {

/// A size of `multiply_add` that is known at compile time, so that only its tiles are compiled.
template <int Size>
inline constexpr std::integral_constant<int, Size> fixed_size{};

/// The rows of a full tile of `multiply_add`.
inline constexpr int tile_rows = 6;

/// The registers across a full tile. Its sums then fill three quarters of all registers.
inline constexpr int tile_vectors = vector_registers / 8;

/// The columns of a full tile.
template <Real T>
inline constexpr int panel_width = tile_vectors * lane_count<T>;

/// The left factor, read one number at a time. Swap the strides to transpose it.
template <Real T>
struct BroadcastOperand {
  const T* data = nullptr;  ///< Where the entry (0, 0) is.
  Index row_stride = 0;     ///< From a(row, p) to a(row + 1, p).
  Index depth_stride = 1;   ///< From a(row, p) to a(row, p + 1).
};

/// The right factor, read one register at a time. By default it is a matrix in C order. A large
/// one is faster packed: {data, panel_width<T>, depth * panel_width<T>}.
template <Real T>
struct LanesOperand {
  const T* data = nullptr;              ///< Where the entry (0, 0) is.
  Index depth_stride = 0;               ///< From b(p, col) to b(p + 1, col).
  Index panel_stride = panel_width<T>;  ///< From b(p, col) to b(p, col + panel_width<T>).

  /// Where b(0, col) is.
  Index offset(Index col) const {
    return col / panel_width<T> * panel_stride + col % panel_width<T>;
  }
};

namespace detail {

/// Covers [first, count) with calls `body(start, fixed_size<size>)`, whole tiles first.
template <int Tile, class Body>
[[gnu::always_inline]] inline void for_each_tile(Index count, Body&& body, Index first = 0) {
  for (; first + Tile <= count; first += Tile) body(first, fixed_size<Tile>);
  if constexpr (Tile > 1) for_each_tile<std::bit_floor(Tile - 1U)>(count, body, first);
}

template <int Tile, int Count, class Body>
[[gnu::always_inline]] inline void for_each_tile(std::integral_constant<int, Count>, Body&& body) {
  constexpr int rest = Count % Tile;
  if constexpr (Count >= Tile) {
    for (Index first = 0; first < Count - rest; first += Tile) body(first, fixed_size<Tile>);
  }
  if constexpr (rest > 0) body(Index{Count - rest}, fixed_size<rest>);
}

/// One or two rows need a wider tile to hide the latency of their sums.
template <class Rows>
inline constexpr int vectors_for_rows = tile_vectors;
template <int Rows>
  requires(Rows == 1 || Rows == 2)
inline constexpr int vectors_for_rows<std::integral_constant<int, Rows>> = 8 / Rows;

template <int Rows, int Vectors, Real T, class Initial, class Finish>
[[gnu::always_inline]] inline void multiply_add_tile(Index row, Index col, Index depth,
                                                     BroadcastOperand<T> a, LanesOperand<T> b,
                                                     Initial& initial, Finish& finish) {
  Lanes<T> sums[Rows][Vectors];
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) sums[r][v] = initial(row + r, col + v * lane_count<T>);
  }
  const T* left = a.data + row * a.row_stride;
  const T* right = b.data + b.offset(col);
#pragma GCC unroll 2
  for (Index p = 0; p < depth; ++p) {
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      const Lanes<T> factor = broadcast(left[r * a.row_stride + p * a.depth_stride]);
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) {
        const T* lanes = right + p * b.depth_stride + b.offset(v * lane_count<T>);
        sums[r][v] = factor * load_lanes(lanes) + sums[r][v];
      }
    }
  }
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) finish(row + r, col + v * lane_count<T>, sums[r][v]);
  }
}

}  // namespace detail

/// The matrix product with a fused start and end. For each row, and each col = 0, lane_count<T>,
/// ... of `vectors` registers, it calls
///
///     finish(row, col, initial(row, col) + sum over p < depth of a(row, p) * b(p, col ...))
///
/// `initial` returns Lanes<T>: zeros, a bias, or the old output. `finish` activates and stores; it
/// must not write to `a` or `b`. Both are inlined, so let them capture by value.
/// `rows` and `vectors` are integers or `fixed_size<N>`. Each sum runs in the order of p, so it
/// does not depend on the other rows and columns. Nothing is allocated.
template <Real T, class Rows, class Vectors, class Initial, class Finish>
[[gnu::flatten]] inline void multiply_add(Rows rows, Vectors vectors, Index depth,
                                          BroadcastOperand<T> a, LanesOperand<T> b, Initial initial,
                                          Finish finish) {
  // Columns outermost: a panel of b stays in the first-level cache while the rows of a pass.
  detail::for_each_tile<detail::vectors_for_rows<Rows>>(vectors, [&](Index vector, auto width) {
    detail::for_each_tile<tile_rows>(rows, [&](Index row, auto height) {
      detail::multiply_add_tile<decltype(height)::value, decltype(width)::value>(
          row, vector * lane_count<T>, depth, a, b, initial, finish);
    });
  });
}

}  // namespace sigrep
