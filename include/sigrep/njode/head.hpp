#pragma once

#include <cmath>
#include <sigrep/njode/calibration.hpp>
#include <sigrep/njode/frame.hpp>

namespace sigrep::detail {

/// A forecast in a Frame's unit, with its mean measured from the anchor.
template <Real T>
struct Correction {
  T mean = 0;
  T deviation = 0;  // 0 without a variance output, and for an exact reading
};

/// Turns g's outputs into a forecast and a score. Each channel has its gates, and then a and b:
///
///     mean = sum of gate * basis,    deviation = least + exp(log_deviation + a + b log_age).
template <Real T>
class Head {
 public:
  Head(Index gates, bool variance) : gates_(gates), variance_(variance) {}

  Index outputs_per_channel() const { return gates_ + (variance_ ? 2 : 0); }

  Correction<T> decode(const T* outputs, const Frame<T>& frame, const NjodeRules& rules) const {
    outputs += frame.channel * outputs_per_channel();
    Correction<T> result;
    for (Index gate = 0; gate < gates_; ++gate)
      result.mean += frame.trust * outputs[gate] * frame.basis.data()[gate];
    if (!variance_ || frame.age == 0) return result;
    const T exponent =
        frame.log_deviation + frame.trust * (outputs[gates_] + outputs[gates_ + 1] * frame.log_age);
    result.deviation =
        T(rules.least_deviation) + std::exp(std::min(exponent, T(rules.largest_exponent)));
    return result;
  }

  /// Returns `weight` (r^2 / sd + sd) for the residual r and its `square`. That is least at the
  /// true mean and standard deviation, so it does not bias the mean. With `deltas`, it adds to them
  /// the derivatives by g's outputs of this score, and of a loss whose slope in the mean is
  /// `by_mean`.
  T score(const Frame<T>& frame, Correction<T> forecast, T residual, T square, T weight, T by_mean,
          const NjodeRules& rules, T* deltas) const {
    const T ratio = forecast.deviation > 0 ? residual / forecast.deviation : 0;
    if (deltas != nullptr) {
      deltas += frame.channel * outputs_per_channel();
      by_mean = frame.trust * (by_mean - 2 * weight * ratio);
      for (Index gate = 0; gate < gates_; ++gate)
        deltas[gate] += by_mean * frame.basis.data()[gate];
      const T widest = T(rules.least_deviation) + std::exp(T(rules.largest_exponent));
      // At its cap the deviation cannot grow, and pressing on would only swell the weights.
      const bool pressed = forecast.deviation >= widest && square > widest * widest;
      if (forecast.deviation > 0 && !pressed) {
        const T by_exponent = frame.trust * weight *
                              (1 - square / (forecast.deviation * forecast.deviation)) *
                              (forecast.deviation - T(rules.least_deviation));
        deltas[gates_] += by_exponent;
        deltas[gates_ + 1] += by_exponent * frame.log_age;
      }
    }
    return weight * (forecast.deviation > 0 ? square / forecast.deviation + forecast.deviation : 0);
  }

  /// The mean and the standard deviation in the user's units.
  std::pair<double, double> in_user_units(const Frame<T>& frame, Correction<T> forecast,
                                          const Calibration& calibration) const {
    if (!is_finite(forecast.mean) || !is_finite(forecast.deviation)) {
      fail<Divergence>("channel ", frame.channel,
                       ": the forecast is not finite; fit the model again");
    }
    const bool follows =
        frame.anchored && (frame.age == 0 || calibration.follows_last[frame.channel] != 0);
    return {
        follows ? frame.anchor : std::max(frame.anchor + frame.unit * forecast.mean, frame.lowest),
        variance_ ? frame.unit * forecast.deviation + frame.extra_deviation : 0};
  }

 private:
  Index gates_;
  bool variance_;
};

}  // namespace sigrep::detail
