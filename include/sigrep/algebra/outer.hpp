#pragma once

#include <array>
#include <sigrep/core/lanes.hpp>
#include <utility>

// Loops over one level of a tensor. `V` is float or double, where they use vector instructions
// along the level, or any other ring: exact numbers, or Lanes with a tensor in each lane.

namespace sigrep::detail {

/// How many leading entries of `count` the loops below handle in whole registers.
template <class V>
constexpr Index in_registers(Index count) {
  return Real<V> ? count - count % lane_count<V> : 0;
}

/// out = base + factor * row
template <Index Count, class V>
inline void add_scaled(V* out, const V* base, const V factor, const V* row) {
  constexpr Index whole = in_registers<V>(Count);
  if constexpr (Real<V>) {
#pragma GCC unroll 4
    for (Index i = 0; i < whole; i += lane_count<V>) {
      store_lanes(out + i, load_lanes(base + i) + factor * load_lanes(row + i));
    }
  }
#pragma GCC unroll 4
  for (Index i = whole; i < Count; ++i) out[i] = base[i] + factor * row[i];
}

/// The sum of a[i] * b[i].
template <Index Count, class V>
inline V dot_product(const V* a, const V* b) {
  constexpr Index whole = in_registers<V>(Count);
  V sum{};
  if constexpr (whole > 0) {
    Lanes<V> sums{};
    for (Index i = 0; i < whole; i += lane_count<V>) {
      sums += load_lanes(a + i) * load_lanes(b + i);
    }
    unroll<lane_count<V>>([&](auto lane) { sum += sums[lane()]; });
  }
#pragma GCC unroll 4
  for (Index i = whole; i < Count; ++i) sum += a[i] * b[i];
  return sum;
}

/// The right factor of outer products with `Cols` columns.
template <class V, Index Cols,
          bool Tiled = Real<V> && Cols != in_registers<V>(Cols) && Cols<16> class OuterFactor {
 public:
  explicit OuterFactor(const V* right) : right_(right) {}

  /// out = base + scale(left) (x) right, where `out` may be `base`.
  template <Index Rows, class Scale>
  void add_to(V* out, const V* base, const V* left, Scale scale) const {
    for (Index row = 0; row < Rows; ++row) {
      add_scaled<Cols>(out + row * Cols, base + row * Cols, scale(left[row]), right_);
    }
  }

 private:
  const V* right_;
};

/// Short rows leave registers part empty. But as many rows as there are lanes fill `Cols`
/// registers exactly: the right factor repeats along them, and one permutation spreads the left.
template <class V, Index Cols>
class OuterFactor<V, Cols, true> {
  static constexpr int width = lane_count<V>;
  using EachLane = std::make_integer_sequence<int, width>;

 public:
  explicit OuterFactor(const V* right) : by_rows_(right) {
    unroll<Cols>([&](auto r) { repeated_[r] = repeat<r>(right, EachLane{}); });
  }

  template <Index Rows, class Scale>
  void add_to(V* out, const V* base, const V* left, Scale scale) const {
    // A few rows were just stored one by one, and a wide load would wait for those stores.
    constexpr Index tiled = Rows < 4 * width ? 0 : in_registers<V>(Rows);
    const auto repeated = repeated_;  // in registers, whatever `out` may alias
    for (Index row = 0; row < tiled; row += width) {
      const Lanes<V> factors = scale(load_lanes(left + row));
      unroll<Cols>([&](auto r) {
        const Index at = row * Cols + r * width;
        store_lanes(out + at, load_lanes(base + at) + spread<r>(factors, EachLane{}) * repeated[r]);
      });
    }
    by_rows_.template add_to<Rows - tiled>(out + tiled * Cols, base + tiled * Cols, left + tiled,
                                           scale);
  }

 private:
  template <int Register, int... Lane>
  static Lanes<V> repeat(const V* right, std::integer_sequence<int, Lane...> /*lanes*/) {
    return Lanes<V>{right[(Register * width + Lane) % Cols]...};
  }

  template <int Register, int... Lane>
  static Lanes<V> spread(Lanes<V> left, std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(left, left, (Register * width + Lane) / Cols...);
  }

  OuterFactor<V, Cols, false> by_rows_;
  std::array<Lanes<V>, Cols> repeated_;
};

/// out += left (x) right
template <Index Rows, Index Cols, class V>
inline void add_outer(V* out, const V* left, const V* right) {
  const auto unscaled = [](const auto& value) { return value; };
  if constexpr (Cols == 1) {
    add_scaled<Rows>(out, out, *right, left);
  } else {
    OuterFactor<V, Cols>(right).template add_to<Rows>(out, out, left, unscaled);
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
