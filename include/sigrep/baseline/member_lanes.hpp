#pragma once

#include <sigrep/baseline/choices.hpp>
#include <sigrep/baseline/kalman.hpp>
#include <sigrep/baseline/rules.hpp>

namespace sigrep::detail {

/// What the members of a bank share at one time.
struct Moment {
  Lead lead;
  const double* regressors = nullptr;     // the known inputs, then a cosine and a sine per harmonic
  const double* season_shares = nullptr;  // each regressor's part of the season's rate
  double count = 0;                       // the innovations so far
  double volatility = 1;
};

/// A reading as the members read it. Only a positive series has more than the first number.
struct ScaledReading {
  double plain = 0;        // (value - first) / unit
  double logged = 0;       // log(value / first)
  double stretch = 0;      // value / unit, which turns an error of the second into one of the first
  double log_stretch = 0;  // its logarithm
};

/// The size of a series.
struct SeriesUnits {
  double first = 0;
  double unit = 1;
  double largest = 0;
  bool positive = true;  // whether all readings were, as members of logarithms need

  ScaledReading scaled(double value) const {
    constexpr double far = 1e100;  // its square is still a double
    const double plain = std::clamp((value - first) / unit, -far, far);
    if (!positive) return {plain};
    const double log_value = std::log(value);
    return {plain, log_value - std::log(first), value / unit, log_value - std::log(unit)};
  }
};

/// Forecasts as (value - first) / unit.
struct MemberForecasts {
  Each mean, variance;
};

/// As many members as fill a register: their filters, and what each has learned of one series.
class MemberLanes {
 public:
  /// How many earlier states go on forecasting, to measure the error at longer leads.
  static constexpr std::size_t origins = 4;

  /// What a member has measured. Means are over recent readings.
  struct Record {
    Each squares;       // the mean squared innovation over its variance
    Each last_square;   // the latest of those
    Each scale;         // `squares`, drawn towards the scale of the training series
    Each likelihood;    // the mean log-likelihood of a reading
    Each error;         // the mean absolute error at all leads
    Each surprises;     // their number, in which small ones count in part
    Each shifts;        // those of them that lasted
    Each spike_share;   // the share of readings that were spikes
    Each spike_mean;    // the mean of their sizes over all readings
    Each spike_square;  // that of their squares
    Each weight;
  };

  BasicMember<Each> member;
  Record record{};

  /// Lanes beyond `members` repeat the last one, without weight.
  MemberLanes(std::span<const Member> members, std::size_t inputs, std::size_t harmonics)
      : member(in_lanes(members)),
        prior_scale_(exp_lanes(member.log_scale)),
        members_(members.size()),
        inputs_(inputs),
        kalman_(inputs + (lane_sum<double>(member.season_prior) > 0 ? 2 * harmonics : 0)),
        earlier_(origins * kalman_.mean().size()) {}

  void reset(const ChannelChoices& choices, const BaselineRules& rules, double cycle_speed) {
    kalman_.reset(member, cycle_speed, rules.diffuse, [&](std::size_t i) {
      if (i < inputs_) return broadcast(rules.diffuse);
      return member.season_prior * choices.harmonics[(i - inputs_) / 2].variance;
    });
    std::fill(earlier_.begin(), earlier_.end(), Each{});
    record = Record();
    record.scale = prior_scale_;
  }

  /// Takes in a series' first reading, which sets the level and says nothing about the members.
  void begin(const Moment& now) {
    kalman_.update(Each{}, kalman_.expect(now.regressors).variance + member.noise, Each{});
  }

