#pragma once

#include <bit>
#include <concepts>
#include <limits>
#include <numbers>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/scalar.hpp>
#include <type_traits>

namespace sigrep {

/// One register of float or of double.
template <class V>
concept RealLanes = std::same_as<V, Lanes<float>> || std::same_as<V, Lanes<double>>;

/// The scalar that a register holds.
template <RealLanes V>
using ScalarOf = std::conditional_t<std::same_as<V, Lanes<float>>, float, double>;

namespace detail {

/// exp(2y) = 2 half_power (even + odd) / (even - odd), left undivided so that exp, tanh and the
/// sigmoid need one division each.
template <Real T>
struct ExpParts {
  Lanes<T> half_power;
  Lanes<T> even;
  Lanes<T> odd;
};

/// Writes y = n ln(2) / 2 + r, and takes odd / even = tanh(r) from Lambert's continued fraction.
/// 2^(n - 1) must fit the exponent field, whose ends stand for zero and infinity.
template <Real T>
[[gnu::always_inline]] inline ExpParts<T> exp_parts(Lanes<T> y) {
  using Bits = BitsOf<T>;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr Bits bias = std::numeric_limits<T>::max_exponent - 2;
  constexpr T rounder = T(Bits{3} << (fraction_bits - 1));  // adding it rounds to an integer
  constexpr T step_high = T(0.693145751953125 / 2);         // few bits, so n times it is exact
  constexpr T step_low = T(1.42860682030941723212e-6 / 2);

  // The integer addition also keeps -ffast-math from cancelling `rounder`.
  const Lanes<T> rounded = y * T(2 * std::numbers::log2e) + rounder;
  const Lanes<Bits> exponent = std::bit_cast<Lanes<Bits>>(rounded) + bias;
  const Lanes<T> n = std::bit_cast<Lanes<T>>(exponent) - (rounder + T(bias));
  const Lanes<T> r = y - n * step_high - n * step_low;
  const Lanes<T> r2 = r * r;
  const auto half_power = std::bit_cast<Lanes<T>>(exponent << fraction_bits);
  if constexpr (std::same_as<T, float>) {
    return {half_power, r2 * 0.4F + 1, (r2 * (1.0F / 15) + 1) * r};
  } else {
    return {half_power, ((r2 * (1.0 / 10395) + 2.0 / 99) * r2 + 5.0 / 11) * r2 + 1,
            ((r2 * (1.0 / 495) + 4.0 / 33) * r2 + 1) * r};
  }
}

/// The parts of exp(x) for any x. The comparisons let a NaN through.
template <Real T>
[[gnu::always_inline]] inline ExpParts<T> clamped_exp_parts(Lanes<T> x) {
  constexpr int top = std::numeric_limits<T>::max_exponent;
  const Lanes<T> low = broadcast((2 - top) * std::numbers::ln2_v<T>);
  const Lanes<T> high = broadcast((top + 1) * std::numbers::ln2_v<T>);
  x = x < low ? low : x;
  x = x > high ? high : x;
  return exp_parts<T>(x * T(0.5));
}

}  // namespace detail

/// exp(x) in each lane, to a few units in the last place. It overflows to infinity, and is zero
/// where the true value is below 1.5 times the smallest normal number.
template <RealLanes V>
[[gnu::always_inline]] inline V exp_lanes(V x) {
  const auto [half_power, even, odd] = detail::clamped_exp_parts<ScalarOf<V>>(x);
  return half_power * (odd / (even - odd) * 4 + 2);
}

/// log(x) in each lane, to a few units in the last place, for positive normal numbers.
[[gnu::always_inline]] inline Lanes<double> log_lanes(Lanes<double> x) {
  using Bits = Lanes<std::uint64_t>;
  // x = 2^n m with m in [1 / sqrt(2), sqrt(2)), and log m = 2 artanh((m - 1) / (m + 1)).
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto lowest = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const Bits exponent = (std::bit_cast<Bits>(x) + (one - lowest)) >> 52;
  const auto m = std::bit_cast<Lanes<double>>(std::bit_cast<Bits>(x) - (exponent << 52) + one);
  const auto n = std::bit_cast<Lanes<double>>(exponent | std::bit_cast<std::uint64_t>(0x1p52)) -
                 (0x1p52 + 1023);
  const Lanes<double> r = (m - 1) / (m + 1);
  // The series in r^2, by pairs of terms: Horner's rule would take twice as long to finish.
  const Lanes<double> r2 = r * r;
  const Lanes<double> r4 = r2 * r2;
  const Lanes<double> r8 = r4 * r4;
  const auto pair = [&](int power) { return r2 * (2.0 / (power + 2)) + 2.0 / power; };
  const Lanes<double> sum =
      (pair(17) * r8 + (pair(13) * r4 + pair(9))) * r8 + (pair(5) * r4 + pair(1));
  return n * std::numbers::ln2 + r * sum;
}

/// 1 / (1 + exp(-x)) in each lane, to a few units in the last place.
template <RealLanes V>
[[gnu::always_inline]] inline V sigmoid_lanes(V x) {
  const auto [half_power, even, odd] = detail::clamped_exp_parts<ScalarOf<V>>(-x);
  const V half_below = (even - odd) * ScalarOf<V>(0.5);
  return half_below / (half_power * (even + odd) + half_below);
}

/// tanh(x) in each lane, to a few units in the last place. It is odd and stays within [-1, 1].
template <RealLanes V>
[[gnu::always_inline]] inline V tanh_lanes(V x) {
  using T = ScalarOf<V>;
  using Bits = Lanes<BitsOf<T>>;
  const Bits sign = std::bit_cast<Bits>(x) & (BitsOf<T>{1} << (8 * sizeof(T) - 1));
  const V size = std::bit_cast<V>(std::bit_cast<Bits>(x) ^ sign);
  const V saturated = broadcast(T(20));
  const auto [half_power, even, odd] = detail::exp_parts<T>(size > saturated ? saturated : size);
  const V above = (half_power - T(0.5)) * (even + odd) + odd;  // does not cancel near zero
  return std::bit_cast<V>(std::bit_cast<Bits>(above / (above + (even - odd))) | sign);
}

/// The activation x.
struct Identity {
  /// Its value in each lane.
  template <RealLanes V>
  [[gnu::always_inline]] V operator()(V x) const {
    return x;
  }
};

/// The activation tanh(x).
struct Tanh {
  /// Its value in each lane.
  template <RealLanes V>
  [[gnu::always_inline]] V operator()(V x) const {
    return tanh_lanes(x);
  }
};

/// The activation 1 / (1 + exp(-x)).
struct Sigmoid {
  /// Its value in each lane.
  template <RealLanes V>
  [[gnu::always_inline]] V operator()(V x) const {
    return sigmoid_lanes(x);
  }
};

}  // namespace sigrep
