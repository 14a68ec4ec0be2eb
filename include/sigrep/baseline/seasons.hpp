#pragma once

#include <optional>
#include <sigrep/baseline/spectrum.hpp>
#include <vector>

namespace sigrep::detail {

/// Finds the seasons of a channel. It only proposes: the bank has members without them, and each
/// series decides by its own evidence.
class SeasonSearch {
 public:
  SeasonSearch(const Traces& traces, const StepClock& clock) : clock_(clock) {
    std::vector<double> spans;
    for (const Trace& trace : sample_of(traces, most_readings, fewest_readings, most_readings)) {
      Changes changes(trace, clock, longest_span);
      constexpr double flat = 1e-9;  // changes are scaled to at most 1
      if (changes.size() + 1 < fewest_readings || changes.variance() < flat) continue;
      spans.push_back(changes.span());
      series_.push_back(std::move(changes));
    }
    span_ = quantile(spans, 0.5);
    fft_period_ = std::bit_ceil(static_cast<std::size_t>(2 * quantile(spans, 1) + fewest_readings));
  }

  /// Fills in the periods, the harmonics and the cycle. `given` periods are in the user's unit.
  void choose(const std::optional<std::vector<double>>& given, bool calendar,
              ChannelChoices& choices) {
    for (const double period : given.value_or(std::vector<double>()))
      periods_.push_back(period / clock_.duration());
    for (const double period : {day_seconds, week_seconds, year_seconds}) {
      const double steps = period / clock_.duration();
      if (!given && calendar && steps > shortest_season && span_ > calendar_repeats * steps)
        periods_.push_back(steps);
    }
    measure();
    drop_unproven(given.has_value());
    const std::size_t named = periods_.size();
    choices.cycle = 1 / frequency(strongest(shortest_cycle));
    while (!given && periods_.size() < named + most_found_periods) {
      const std::optional<double> period = find_period();
      if (!period) break;
      periods_.push_back(*period);
      measure();
    }
    select(given.has_value(), choices);
  }

 private:
  static constexpr std::size_t most_readings = 40'000;  // four years of hours
  static constexpr std::size_t fewest_readings = 8;
  static constexpr double longest_span = 65'000;  // steps; it bounds the Fourier transforms
  static constexpr std::size_t most_found_periods = 2;
  static constexpr double shortest_cycle = 4;  // steps; a faster one is as good as noise

  static constexpr double shortest_season = 1.9;  // two steps, with room for an uneven clock

  /// How often a period must fit into a series, if the calendar names it and if it must be found.
  static constexpr double calendar_repeats = 1.25;
  static constexpr double found_repeats = 3;

  /// Half the width of a line in the spectrum, in turns per span.
  static constexpr double line_width = 1.5;

  /// The harmonics of a period that are tried: enough for a week of half hours.
  static constexpr double most_tried = 168;

  /// Those that are kept. A reading costs the square of their number.
  static constexpr std::size_t most_harmonics = 64;

  /// A period with so few harmonics, like twelve months, is cheap enough to offer without evidence.
  static constexpr std::size_t few_harmonics = 6;

  /// The log-likelihood ratio that noise passes about once in 150 tries.
  static constexpr double significant = 3;

  /// What the first harmonic of a day, a week or a year needs, which is likely beforehand.
  static constexpr double calendar_evidence = 2.5;

  /// A line must be so many times its flanks, and much more if its period repeats less than so
  /// often.
  static constexpr double least_contrast = 1.7;
  static constexpr double safe_repeats = 8;

  /// In a large panel, the most that one series adds to a mean ratio. Noise passes it once in 400.
  static constexpr double panel_ratio_cap = 6;

  struct Candidate {
    std::size_t period = 0;  // its place in periods_
    Harmonic harmonic;       // its variance holds the mean root, so that no series decides it
    double ratio = 0;        // its power over the background's, as a mean over the series
  };

  double count() const { return static_cast<double>(series_.size()); }
  double frequency(std::size_t place) const {
    return static_cast<double>(place) / static_cast<double>(fft_period_);
  }

  std::size_t place(double frequency) const {
    return std::clamp<std::size_t>(
        static_cast<std::size_t>(
            std::lround(std::min(frequency, 1.0) * static_cast<double>(fft_period_))),
        1, fft_period_ / 2);
  }

  /// The log-likelihood ratio against noise, of a mean of exponentially distributed ratios.
  double evidence(double ratio) const {
    return ratio > 1 ? count() * (ratio - 1 - std::log(ratio)) : 0;
  }

  /// The harmonics that a period has below half a turn per step, as far as the series can fit them.
  double most_orders(double period) const {
    constexpr double steps_per_harmonic = 8;
    constexpr double rounding = 0.01;
    const double affordable = std::max(span_ / steps_per_harmonic, double{few_harmonics});
    return std::clamp(period / 2 + rounding, 1.0, std::min(most_tried, affordable));
  }