  /// Takes in a later reading, and returns what had been forecast for it.
  MemberForecasts observe(const ScaledReading& value, const Moment& now, const SeriesUnits& before,
                          const BaselineRules& rules) {
    const Transition& transition = transition_over(now.lead);
    kalman_.advance(transition, [&](std::size_t i) {
      return member.season_rate * (now.season_shares[i] * now.lead.steps);
    });
    Expectation next = kalman_.expect(now.regressors);
    next.variance += member.noise;
    const MemberForecasts forecasts = in_series_units(next, now, before, rules);

    const Each reading = by_transform(broadcast(value.plain), broadcast(value.logged));
    const Each scale = record.scale * now.volatility;
    const Each lasting = judge(reading - next.mean, next, scale, value.log_stretch, now, rules);
    track_error(reading, value.stretch, transition, now, rules);

    const Each doubt = lasting * (1 - lasting) * next.surprise * next.surprise / scale;
    if (lane_sum<double>(next.surprise_variance) > 0) kalman_.settle_surprise(lasting, doubt);
    const Each innovation = reading - next.mean - lasting * next.surprise;
    const Each variance = next.variance_with(lasting) + doubt;
    // A scale from few readings is itself uncertain, which widens what is no surprise.
    const Each usual = scale * (1 + 4 / (now.count + member.scale_count));
    const Each squared = innovation * innovation;
    const Each excess = squared / (rules.surprise * rules.surprise * usual) - variance;
    kalman_.update(innovation, variance, max_lanes(excess, 0.0));
    track_squares(squared / variance, usual, now.count + 1, rules);
    return forecasts;
  }

  /// After `observe`: draws the mean of `count` squares towards the scale of the training series.
  /// It is one long chain of operations, so a loop of its own lets the groups' chains overlap.
  void update_scale(double count, const BaselineRules& rules) {
    const double rows = std::min(count, rules.scale_rows);
    const Each ratio = record.squares * (1 / prior_scale_);
    const Each log_ratio = log_lanes(ratio);
    const Each per_deviance =
        rows * member.scale_count / ((rows + member.scale_count) * rules.stranger_deviance);
    const Each strange = min_lanes((ratio - 1 - log_ratio) * per_deviance, 1e9);
    // The prior counts like scale_count / discount readings.
    const Each discount = 1 + (strange * strange) * (strange * strange);
    const Each per_reading = discount / (rows * discount + member.scale_count);
    // 1 + 2 / n is about the variance of Student's t, which a measured scale leads to.
    record.scale =
        exp_lanes(log_ratio * rows * per_reading) * (prior_scale_ * (1 + 2 * per_reading));
  }

  MemberForecasts forecast(const Moment& then, const SeriesUnits& units,
                           const BaselineRules& rules) {
    Expectation next = kalman_.expect(transition_over(then.lead), then.regressors);
    next.variance += member.noise + member.season_rate * then.lead.steps;
    return in_series_units(next, then, units, rules);
  }

  /// Lets the present state forecast from now on, in place of an earlier one.
  void keep_origin(std::size_t origin) {
    std::ranges::copy(kalman_.mean(), &earlier_[origin * kalman_.mean().size()]);
  }

  /// The logarithm of each member's weight after `count` innovations, up to a constant.
  Each log_weight(double count, double horizon, const SeriesUnits& units,
                  const BaselineRules& rules) const {
    const Each result =
        member.log_prior +
        std::min(rules.likelihood_power * count, rules.likelihood_rows) * record.likelihood -
        rules.error_power * std::min(count / horizon, rules.error_horizons) *
            log_lanes(record.error + tiny);
    return units.positive ? result : by_transform(result, broadcast(no_weight));
  }

