#pragma once

#include <cmath>
#include <limits>
#include <sigrep/baseline/member_lanes.hpp>
#include <span>
#include <vector>

namespace sigrep {

/// The forecast of one channel at one time, in the user's units.
struct Estimate {
  double mean = 0;       ///< The conditional expectation.
  double deviation = 0;  ///< The standard deviation of a reading.
};

namespace detail {

/// The baseline of one channel of one series: a bank of Kalman filters, each weighted by how well
/// it has forecast this series. It allocates only when it is built.
class Bank {
 public:
  /// The choices and the rules must outlive the bank. `inputs` is the number of known inputs.
  Bank(const ChannelChoices& choices, const BaselineRules& rules, std::size_t inputs)
      : choices_(&choices),
        rules_(&rules),
        regressors_(inputs + 2 * choices.harmonics.size()),
        season_shares_(inputs) {
    // Members without a season get registers of their own, which are far cheaper.
    const std::span<const Member> members = choices.members;
    const auto seasonal = [](const Member& member) { return member.season_prior > 0; };
    plain_ = static_cast<std::size_t>(std::ranges::find_if(members, seasonal) - members.begin());
    for (const auto part : {members.first(plain_), members.subspan(plain_)}) {
      for (std::size_t first = 0; first < part.size(); first += width) {
        groups_.emplace_back(part.subspan(first, std::min(width, part.size() - first)), inputs,
                             choices.harmonics.size());
      }
    }
    forecasts_.resize(groups_.size());
    // Strong harmonics change more than weak ones, but less than in proportion.
    double total = 0;
    for (const Harmonic& harmonic : choices.harmonics) total += std::sqrt(harmonic.variance);
    for (const Harmonic& harmonic : choices.harmonics) {
      season_shares_.insert(season_shares_.end(), 2, std::sqrt(harmonic.variance) / total);
    }
    reset();
  }

  /// Forgets the series.
  void reset() {
    readings_ = 0;
    volatility_ = 1;
    units_ = {};
    negative_ = fractional_ = false;
    start_ = time_ = 0;
    for (MemberLanes& group : groups_) group.reset(*choices_, *rules_, cycle_speed());
  }

  /// Takes in a reading, later than the last, and returns what had been forecast for it.
  Estimate observe(double time, double value, std::span<const double> inputs) {
    const Estimate expected =
        readings_ == 0 ? begin(time, value, inputs) : follow(time, value, inputs);
    time_ = time;
    negative_ = negative_ || value < 0;
    fractional_ = fractional_ || value != std::round(value);
    const auto spacing = static_cast<Index>(std::ceil(choices_->horizon / MemberLanes::origins));
    if (readings_ % spacing == 0) {
      const auto origin = static_cast<std::size_t>(readings_ / spacing) % MemberLanes::origins;
      for (MemberLanes& group : groups_) group.keep_origin(origin);
    }
    ++readings_;
    weigh();
    return expected;
  }

  /// The forecast for a time no earlier than the last reading. Without one, it is training's mean.
  Estimate forecast(double time, std::span<const double> inputs) {
    if (readings_ == 0) return {choices_->centre, choices_->spread};
    const Moment then = moment_at(time, inputs);
    for (std::size_t at = 0; at < groups_.size(); ++at) {
      if (has_weight(groups_[at])) forecasts_[at] = groups_[at].forecast(then, units_, *rules_);
    }
    return mixture(then);
  }

  /// The least that a forecast may be.
  double lowest() const {
    return choices_->non_negative && !negative_ ? 0 : std::numeric_limits<double>::lowest();
  }

  /// Whether all readings were whole numbers, in training and in this series.
  bool whole() const { return choices_->whole && !fractional_; }

  Index readings() const { return readings_; }

  /// The time of the last one.
  double time() const { return time_; }

  /// The usual change over a step, for a series of this size.
  double unit() const { return units_.unit; }

  /// The open steps from the last reading to `time`.
  double steps_until(double time) const { return choices_->clock.open(time_, time); }

  /// One number of what a member has measured.
  double measured(std::size_t member, Each MemberLanes::Record::* number) const {
    return (groups_[slot(member) / width].record.*number)[slot(member) % width];
  }

  /// The logarithm of a member's weight, up to a constant.
  double log_weight(std::size_t member) const {
    return log_weights(groups_[slot(member) / width])[slot(member) % width];
  }

  /// Calls `use(number)` for each number of the state, in an order that is the same on any target.
  static void for_each_number(auto& self, auto&& use) {
    const auto each = [&](auto&... numbers) { (use(numbers), ...); };
    each(self.readings_, self.start_, self.time_, self.volatility_, self.negative_,
         self.fractional_, self.units_.first, self.units_.unit, self.units_.largest,
         self.units_.positive);
    const std::size_t inputs = self.regressors_.size() - 2 * self.choices_->harmonics.size();
    for (std::size_t at = 0; const Member& member : self.choices_->members) {
      const std::size_t coefficients = member.season_prior > 0 ? self.regressors_.size() : inputs;
      MemberLanes::for_each_number(self.groups_[self.slot(at) / width], self.slot(at) % width,
                                   coefficients, use);
      ++at;
    }
  }