  /// Fits all harmonics of the periods, and takes the spectrum of what they leave.
  void measure() {
    candidates_.clear();
    std::vector<double> frequencies;
    for (std::size_t period = 0; period < periods_.size(); ++period) {
      const double most = most_orders(periods_[period]);
      for (int order = 1; order <= most; ++order) {
        const double turns = order / periods_[period];
        constexpr double resolved = 0.25;  // turns per span
        const auto alike = [&](double other) { return std::abs(other - turns) * span_ < resolved; };
        if (std::ranges::any_of(frequencies, alike)) continue;
        frequencies.push_back(turns);
        candidates_.push_back({period, {turns}});
      }
    }
    ratios_.assign(fft_period_ / 2 + 1, 0);
    backgrounds_.clear();
    // A few series must not speak for a panel, so the cap falls quickly with their number.
    constexpr double lone_ratio_cap = 1e6;
    const double loudest = panel_ratio_cap + lone_ratio_cap / std::pow(count(), 4);
    for (Changes& changes : series_) {
      const std::vector<Changes::Wave> waves = changes.fit(frequencies);
      const std::vector<double> powers = changes.powers(fft_period_, fft_);
      constexpr double neighbours = 8;  // independent frequencies on each side
      const auto& background = backgrounds_.emplace_back(
          background_of(powers, place(neighbours / std::max(changes.span(), 1.0))));
      for (std::size_t k = 1; k < ratios_.size(); ++k)
        ratios_[k] += std::min(powers[k] / background[k], loudest) / count();
      for (std::size_t at = 0; at < waves.size(); ++at) {
        const double noise = waves[at].noise * background[place(frequencies[at])];
        candidates_[at].ratio += waves[at].square / noise / count();
        // A coefficient's variance is its square less the noise, but not below a part of the noise.
        const double variance = std::max(waves[at].square - noise, noise / 4);
        candidates_[at].harmonic.variance += std::sqrt(variance / changes.variance()) / count();
      }
    }
    mark_carriers();
  }

  void mark_carriers() {
    constexpr double sideband = 0.15;  // of the distance between harmonics
    carriers_.assign(ratios_.size(), 0);
    for (const Candidate& candidate : candidates_) {
      const double turns = candidate.harmonic.frequency;
      const double beside =
          std::max(sideband / periods_[candidate.period], line_width / std::max(span_, 1.0));
      for (std::size_t k = place(std::max(turns - beside, 0.0)); k <= place(turns + beside); ++k) {
        carriers_[k] = std::max(carriers_[k], 2 * candidate.ratio);
      }
    }
  }

  bool is_cheap(std::size_t period) const { return periods_[period] < 2 * few_harmonics + 2; }

  /// Drops the calendar's periods of which no harmonic stands out more than one would by chance.
  void drop_unproven(bool given) {
    std::vector<double> kept;
    for (std::size_t period = 0; period < periods_.size(); ++period) {
      bool proven = given || is_cheap(period);
      for (double order = 1; const Candidate& candidate : candidates_) {
        if (candidate.period == period)
          proven |= evidence(candidate.ratio) > calendar_evidence + 2 * std::log(order++);
      }
      if (proven) kept.push_back(periods_[period]);
    }
    if (std::exchange(periods_, kept) != kept) measure();
  }

  /// The greater of the mean ratios on the two sides of a place, just outside a line's own width.
  double flank(std::size_t at) const {
    const std::size_t width = place(line_width / std::max(span_, 1.0));
    std::array<double, 2> sums{};
    for (std::size_t away = width; away < 2 * width; ++away) {
      if (at > away) sums[0] += ratios_[at - away];
      if (at + away < ratios_.size()) sums[1] += ratios_[at + away];
    }
    return std::max(std::max(sums[0], sums[1]) / static_cast<double>(width), 1.0);
  }

  /// Whether there is a line at a place. Over many series, even the background's small errors are
  /// significant, but they are broad and low, except where a period has few repeats.
  [[gnu::noinline]] bool stands_out(std::size_t at, double needed) const {
    const double contrast = ratios_[at] / flank(at);
    const double repeats = frequency(at) * span_;
    return ratios_[at] > carriers_[at] &&
           contrast > least_contrast + std::pow(safe_repeats / repeats, 2) &&
           evidence(contrast) > needed;
  }

  /// The place of the highest peak among periods of at least `shortest` steps that fit often
  /// enough.
  std::size_t strongest(double shortest) const {
    const auto height = [&](std::size_t at) {
      return ratios_[at] > carriers_[at] ? ratios_[at] - flank(at) : 0;
    };
    std::size_t best = place(1 / shortest);
    for (std::size_t at = place(found_repeats / std::max(span_, found_repeats));
         at < place(1 / shortest); ++at) {
      if (height(at) > height(best)) best = at;
    }
    return best;
  }

