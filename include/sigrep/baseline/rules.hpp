#pragma once

#include <sigrep/core/scalar.hpp>

namespace sigrep {

/// The constants that the baseline's forecasts depend on. A model stores them, so that retuning
/// one leaves stored models as they are. Variances are multiples of a member's scale.
struct BaselineRules {
  /// The prior variance of the level and of a known input's effect: the data alone decides them.
  double diffuse = 1e4;

  /// The scale is a mean over about so many readings, which measures it to a tenth.
  double scale_rows = 70;

  /// An innovation adds at most so many scales to that mean, unless the last one was as large.
  double scale_clip = 25;

  /// The deviance from the training series' scale at which a series is taken to have its own.
  double stranger_deviance = 10;

  /// The part of an innovation beyond so many standard deviations is held back as a surprise, until
  /// the next reading shows whether it was a spike or a shift.
  double surprise = 3;

  /// Training's share of shifts among surprises counts like so many of a series' own.
  double shift_prior_count = 3;

  /// Spikes in more than this share of the readings are signal, and join the forecast.
  double frequent_spikes = 0.02;

  /// The degrees of freedom of the Student's t that scores innovations.
  double freedom = 10;

  /// Members are judged on about so many recent readings.
  double evidence_rows = 1000;

  /// The power of the likelihood in a member's weight. It is below 1, as no member is the truth.
  double likelihood_power = 0.7;

  /// The likelihood counts like at most so many readings, so that the weights stay mixed.
  double likelihood_rows = 60;

  /// The weight falls as the error at all leads to this power, for each horizon that has passed ...
  double error_power = 0.7;

  /// ... up to so many horizons.
  double error_horizons = 30;

  /// Members below this share of the greatest weight are left out, which saves their forecasts.
  double least_weight = 1e-3;

  /// A reading counts up to so many standard deviations for other channels and for the networks.
  double passed_on = 4;

  /// The variance of logarithms raises a mean up to here. Beyond it, few laws are log-normal.
  double log_variance_limit = 1;

  /// Exponential growth turns linear at this multiple of the largest reading.
  double growth_limit = 1.3;

  /// Lists the constants, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("diffuse", self.diffuse);
    visit("scale_rows", self.scale_rows);
    visit("scale_clip", self.scale_clip);
    visit("stranger_deviance", self.stranger_deviance);
    visit("surprise", self.surprise);
    visit("shift_prior_count", self.shift_prior_count);
    visit("frequent_spikes", self.frequent_spikes);
    visit("freedom", self.freedom);
    visit("evidence_rows", self.evidence_rows);
    visit("likelihood_power", self.likelihood_power);
    visit("likelihood_rows", self.likelihood_rows);
    visit("error_power", self.error_power);
    visit("error_horizons", self.error_horizons);
    visit("least_weight", self.least_weight);
    visit("passed_on", self.passed_on);
    visit("log_variance_limit", self.log_variance_limit);
    visit("growth_limit", self.growth_limit);
  }
};

}  // namespace sigrep
