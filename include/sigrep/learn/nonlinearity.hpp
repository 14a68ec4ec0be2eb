#pragma once

#include <cstdint>
#include <sigrep/core/activation.hpp>
#include <sigrep/learn/dense.hpp>

namespace sigrep {

/// The activation of a network's hidden layers.
enum class Nonlinearity {
  silu,  ///< x / (1 + exp(-x))
  tanh,
};

/// Which hidden units a training pass switches off.
struct Dropout {
  double rate = 0;        ///< The share of units, in [0, 1).
  std::uint64_t key = 0;  ///< The same key gives the same units.
};

namespace detail {
/// Replaces each value x by act(x), and writes act'(x) to `slopes`.
template <Nonlinearity Kind, Real T>
void activate(Index rows, Index cols, RowsAt<T> values, RowsAt<T> slopes) {
  for (Index row = 0; row < rows; ++row) {
    for (Index col = 0; col < cols; col += lane_count<T>) {
      const Lanes<T> x = load_lanes(values[row] + col);
      if constexpr (Kind == Nonlinearity::silu) {
        const Lanes<T> gate = sigmoid_lanes(x);
        const Lanes<T> y = x * gate;
        store_lanes(values[row] + col, y);
        store_lanes(slopes[row] + col, y * (1 - gate) + gate);
      } else {
        const Lanes<T> y = tanh_lanes(x);
        store_lanes(values[row] + col, y);
        store_lanes(slopes[row] + col, 1 - y * y);
      }
    }
  }
}

/// Zeroes a share of the values with their slopes, and scales the rest to keep the mean.
/// A unit's fate is a hash of the key and its place, so it needs no storage.
template <Real T>
void drop_units(Index rows, Index cols, RowsAt<T> values, RowsAt<T> slopes, Dropout dropout) {
  using Words = Lanes<std::uint32_t, lane_count<T>>;
  using Draws = Lanes<std::int32_t, lane_count<T>>;
  const auto threshold = static_cast<T>(dropout.rate * 0x1p24);
  const Lanes<T> kept = broadcast(static_cast<T>(1 / (1 - dropout.rate)));
  Words places{};
  for (int lane = 0; lane < lane_count<T>; ++lane) places[lane] = static_cast<std::uint32_t>(lane);
  places += static_cast<std::uint32_t>(Random(dropout.key).bits());
  for (Index row = 0; row < rows; ++row) {
    for (Index col = 0; col < cols; col += lane_count<T>) {
      Words hash = (places + static_cast<std::uint32_t>(row * cols + col)) * 0x9e3779b1U;
      hash = (hash ^ (hash >> 15)) * 0x85ebca77U;
      hash = (hash ^ (hash >> 13)) * 0xc2b2ae3dU;
      const auto draw = __builtin_convertvector(std::bit_cast<Draws>(hash >> 8), Lanes<T>);
      const Lanes<T> factor = draw < threshold ? Lanes<T>{} : kept;
      store_lanes(values[row] + col, load_lanes(values[row] + col) * factor);
      store_lanes(slopes[row] + col, load_lanes(slopes[row] + col) * factor);
    }
  }
}
}  // namespace detail

}  // namespace sigrep
