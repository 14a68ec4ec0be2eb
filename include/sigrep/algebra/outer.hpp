#pragma once

#include <algorithm>
#include <sigrep/core/extent.hpp>
#include <sigrep/core/lanes.hpp>
#include <utility>

// Loops over one level of a tensor. `V` is float or double, where they use vector instructions
// along the level, or any other ring: exact numbers, or Lanes with a tensor in each lane.
// Each count is `Fixed` or an int.

namespace sigrep::detail {

/// Whether `Width` entries fill a register. What is left of a loop goes on at half the width.
template <class V, int Width>
inline constexpr bool is_register = Real<V> && Width * sizeof(V) >= 16;

constexpr Index remainder_of(int count, int width) { return count % width; }

template <class V>
inline constexpr bool has_lanes = requires(V lanes) { lanes[0]; };

/// 1 / n, in each lane if `V` has lanes.
template <class V>
[[gnu::always_inline]] inline V reciprocal(int n) {
  if constexpr (has_lanes<V>) {
    using T = std::remove_cvref_t<decltype(V{}[0])>;
    return broadcast(T(1) / static_cast<T>(n));
  } else {
    return V(1) / V(n);
  }
}

/// out = base + factor * row
template <class V, int Width = lane_count<V>, class Count>
inline void add_scaled(Count count, V* out, const V* base, const V factor, const V* row) {
  if constexpr (static_extent<Count> == 0) {
    return;
  } else if constexpr (is_register<V, Width>) {
    const auto rest = extent_of<remainder_of>(count, fixed<Width>);
    const Index whole = count - rest;
#pragma GCC unroll 4
    for (Index i = 0; i < whole; i += Width) {
      store_lanes<V, Width>(
          out + i, load_lanes<V, Width>(base + i) + factor * load_lanes<V, Width>(row + i));
    }
    if (rest > 0) add_scaled<V, Width / 2>(rest, out + whole, base + whole, factor, row + whole);
  } else {
    const Index end = count;
#pragma GCC unroll 4
    for (Index i = 0; i < end; ++i) out[i] = base[i] + factor * row[i];
  }
}

/// The sum of a[i] * b[i].
template <class V, int Width = lane_count<V>, class Count>
inline V dot_product(Count count, const V* a, const V* b) {
  V sum{};
  if constexpr (is_register<V, Width>) {
    const auto rest = extent_of<remainder_of>(count, fixed<Width>);
    const Index whole = count - rest;
    if (rest > 0) sum = dot_product<V, Width / 2>(rest, a + whole, b + whole);
    if (whole > 0) {
      Lanes<V, Width> sums{};
      for (Index i = 0; i < whole; i += Width) {
        sums += load_lanes<V, Width>(a + i) * load_lanes<V, Width>(b + i);
      }
      sum += lane_sum<V, Width>(sums);
    }
  } else {
    const Index end = count;
#pragma GCC unroll 4
    for (Index i = 0; i < end; ++i) sum += a[i] * b[i];
  }
  return sum;
}

/// Wider registers would gain nothing in a RowTile: each needs twice the blends.
template <class V>
inline constexpr int tile_lanes = Real<V> ? std::min<int>(lane_count<V>, 32 / sizeof(V)) : 1;

/// Outer products with short rows. One row leaves registers part empty, but as many rows as there
/// are lanes fill `Cols` registers exactly. The right factor repeats along them, and the left is
/// blended from single loads, which unlike a wide load never wait for recent stores.
template <Real T, int Cols>
class RowTile {
  static constexpr int width = tile_lanes<T>;
  using V = Lanes<T, width>;
  using EachLane = std::make_integer_sequence<int, width>;

 public:
  [[gnu::always_inline]] RowTile(const T* right, T scale) {
    unroll<Cols>([&](auto r) __attribute__((always_inline)) {
      repeated_[r] = scale * repeat<r>(right, EachLane{});
    });
  }