 private:
  static constexpr std::size_t width = lane_count<double>;

  /// A member's place among the lanes of all groups.
  std::size_t slot(std::size_t member) const {
    return member < plain_ ? member : member + (width - plain_ % width) % width;
  }

  static bool has_weight(const MemberLanes& group) {
    return lane_sum<double>(group.record.weight) > 0;
  }

  double cycle_speed() const {
    return choices_->cycle > 0 ? 2 * std::numbers::pi / choices_->cycle : 1;
  }

  Moment moment_at(double time, std::span<const double> inputs) {
    auto regressor = std::copy(inputs.begin(), inputs.end(), regressors_.begin());
    const double age = choices_->harmonics.empty() ? 0 : choices_->clock.elapsed(start_, time);
    for (const Harmonic& harmonic : choices_->harmonics) {
      const double turns = harmonic.frequency * age;
      const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
      *regressor++ = std::cos(angle);
      *regressor++ = std::sin(angle);
    }
    constexpr double longest = 1e12;  // its cube is far from overflow
    const double steps = std::min(steps_until(time), longest);
    const double turn = choices_->cycle > 0 ? cycle_speed() * steps : 0;
    return {{steps, std::cos(turn), std::sin(turn), cycle_speed()},
            regressors_.data(),
            season_shares_.data(),
            static_cast<double>(readings_ - 1),
            choices_->volatility.ahead(volatility_, steps)};
  }

  Estimate begin(double time, double value, std::span<const double> inputs) {
    units_ = {value, choices_->unit_for(value), value, value > 0};
    start_ = time_ = time;
    const Moment now = moment_at(time, inputs);
    for (MemberLanes& group : groups_) group.begin(now);
    return {choices_->centre, choices_->spread};
  }

  Estimate follow(double time, double value, std::span<const double> inputs) {
    const Moment now = moment_at(time, inputs);
    SeriesUnits after = units_;
    after.largest = std::max(units_.largest, value);
    after.positive = units_.positive && value > 0;
    const ScaledReading scaled = after.scaled(value);
    for (std::size_t at = 0; at < groups_.size(); ++at) {
      forecasts_[at] = groups_[at].observe(scaled, now, units_, *rules_);
    }
    for (MemberLanes& group : groups_) group.update_scale(now.count + 1, *rules_);
    const Estimate expected = mixture(now);
    if (expected.deviation > 0) {
      const double z = (value - expected.mean) / expected.deviation * std::sqrt(now.volatility);
      volatility_ = choices_->volatility.next(volatility_, z);
    }
    units_ = after;
    return expected;
  }

  Each log_weights(const MemberLanes& group) const {
    return group.log_weight(static_cast<double>(readings_ - 1), choices_->horizon, units_, *rules_);
  }

  void weigh() {
    Each top = broadcast(2 * MemberLanes::no_weight);
    for (MemberLanes& group : groups_)
      top = max_lanes(top, group.record.weight = log_weights(group));
    double best = top[0];
    for (std::size_t lane = 1; lane < width; ++lane) best = std::max(best, top[lane]);
    Each sum{};
    for (MemberLanes& group : groups_) {
      Each& weight = group.record.weight;
      sum += weight = max_lanes(exp_lanes(weight - best) - rules_->least_weight, 0.0);
    }
    const double total = lane_sum<double>(sum);
    for (MemberLanes& group : groups_) group.record.weight /= total;
  }

  /// The mean of the members' means. The variance is the geometric mean of their squared errors
  /// about it, so that one vague member cannot widen it.
  Estimate mixture(const Moment& then) const {
    const double floor = lowest() == 0 ? -units_.first / units_.unit : lowest();
    const auto average = [&](auto&& term) {
      Each sum{};
      for (std::size_t at = 0; at < groups_.size(); ++at) {
        if (!has_weight(groups_[at])) continue;
        const Each weight = groups_[at].record.weight;
        const Each value = term(max_lanes(forecasts_[at].mean, floor), forecasts_[at].variance);
        sum += weight > 0 ? weight * value : Each{};
      }
      return lane_sum<double>(sum);
    };
    const double mean = average([](Each own, Each /*variance*/) { return own; });
    const double log_variance = average(
        [&](Each own, Each variance) { return log_lanes(variance + (own - mean) * (own - mean)); });
    return {std::max(units_.first + units_.unit * mean, lowest()),
            units_.unit * choices_->volatility.correction(then.lead.steps) *
                std::exp(log_variance / 2)};
  }

  const ChannelChoices* choices_;
  const BaselineRules* rules_;
  std::size_t plain_ = 0;  // the leading members, which have no season
  std::vector<MemberLanes> groups_;
  std::vector<MemberForecasts> forecasts_;  // beside the groups
  std::vector<double> regressors_;
  std::vector<double> season_shares_;  // beside the regressors
  SeriesUnits units_;
  Index readings_ = 0;
  double start_ = 0;  // the time of the first reading, from which seasons turn
  double time_ = 0;   // that of the last
  double volatility_ = 1;
  bool negative_ = false;
  bool fractional_ = false;
};

}  // namespace detail
}  // namespace sigrep