  /// Calls `use(number)` for the state of one lane's member, which has so many `coefficients`.
  static void for_each_number(auto& self, std::size_t lane, std::size_t coefficients, auto&& use) {
    // The spare lanes follow the last member, since their surprises too choose `judge`'s branch.
    const std::size_t end = lane + 1 == self.members_ ? lane_count<double> : lane + 1;
    const auto each = [&](auto* registers, std::size_t count) {
      for (std::size_t at = 0; at < count; ++at) {
        double number = registers[at][lane];
        use(number);
        if constexpr (Writable<decltype(self)>) {
          for (std::size_t target = lane; target < end; ++target) registers[at][target] = number;
        }
      }
    };
    const std::size_t size = moving_states + coefficients;
    KalmanLanes::for_each_list(self.kalman_, size, each);
    for (std::size_t at = 0; at < origins; ++at) {
      each(&self.earlier_[at * self.kalman_.mean().size()], size);
    }
    auto record = std::bit_cast<std::array<Each, sizeof(Record) / sizeof(Each)>>(self.record);
    each(record.data(), record.size());
    if constexpr (Writable<decltype(self)>) {
      self.record = std::bit_cast<Record>(record);
      for (std::size_t spare = lane + 1; spare < end; ++spare) self.record.weight[spare] = 0;
    }
  }

  static constexpr double no_weight = -1e30;

 private:
  static constexpr double tiny = 1e-30;  // keeps a constant series' logarithms finite

  static BasicMember<Each> in_lanes(std::span<const Member> members) {
    constexpr std::size_t fields = sizeof(Member) / sizeof(double);
    std::array<Each, fields> lanes{};
    for (std::size_t lane = 0; lane < lane_count<double>; ++lane) {
      Member one = members[std::min(lane, members.size() - 1)];
      if (lane >= members.size()) one.log_prior = no_weight;
      const auto numbers = std::bit_cast<std::array<double, fields>>(one);
      for (std::size_t field = 0; field < fields; ++field) lanes[field][lane] = numbers[field];
    }
    return std::bit_cast<BasicMember<Each>>(lanes);
  }

  /// The last one is kept, for even gaps and for a reading at a time that was just forecast.
  const Transition& transition_over(const Lead& lead) {
    if (std::exchange(transition_steps_, lead.steps) != lead.steps)
      transition_ = Transition(member, lead);
    return transition_;
  }

  Each by_transform(Each plain, Each logged) const { return member.logarithm > 0 ? logged : plain; }

  /// The chance that a surprise lasts, before the next reading.
  Each shift_chance(const BaselineRules& rules) const {
    return (record.shifts + rules.shift_prior_count * member.shift_share) /
           (record.surprises + rules.shift_prior_count);
  }

  /// How far spikes are frequent enough to be signal. Two can be accidents; the rest fade in
  /// between one and two times the frequent share.
  Each spike_signal(const Moment& now, const BaselineRules& rules) const {
    const Each frequent = (record.spike_share - 2 / (now.count + 1)) / rules.frequent_spikes - 1;
    return min_lanes(max_lanes(frequent, 0.0), 1.0);
  }

  MemberForecasts in_series_units(const Expectation& next, const Moment& then,
                                  const SeriesUnits& units, const BaselineRules& rules) const {
    const Each lasting = shift_chance(rules);
    const Each mean = next.mean + lasting * next.surprise + record.spike_mean;
    const Each variance = record.scale * then.volatility * next.variance_with(lasting) +
                          lasting * (1 - lasting) * next.surprise * next.surprise +
                          spike_signal(then, rules) * record.spike_square;
    if (!units.positive || lane_sum<double>(member.logarithm) == 0) return {mean, variance};
    // The log-normal mean for the noise, but the median for the trend, whose tail no data has
    // shown.
    const Each noise = min_lanes(variance, record.scale * (member.noise + member.wave));
    const Each exponent = mean + min_lanes(noise, rules.log_variance_limit) / 2;
    const Each bent =
        min_lanes(exponent, std::log(rules.growth_limit * units.largest / units.first));
    const double first = units.first / units.unit;
    const Each size = first * exp_lanes(bent) * (1 + exponent - bent);
    return {by_transform(mean, size - first), by_transform(variance, size * size * variance)};
  }

