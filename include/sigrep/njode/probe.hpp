#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <sigrep/njode/shape.hpp>

namespace sigrep::detail {

/// A difference in units of `scale`, cut off at +-`limit`. It is 0 for a channel without a scale.
inline double in_units(double difference, double scale, double limit) {
  return scale > 0 ? std::clamp(difference / scale, -limit, limit) : 0;
}

/// Whether a move is over 30 times that of a random walk with this `step`, in so many usual `gaps`.
inline bool is_wild(double move, double step, double gaps = 1) {
  return std::abs(move) > 30 * step * std::sqrt(std::max(gaps, 1.0));
}

/// The forecast of one channel at one time is anchor + unit * (sum of gate * basis), where the
/// gates come from g. Its standard deviation is unit * exp(log_activity + a + (1/2 + b) log_age),
/// with a and b from g. So g = 0 forecasts a random walk.
template <Real T>
struct Probe {
  Index channel = 0;
  double anchor = 0;
  double unit = 0;
  double age = 1;    // the time since the channel was seen, in its usual gaps
  double doubt = 0;  // the size of the wild jump that led to the anchor, if one did
  T log_age = 0;
  T log_activity = 0;     // how much larger a feed's recent moves are than those of training
  bool anchored = false;  // the anchor is the last observation

  /// 1, the age, the level, and the ways to the previous value, the mean and the recent mean.
  std::array<T, 6> basis{1, 0, 0, 0, 0, 0};

  T mean = 0;  // the results, in `unit`
  T deviation = 0;
};

/// How many entries of a Probe's basis a model uses.
constexpr Index gate_count(NjodeInputs inputs) {
  if (inputs == NjodeInputs::equation) return 1;
  return inputs == NjodeInputs::last_value ? 3 : 6;
}

}  // namespace sigrep::detail
