#pragma once

#include <algorithm>
#include <sigrep/baseline/clock.hpp>
#include <sigrep/baseline/member.hpp>
#include <sigrep/baseline/volatility.hpp>
#include <vector>

namespace sigrep {

/// What a channel is for.
enum class Role {
  target,     ///< It is forecast.
  input,      ///< It informs the forecasts of others, and is not itself learned.
  known,      ///< It is known ahead, like a price or a holiday, and holds until its next reading.
  attribute,  ///< It describes a whole series, like an age or a dose; one reading is enough.
};

/// One sine wave of a season.
struct Harmonic {
  double frequency = 0;  ///< Turns per step.
  double variance = 0;   ///< The prior variance of its two coefficients, in scales.

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("frequency", self.frequency);
    visit("variance", self.variance);
  }
};

/// The channels that move with one. A *revision* is how far a reading moves its channel's estimate,
/// in the series' unit. While this channel is silent, a regression on theirs stands in for its own.
struct Companions {
  std::vector<Index> channels{};  ///< A few at most.
  std::vector<double> factors{};  ///< Beside them.
  double explained = 0;           ///< The share of the revisions' variance that they explain.
  double memory = 1;              ///< The share of a revision that is left after a step.

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    detail::visit_numbers(visit, "channels", self.channels);
    detail::visit_numbers(visit, "factors", self.factors);
    visit("explained", self.explained);
    visit("memory", self.memory);
  }
};

/// The shares of the weight that members with each part had at the end of the training series.
struct PartShares {
  double logarithm = 0;  ///< Of those that read logarithms.
  double slope = 0;      ///< Of those with a trend.
  double season = 0;     ///< Of those with a season.
  double cycle = 0;      ///< Of those with a damped cycle.

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("logarithm", self.logarithm);
    visit("slope", self.slope);
    visit("season", self.season);
    visit("cycle", self.cycle);
  }
};

/// Every choice that the baseline made for one channel from its training data.
struct ChannelChoices {
  Role role = Role::target;  ///< As the options gave it.
  Index count = 0;           ///< The readings in training.
  double centre = 0;         ///< Their mean, with wild ones clipped.
  double spread = 0;         ///< Their standard deviation, likewise.

  double unit = 1;            ///< The usual change over a step, in which a series is measured ...
  bool proportional = false;  ///< ... times the size of its first reading, if sizes differ so.
  bool non_negative = false;  ///< Forecasts stop at 0, until the series itself goes below.
  bool whole = false;         ///< Whether all readings were whole numbers, as quantiles then are.

  StepClock clock{};                  ///< How time counts.
  std::vector<double> periods{};      ///< Of the seasons, in steps.
  std::vector<Harmonic> harmonics{};  ///< Their waves, the strongest first.
  double cycle = 0;                   ///< The period of the members' damped cycle, in steps.
  double horizon = 1;                 ///< Members are judged at leads of up to so many readings.
  std::vector<Member> members{};      ///< The bank. Those without a season come first.
  Volatility volatility{};            ///< How the variance follows recent moves.
  Companions companions{};            ///< The channels that inform it.
  PartShares shares{};                ///< For `describe`; no forecast depends on them.

  /// Whether the baseline has a filter for the channel.
  bool filtered() const { return role == Role::target || role == Role::input; }

  /// The period of the shortest season in steps, or 0 without one.
  double shortest_period() const { return periods.empty() ? 0 : std::ranges::min(periods); }

  /// The unit of a series that starts at `first`.
  double unit_for(double first) const {
    const double size = std::abs(first != 0 ? first : centre);
    return proportional && size > 0 ? unit * size : unit;
  }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("role", self.role);
    visit("count", self.count);
    visit("centre", self.centre);
    visit("spread", self.spread);
    visit("unit", self.unit);
    visit("proportional", self.proportional);
    visit("non_negative", self.non_negative);
    visit("whole", self.whole);
    visit("clock", self.clock);
    detail::visit_numbers(visit, "periods", self.periods);
    detail::visit_columns(visit, "harmonics", self.harmonics);
    visit("cycle", self.cycle);
    visit("horizon", self.horizon);
    detail::visit_columns(visit, "members", self.members);
    visit("volatility", self.volatility);
    visit("companions", self.companions);
    visit("shares", self.shares);
  }
};

}  // namespace sigrep
