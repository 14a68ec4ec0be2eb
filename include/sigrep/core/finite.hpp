#pragma once

#include <cstring>
#include <limits>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/scalar.hpp>

namespace sigrep {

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
  const Index whole = count - count % lane_count<T>;
  Lanes<Bits> wide{};
  Bits carries = 0;
  for (Index i = 0; i < whole; i += lane_count<T>) add_carry(wide, values + i);
  for (Index i = whole; i < count; ++i) add_carry(carries, values + i);
  if (whole > 0) unroll<lane_count<T>>([&](auto lane) { carries |= wide[lane()]; });
  return (carries & sign) == 0;
}

/// Whether `value` is neither a NaN nor an infinity, under -ffast-math too.
template <Real T>
[[gnu::flatten]] inline bool is_finite(const T& value) {
  return all_finite(&value, 1);
}

}  // namespace sigrep