  /// The log-likelihood of one more wave.
  [[gnu::noinline]] double fit_at(double turns, std::size_t near) const {
    double sum = 0;
    for (std::size_t at = 0; at < series_.size(); ++at)
      sum += series_[at].power(turns) / backgrounds_[at][near];
    return sum;
  }

  /// The period of the highest peak, if noise would not have made one so high at any frequency.
  std::optional<double> find_period() const {
    constexpr double found_evidence = 1.5 * significant;  // beyond that of the highest of many
    const std::size_t peak = strongest(2);
    if (!stands_out(peak, std::log(std::max(span_, 1.0)) + found_evidence)) return {};
    const double turns = best_frequency_near(peak);
    const int order = order_of(turns);
    // On a grid of whole steps, a whole period is likelier than a slightly better fit.
    constexpr double on_grid = 0.9;         // the share of gaps that are whole
    constexpr double nearly_as_good = 0.7;  // the share of the best fit's log-likelihood
    const double whole = std::round(order / turns);
    const bool snaps = series_[0].whole_share() > on_grid &&
                       fit_at(order / whole, peak) > nearly_as_good * fit_at(turns, peak);
    return snaps ? whole : order / turns;
  }

  /// By a ternary search between the places on either side.
  double best_frequency_near(std::size_t peak) const {
    constexpr int cuts = 16;
    constexpr double cut_share = 0.4;
    double low = frequency(peak - 1);
    double high = std::min(frequency(peak + 1), 0.5);
    for (int cut = 0; cut < cuts; ++cut) {
      const double left = std::lerp(low, high, cut_share);
      const double right = std::lerp(low, high, 1 - cut_share);
      if (fit_at(left, peak) < fit_at(right, peak)) {
        low = left;
      } else {
        high = right;
      }
    }
    return (low + high) / 2;
  }

  /// Which harmonic of its period a peak is: that for which the other harmonics show best.
  int order_of(double turns) const {
    constexpr int highest = 12;
    constexpr int reach = 4;  // harmonics count up to so many times the peak's frequency ...
    constexpr double fastest = 0.505;  // ... and to half a turn per step, with rounding
    constexpr double absent = -0.7;    // one that does not show, where one that does counts 1
    int best = 1;
    double best_score = 0;
    for (int order = 1; order <= highest && 2 * order <= turns * span_; ++order) {
      double score = 0;
      for (int other = 1; other <= reach * order && other * turns / order < fastest; ++other) {
        if (other % order != 0)
          score += stands_out(place(other * turns / order), significant) ? 1 : absent;
      }
      if (score > best_score) std::tie(best, best_score) = std::pair(order, score);
    }
    return best;
  }

  void select(bool given, ChannelChoices& choices) const {
    std::vector<Candidate> kept;
    for (std::size_t period = 0; period < periods_.size(); ++period) {
      for (std::size_t order = 1; const Candidate& candidate : candidates_) {
        if (candidate.period != period) continue;
        // Of many harmonics the low ones are likeliest, so they need less evidence.
        const double needed =
            significant * std::min(1.0, static_cast<double>(order) / (2 * few_harmonics));
        if (is_cheap(period) || (given && order <= few_harmonics) ||
            evidence(candidate.ratio) > needed)
          kept.push_back(candidate);
        ++order;
      }
    }
    choices.periods = periods_;
    std::ranges::sort(kept, std::greater(), [](const Candidate& one) {
      return std::pair(one.ratio, -one.harmonic.frequency);
    });
    kept.resize(std::min(kept.size(), most_harmonics));
    for (const Candidate& candidate : kept) {
      constexpr double largest = 1e6;  // beyond it the filters would lose digits
      const double variance = series_.empty() ? 1 : std::pow(candidate.harmonic.variance, 2);
      choices.harmonics.push_back({candidate.harmonic.frequency, std::min(variance, largest)});
    }
  }

  StepClock clock_;
  std::vector<Changes> series_;
  double span_ = 0;             // the median, in steps
  std::size_t fft_period_ = 0;  // the spectrum's places are 1 / fft_period_ turns per step apart
  std::vector<double> periods_;
  std::vector<Candidate> candidates_;
  std::vector<double> ratios_;  // at each place, as in Candidate

  /// A season that changes has power beside its harmonics. Up to this ratio, that is no new period.
  std::vector<double> carriers_;
  std::vector<std::vector<double>> backgrounds_;
  Eigen::FFT<double> fft_;
};

}  // namespace sigrep::detail
