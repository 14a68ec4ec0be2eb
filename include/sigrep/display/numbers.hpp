#pragma once

#include <charconv>
#include <iterator>
#include <string>

namespace sigrep::display {

namespace detail {

inline std::string formatted(double value, std::chars_format format, int precision) {
  char text[400];  // the largest double has 309 digits
  return {text, std::to_chars(text, std::end(text), value, format, precision).ptr};
}

}  // namespace detail

/// `value` as 1.23e-04.
inline std::string scientific(double value, int decimals = 2) {
  return detail::formatted(value, std::chars_format::scientific, decimals);
}

/// `value` as 12.35.
inline std::string fixed(double value, int decimals = 2) {
  return detail::formatted(value, std::chars_format::fixed, decimals);
}

/// `value` to so many significant digits, in the shorter of the two forms.
inline std::string significant(double value, int digits = 4) {
  return detail::formatted(value, std::chars_format::general, digits);
}

}  // namespace sigrep::display
