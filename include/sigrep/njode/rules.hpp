#pragma once

namespace sigrep {

/// The constants of the networks, the solver and the head that forecasts depend on. A model stores
/// them. The defaults are also those of format version 1, which did not; so to retune one, set it
/// when a model is calibrated.
struct NjodeRules {
  /// f and rho give b tanh(x / b) in place of x for this b, which bounds H. 0 is no bound.
  double latent_bound = 0;

  double input_bound = 4;         ///< Standardised inputs bend softly to this size ...
  double input_clip = 1e3;        ///< ... from at most this one, whose square fits a float.
  double clock_limit = 5;         ///< f's linear clocks stop here, a few training windows on.
  double step_slack = 1.001;      ///< A gap that rounding has stretched takes no further step.
  double window_slack = 1.05;     ///< A reader may run this much longer than any in training.
  double least_deviation = 1e-3;  ///< In a frame's unit. It keeps the score r^2 / sd finite.
  double largest_exponent = 20;   ///< Of a standard deviation in a frame's unit.

  /// Lists the constants, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("latent_bound", self.latent_bound);
    visit("input_bound", self.input_bound);
    visit("input_clip", self.input_clip);
    visit("clock_limit", self.clock_limit);
    visit("step_slack", self.step_slack);
    visit("window_slack", self.window_slack);
    visit("least_deviation", self.least_deviation);
    visit("largest_exponent", self.largest_exponent);
  }
};

/// The same for the observer of `NjodeInputs::last_value` and `summaries`. A *move* is the change
/// from one reading to the next, and the *activity* their recent size over that in training.
struct SummaryRules {
  double wild = 30;              ///< A move of more typical steps is hidden from the networks.
  double recent_rate = 0.3;      ///< The recent mean is of about three readings.
  double activity_rate = 0.05;   ///< The activity is of about forty moves.
  double activity_cap = 4;       ///< A move counts up to so many activities: a spike does little.
  double least_activity = 0.25;  ///< A quiet stretch must not look certain.
  double activity_chance = 3.5;  ///< The squared log activity that is chance, times its moves.
  double centre_slack = 0.25;    ///< A feed's mean may be so many deviations from training's ...
  double centre_chance = 3;      ///< ... and so many standard errors, before levels follow it.
  double level_limit = 6;        ///< The largest level that the networks see, in deviations.
  double pull_limit = 20;        ///< The longest way to a summary, in steps.
  double path_limit = 10;        ///< The encoder's path stays within so many usual windows.
  double youngest = 1e-4;        ///< The logarithm of an age is taken between this many gaps ...
  double oldest = 1e8;           ///< ... and this many.

  /// Lists the constants, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("wild", self.wild);
    visit("recent_rate", self.recent_rate);
    visit("activity_rate", self.activity_rate);
    visit("activity_cap", self.activity_cap);
    visit("least_activity", self.least_activity);
    visit("activity_chance", self.activity_chance);
    visit("centre_slack", self.centre_slack);
    visit("centre_chance", self.centre_chance);
    visit("level_limit", self.level_limit);
    visit("pull_limit", self.pull_limit);
    visit("path_limit", self.path_limit);
    visit("youngest", self.youngest);
    visit("oldest", self.oldest);
  }
};

}  // namespace sigrep
