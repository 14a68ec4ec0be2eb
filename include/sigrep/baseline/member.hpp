#pragma once

namespace sigrep {

/// One Kalman filter of a channel's bank. It explains a reading, or its logarithm, as
///
///     level + wave + season + effects of known inputs + noise,
///
/// where the level moves by a damped slope, and the wave returns to 0, directly or in a cycle.
/// Variances are multiples of one scale, which each series measures for itself, and a rate is a
/// variance per step. `Number` is double, or a register with a member in each lane.
template <class Number>
struct BasicMember {
  Number logarithm{};     ///< 1 if it reads logarithms, or else 0.
  Number noise{};         ///< The variance of a reading about the state.
  Number level_rate{};    ///< Of the level's own random walk.
  Number slope_mean{};    ///< The slope before the first reading, in the series' unit.
  Number slope_prior{};   ///< Its variance then.
  Number slope_rate{};    ///< Of the slope's changes.
  Number slope_decay{};   ///< The slope shrinks by exp(-decay) in a step. It is positive.
  Number wave{};          ///< The wave's stationary variance.
  Number wave_decay{};    ///< The wave shrinks by exp(-decay) in a step.
  Number cycles{};        ///< 1 if the wave turns with the channel's cycle, or else 0.
  Number season_prior{};  ///< The factor of each harmonic's variance; 0 for no season.
  Number season_rate{};   ///< Of the season's changes, over all harmonics.

  Number log_prior{};    ///< The logarithm of its weight before the first reading.
  Number log_scale{};    ///< That of its usual scale in the training series.
  Number scale_count{};  ///< That scale counts like so many readings of a new series.
  Number shift_share{};  ///< The share of surprises that lasted, in the training series.

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("logarithm", self.logarithm);
    visit("noise", self.noise);
    visit("level_rate", self.level_rate);
    visit("slope_mean", self.slope_mean);
    visit("slope_prior", self.slope_prior);
    visit("slope_rate", self.slope_rate);
    visit("slope_decay", self.slope_decay);
    visit("wave", self.wave);
    visit("wave_decay", self.wave_decay);
    visit("cycles", self.cycles);
    visit("season_prior", self.season_prior);
    visit("season_rate", self.season_rate);
    visit("log_prior", self.log_prior);
    visit("log_scale", self.log_scale);
    visit("scale_count", self.scale_count);
    visit("shift_share", self.shift_share);
  }
};

/// One member.
using Member = BasicMember<double>;

}  // namespace sigrep