  /// Scores a reading that is `miss` from the forecast without the surprise, and returns the chance
  /// that the surprise has lasted.
  Each judge(Each miss, const Expectation& next, Each scale, double log_stretch, const Moment& now,
             const BaselineRules& rules) {
    const auto log_density = [&](double lasting) {
      const Each variance = scale * next.variance_with(broadcast(lasting));
      const Each innovation = miss - lasting * next.surprise;
      const Each tail = log_lanes(1 + innovation * innovation / ((rules.freedom - 2) * variance));
      return -(log_lanes(variance) + (rules.freedom + 1) * tail) / 2;
    };
    Each likelihood = log_density(0);
    Each lasting{};
    Each spike{};
    Each size{};
    if (lane_sum<double>(next.surprise_variance) > 0) {
      const Each chance = shift_chance(rules);
      const Each shifted = log_density(1);
      // After a spike may come another, of about its size, which is then no sign of a shift.
      const Each square = next.surprise * next.surprise;
      const Each wide = square + scale * next.variance_with(Each{});
      const Each again = -(log_lanes(wide) + miss * miss / wide) / 2;
      const Each top = max_lanes(max_lanes(likelihood, shifted), again);
      const Each counted = square / wide;
      const Each repeats = counted * record.spike_share;
      const Each passed =
          exp_lanes(likelihood - top) * (1 - repeats) + exp_lanes(again - top) * repeats;
      lasting = chance * exp_lanes(shifted - top);
      const Each total = lasting + (1 - chance) * passed + tiny;
      lasting /= total;
      likelihood = top + log_lanes(total);
      record.surprises += counted;
      record.shifts += counted * lasting;
      spike = counted * (1 - lasting);
      // Rare spikes count in the mean as far as the scale counts them, and frequent ones in full.
      const Each excess = log_lanes(max_lanes(square / (rules.scale_clip * scale), 1.0));
      size = next.surprise * exp_lanes((spike_signal(now, rules) - 1) * excess / 2);
    }
    const double rate = 1 / std::min(now.count + 1, rules.evidence_rows);
    record.likelihood += (likelihood - member.logarithm * log_stretch - record.likelihood) * rate;
    record.spike_share += (spike + tiny - record.spike_share) * rate;
    record.spike_mean +=
        ((spike > 0 ? 1 - lasting : spike) * size + tiny - record.spike_mean) * rate;
    record.spike_square += (spike * size * size + tiny - record.spike_square) * rate;
    return lasting;
  }

  void track_error(Each reading, double stretch, const Transition& transition, const Moment& now,
                   const BaselineRules& rules) {
    Each error{};
    for (std::size_t origin = 0; origin < origins; ++origin) {
      Each* state = &earlier_[origin * kalman_.mean().size()];
      transition.move(state);
      const Each miss = reading - kalman_.reading(state, now.regressors);
      error += max_lanes(miss, -miss);
    }
    error = by_transform(error, error * stretch);
    // One spike may at most double the mean, or it would hide how the members differ.
    const double rows = std::min(now.count + 1, rules.evidence_rows);
    error =
        record.error > tiny ? min_lanes(error, (rows + rules.scale_clip) * record.error) : error;
    record.error += (error - record.error) / rows;
  }

  void track_squares(Each square, Each usual, double count, const BaselineRules& rules) {
    const Each limit = max_lanes(rules.scale_clip * usual, record.last_square);
    record.last_square = square;
    // Two equal readings do not show that there is no noise.
    if (count == 1) square = square > 0 ? square : prior_scale_;
    const double rows = std::min(count, rules.scale_rows);
    record.squares += (min_lanes(square, limit) - record.squares) * (1 / rows);
    record.squares = max_lanes(record.squares, tiny * prior_scale_);
  }

  Each prior_scale_;
  std::size_t members_;
  Transition transition_{};
  double transition_steps_ = -1;  // its lead; none yet
  std::size_t inputs_;
  KalmanLanes kalman_;
  std::vector<Each> earlier_;  // the states of the origins
};

}  // namespace sigrep::detail
