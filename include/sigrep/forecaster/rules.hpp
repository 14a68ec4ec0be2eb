#pragma once

namespace sigrep {

/// The constants by which a Forecaster's networks read its baseline. A model stores them.
struct ForecasterRules {
  double innovation_limit = 4;  ///< The networks see innovations up to so many deviations.
  double way_limit = 8;         ///< The longest way along which g can move a mean, likewise.
  double recent_rate = 0.3;     ///< The recent mean is of about three readings.
  double slow_rate = 0.02;      ///< The long mean is of about fifty.
  double familiar = 8;          ///< Levels fade out this many training deviations from the centre.
  double fading = 4;            ///< Beyond the horizon, corrections fall as the lead to this power.

  /// A series' age stops at so many usual gaps. Its start may be special, but later dates must not
  /// be learnt by heart.
  double oldest = 24;

  /// Lists the constants, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("innovation_limit", self.innovation_limit);
    visit("way_limit", self.way_limit);
    visit("recent_rate", self.recent_rate);
    visit("slow_rate", self.slow_rate);
    visit("familiar", self.familiar);
    visit("fading", self.fading);
    visit("oldest", self.oldest);
  }
};

}  // namespace sigrep
