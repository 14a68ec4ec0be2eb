#pragma once

#include <algorithm>
#include <cmath>

namespace sigrep {

/// How a channel's variance follows its latest moves. The state v multiplies the slowly measured
/// scale, and an innovation z in units of that scale moves it as in a GJR-GARCH model:
///
///     v <- 1 + memory (v - 1) + reaction (z^2 - v) + leverage (2 z^2 [z < 0] - v).
struct Volatility {
  double factor = 1;    ///< Of every variance, so that the errors of training have their true size.
  double memory = 0;    ///< The share of v - 1 that is left after a step.
  double reaction = 0;  ///< To any move.
  double leverage = 0;  ///< To a fall.
  double clip = 25;     ///< z^2 counts up to so many times v, so that one spike does little.

  double lead_power = 0;  ///< Standard deviations also grow as the lead to this power ...
  double longest = 1;     ///< ... up to so many steps, which is as far as it was measured.

  /// The factor of a standard deviation so many `steps` ahead, from the errors of training.
  double correction(double steps) const {
    const double grown = steps > 1 ? std::pow(std::min(steps, longest), lead_power) : 1;
    // A narrowing is believed only as far as it was measured.
    return std::sqrt(factor) *
           std::max(grown, std::lerp(1.0, grown, longest / std::max(steps, longest)));
  }

  /// The state after the innovation `z`.
  double next(double state, double z) const {
    const double square = std::min(z * z, clip * state);
    return 1 + memory * (state - 1) + reaction * (square - state) +
           leverage * ((z < 0 ? 2 * square : 0) - state);
  }

  /// The mean of the expected states over the next `steps`.
  double ahead(double state, double steps) const {
    if (steps <= 1) return state;
    return 1 + (state - 1) * (1 - std::pow(memory, steps)) / ((1 - memory) * steps);
  }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("factor", self.factor);
    visit("memory", self.memory);
    visit("reaction", self.reaction);
    visit("leverage", self.leverage);
    visit("clip", self.clip);
    visit("lead_power", self.lead_power);
    visit("longest", self.longest);
  }
};

}  // namespace sigrep