  template <int Rows>
  [[gnu::always_inline]] void add(T* out, const T* base, const T* left) const {
    constexpr int whole = Rows * Cols / width;
    unroll<whole>([&](auto r) __attribute__((always_inline)) {
      const V factors = spread<r * width, r * width / Cols>(left, EachLane{});
      store_lanes<T, width>(out + r * width,
                            load_lanes<T, width>(base + r * width) + factors * repeated_[r]);
    });
    unroll<Rows * Cols % width>([&](auto lane) __attribute__((always_inline)) {
      constexpr int at = whole * width + lane;
      out[at] = base[at] + left[at / Cols] * repeated_[whole][lane()];
    });
  }

 private:
  template <int Register, int... Lane>
  [[gnu::always_inline]] static V repeat(const T* right, std::integer_sequence<int, Lane...>) {
    return V{right[(Register * width + Lane) % Cols]...};
  }

  /// left[(First + lane) / Cols] in each lane that belongs to `Row` or a later row.
  template <int First, int Row, int... Lane>
  [[gnu::always_inline]] static V spread(const T* left, std::integer_sequence<int, Lane...> lanes) {
    const V own = in_register(broadcast<T, width>(left[Row]));
    if constexpr ((First + width - 1) / Cols == Row) {
      return own;
    } else {
      return __builtin_shufflevector(own, spread<First, Row + 1>(left, lanes),
                                     ((First + Lane) / Cols == Row ? Lane : width + Lane)...);
    }
  }

  V repeated_[Cols];
};

/// Rows of a run-time length up to this one go to the code for that fixed length.
inline constexpr int max_short_row = 7;

/// out = base + left (x) right / divisor, where `out` may be `base`.
template <class Rows, class Cols, class V, class Divisor = Fixed<1>>
inline void add_outer(Rows rows, Cols cols, V* out, const V* base, const V* left, const V* right,
                      Divisor divisor = {}) {
  constexpr int width = static_extent<Cols>;
  if constexpr (width == dynamic) {
    if (cols <= max_short_row) {
      return as_fixed<1, max_short_row>(
          cols, [&](auto few) { add_outer(rows, few, out, base, left, right, divisor); });
    }
  }
  const V share = reciprocal<V>(divisor);
  if constexpr (width == 1) {
    add_scaled(rows, out, base, share * *right, left);
  } else if constexpr (width > 1 && width < 16 && width % tile_lanes<V> != 0) {
    const auto rest = extent_of<remainder_of>(rows, fixed<tile_lanes<V>>);
    const Index whole = rows - rest;
    const RowTile<V, width> tile(right, share);
    for (Index row = 0; row < whole; row += tile_lanes<V>) {
      tile.template add<tile_lanes<V>>(out + row * width, base + row * width, left + row);
    }
    if constexpr (is_fixed<Rows>) {
      tile.template add<static_extent<Rows> % tile_lanes<V>>(out + whole * width,
                                                             base + whole * width, left + whole);
    } else {
      for (Index row = whole; row < rows; ++row) {
        tile.template add<1>(out + row * width, base + row * width, left + row);
      }
    }
  } else {
    for (Index row = 0; row < rows; ++row) {
      add_scaled(cols, out + row * cols, base + row * cols, share * left[row], right);
    }
  }
}

/// Adds the gradients of <cotangent, left (x) right>.
template <class Rows, class Cols, class V>
inline void add_outer_backward(Rows rows, Cols cols, const V* left, const V* right,
                               const V* cotangent, V* left_gradient, V* right_gradient) {
  fixed_if_small<1, max_short_row>(cols, [&](auto width) {
    if constexpr (static_extent<decltype(width)> == 1) {
      add_scaled(rows, left_gradient, left_gradient, *right, cotangent);
      *right_gradient += dot_product(rows, left, cotangent);
    } else {
      for (Index row = 0; row < rows; ++row) {
        left_gradient[row] += dot_product(width, cotangent + row * width, right);
        add_scaled(width, right_gradient, right_gradient, left[row], cotangent + row * width);
      }
    }
  });
}

}  // namespace sigrep::detail
