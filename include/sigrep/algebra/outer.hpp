#pragma once

#include <algorithm>
#include <sigrep/core/lanes.hpp>
#include <utility>

// Loops over one level of a tensor. `V` is float or double, where they use vector instructions
// along the level, or any other ring: exact numbers, or Lanes with a tensor in each lane.

namespace sigrep::detail {

/// Whether `Width` entries fill a register. What is left of a loop goes on at half the width.
template <class V, int Width>
inline constexpr bool is_register = Real<V> && Width * sizeof(V) >= 16;

/// out = base + factor * row
template <Index Count, class V, int Width = lane_count<V>>
inline void add_scaled(V* out, const V* base, const V factor, const V* row) {
  if constexpr (is_register<V, Width>) {
    constexpr Index whole = Count - Count % Width;
#pragma GCC unroll 4
    for (Index i = 0; i < whole; i += Width) {
      store_lanes<V, Width>(
          out + i, load_lanes<V, Width>(base + i) + factor * load_lanes<V, Width>(row + i));
    }
    add_scaled<Count - whole, V, Width / 2>(out + whole, base + whole, factor, row + whole);
  } else {
#pragma GCC unroll 4
    for (Index i = 0; i < Count; ++i) out[i] = base[i] + factor * row[i];
  }
}

/// The sum of a[i] * b[i].
template <Index Count, class V, int Width = lane_count<V>>
inline V dot_product(const V* a, const V* b) {
  V sum{};
  if constexpr (is_register<V, Width>) {
    constexpr Index whole = Count - Count % Width;
    sum = dot_product<Count - whole, V, Width / 2>(a + whole, b + whole);
    if constexpr (whole > 0) {
      Lanes<V, Width> sums{};
      for (Index i = 0; i < whole; i += Width) {
        sums += load_lanes<V, Width>(a + i) * load_lanes<V, Width>(b + i);
      }
      sum += lane_sum<V, Width>(sums);
    }
  } else {
#pragma GCC unroll 4
    for (Index i = 0; i < Count; ++i) sum += a[i] * b[i];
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

/// out = base + left (x) right / Divisor, where `out` may be `base`.
template <Index Rows, Index Cols, int Divisor = 1, class V>
inline void add_outer(V* out, const V* base, const V* left, const V* right) {
  const auto scaled = [](const V& value) -> V {
    if constexpr (Divisor > 1) return value * (V(1) / V(Divisor));
    return value;
  };
  if constexpr (Cols == 1) {
    add_scaled<Rows>(out, base, scaled(*right), left);
  } else if constexpr (Cols < 16 && Cols % tile_lanes<V> != 0) {
    constexpr Index whole = Rows - Rows % tile_lanes<V>;
    const RowTile<V, Cols> tile(right, scaled(1));
    for (Index row = 0; row < whole; row += tile_lanes<V>) {
      tile.template add<tile_lanes<V>>(out + row * Cols, base + row * Cols, left + row);
    }
    tile.template add<Rows - whole>(out + whole * Cols, base + whole * Cols, left + whole);
  } else {
    for (Index row = 0; row < Rows; ++row) {
      add_scaled<Cols>(out + row * Cols, base + row * Cols, scaled(left[row]), right);
    }
  }
}

/// Adds the gradients of <cotangent, left (x) right>.
template <Index Rows, Index Cols, class V>
inline void add_outer_backward(const V* left, const V* right, const V* cotangent, V* left_gradient,
                               V* right_gradient) {
  if constexpr (Cols == 1) {
    add_scaled<Rows>(left_gradient, left_gradient, *right, cotangent);
    *right_gradient += dot_product<Rows>(left, cotangent);
  } else {
    for (Index row = 0; row < Rows; ++row, cotangent += Cols) {
      left_gradient[row] += dot_product<Cols>(cotangent, right);
      add_scaled<Cols>(right_gradient, right_gradient, left[row], cotangent);
    }
  }
}

}  // namespace sigrep::detail
