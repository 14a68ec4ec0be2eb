#pragma once

#include <cstring>
#include <limits>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/scalar.hpp>

namespace sigrep {
namespace detail {

/// The bitwise or of all lanes, by halves.
template <class Bits, int Count = lane_count<Bits>>
[[gnu::always_inline]] inline Bits bits_of_any_lane(Lanes<Bits, Count> lanes) {
  if constexpr (Count == 2) {
    return lanes[0] | lanes[1];
  } else {
    Lanes<Bits, Count / 2> halves[2];
    std::memcpy(halves, &lanes, sizeof(lanes));
    return bits_of_any_lane<Bits, Count / 2>(halves[0] | halves[1]);
  }
}

}  // namespace detail

/// Whether none of `count` values is a NaN or an infinity.
/// It reads exponent bits, because -ffast-math turns std::isfinite into `true`.
template <Real T>
bool all_finite(const T* values, Index count) {
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
  // clang would drop the test even of the bits, if it saw them come from a floating-point value.
  const T* const volatile hidden = values;
  values = hidden;
#endif
  using Bits = BitsOf<T>;
  constexpr Bits unit = Bits{1} << (std::numeric_limits<T>::digits - 1);
  constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  const auto add_carry = [](auto& carries, const T* from) {
    auto bits = carries;
    std::memcpy(&bits, from, sizeof(bits));
    carries |= (bits & (sign - unit)) + unit;  // only a full exponent carries into the sign
  };
  Bits carries = 0;
  if (count < lane_count<T>) {
    for (Index i = 0; i < count; ++i) add_carry(carries, values + i);
  } else {
    const Index last = count - lane_count<T>;  // this register overlaps the one before it
    Lanes<Bits> wide{};
    for (Index i = 0; i < last; i += lane_count<T>) add_carry(wide, values + i);
    add_carry(wide, values + last);
    carries = detail::bits_of_any_lane<Bits>(wide);
  }
  return (carries & sign) == 0;
}

/// Whether `value` is neither a NaN nor an infinity, under -ffast-math too.
template <Real T>
[[gnu::flatten]] inline bool is_finite(const T& value) {
  return all_finite(&value, 1);
}

}  // namespace sigrep
