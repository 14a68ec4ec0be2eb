#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <sigrep/core/scalar.hpp>

namespace sigrep::detail {

/// A difference in units of `scale`, cut off at +-`limit`. It is 0 for a channel without a scale.
inline double in_units(double difference, double scale, double limit) {
  return scale > 0 ? std::clamp(difference / scale, -limit, limit) : 0;
}

/// The most outputs of g that form one mean.
inline constexpr std::size_t most_gates = 8;

/// What an observer says about one channel at one time. With g = 0 this is the forecast: the mean
/// `anchor`, and the standard deviation unit * exp(log_deviation). The head corrects both.
template <Real T>
struct Frame {
  Index channel = 0;
  double anchor = 0;
  double unit = 0;
  double age = 1;              // the time since the channel was read, in usual gaps; 0 is exact
  double extra_deviation = 0;  // added as it is, in the user's units
  double lowest = std::numeric_limits<double>::lowest();  // that a forecast may be
  T log_age = 0;
  T log_deviation = 0;
  T trust = 1;                         // the share of g's outputs that counts
  bool whole = false;                  // quantiles are whole numbers
  bool anchored = false;               // the anchor is a forecast by itself, to fall back on
  std::array<T, most_gates> basis{1};  // the directions in which g can move the mean, in `unit`
};

/// The sizes that an observer gives the networks.
struct Wiring {
  Index inputs = 0;        // before the encoder's features
  Index gates = 1;         // the entries of a Frame's basis that it fills
  bool log_clock = false;  // whether f runs in the logarithm of the time since the last row

  bool operator==(const Wiring&) const = default;
};

}  // namespace sigrep::detail
