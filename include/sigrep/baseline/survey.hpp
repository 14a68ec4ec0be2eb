#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sigrep/baseline/traces.hpp>
#include <sigrep/data/scalers.hpp>
#include <vector>

namespace sigrep::detail {

/// The mean and the variance of numbers that come one by one.
struct RunningMean {
  double count = 0;
  double mean = 0;
  double squares = 0;  // about the mean

  void add(double value) {
    const double change = value - mean;
    mean += change / ++count;
    squares += change * (value - mean);
  }

  double variance() const { return count > 1 ? squares / (count - 1) : 0; }
};

/// The clock whose step is the traces' usual gap, or `otherwise` if they have no gap.
inline StepClock fit_clock(const Traces& traces, bool calendar, double otherwise) {
  const auto usual = [&](const StepClock& clock) {
    std::vector<double> gaps;
    for (const Trace& trace : traces) {
      for (std::size_t at = 1; at < trace.size(); ++at) {
        gaps.push_back(clock.elapsed(trace.times[at - 1], trace.times[at]));
      }
    }
    return usual_gap(std::move(gaps));
  };
  const double gap = usual({});
  constexpr double shortest_month = 28 * day_seconds;  // a gap of just that is four weeks
  if (!calendar || gap <= shortest_month) return {.step = gap > 0 ? gap : otherwise};
  const double months = usual({.months = true});
  // Dates such as a month's last or 15th day are whole months apart but for a day or two.
  const bool whole = std::abs(months - std::round(months)) < 0.1;
  return {.months = true, .step = whole ? std::round(months) : months};
}

/// A slot of the week or the day is closed if it has no more than so many of the readings.
inline double rare_count(const std::vector<double>& counts) {
  return *std::ranges::max_element(counts) / 20;
}

/// The size of a trace's changes over a step, in its values or their logarithms.
inline double usual_change(const Trace& trace, const StepClock& clock, bool logarithms) {
  std::vector<double> changes;
  for (std::size_t at = 1; at < trace.size(); ++at) {
    const double steps = clock.elapsed(trace.times[at - 1], trace.times[at]);
    const double change = logarithms ? std::log(trace.values[at] / trace.values[at - 1])
                                     : trace.values[at] - trace.values[at - 1];
    changes.push_back(change / std::sqrt(std::max(steps, 1.0)));
  }
  return robust_rms(changes);
}

inline bool is_positive(const Trace& trace) { return *std::ranges::min_element(trace.values) > 0; }

/// Measures the values of a channel, whatever its role.
inline void survey_values(const Traces& traces, ChannelChoices& choices) {
  std::vector<double> values;
  for (const Trace& trace : traces)
    values.insert(values.end(), trace.values.begin(), trace.values.end());
  choices.count = std::ssize(values);
  if (values.empty()) return;
  choices.non_negative = *std::ranges::min_element(values) >= 0;
  choices.whole =
      std::ranges::all_of(values, [](double value) { return value == std::round(value); });
  choices.centre = robust_centre(values);
  choices.spread = robust_rms(values);
}

/// Chooses the unit of a channel's series: one for all, or a share of each one's first reading if
/// that predicts the size of its changes clearly better.
inline void survey_unit(const Traces& traces, ChannelChoices& choices) {
  RunningMean absolute, relative;
  for (const Trace& trace : traces) {
    const double change = usual_change(trace, choices.clock, false);
    if (change == 0) continue;
    const double size = std::abs(trace.values[0] != 0 ? trace.values[0] : choices.centre);
    absolute.add(std::log(change));
    relative.add(std::log(change) - (size > 0 ? std::log(size) : 0));
  }
  choices.proportional = absolute.count > 2 && relative.variance() < absolute.variance() / 2;
  // A channel that never changed gets a unit far below its digits.
  const double still =
      choices.spread > 0 ? choices.spread : 1e-12 * std::max(std::abs(choices.centre), 1e-12);
  choices.unit =
      absolute.count == 0 ? still : std::exp((choices.proportional ? relative : absolute).mean);
}

/// The mean of the traces' slopes from end to end, in values or logarithms, or 0 unless they agree
/// on it by three standard errors.
inline double shared_drift(const ChannelChoices& choices, const Traces& traces, bool logarithms) {
  constexpr double fewest = 5;
  RunningMean slopes;
  for (const Trace& trace : traces) {
    if (logarithms && !is_positive(trace)) continue;
    const double first = trace.values[0];
    const double last = trace.values.back();
    const double change =
        logarithms ? std::log(last) - std::log(first) : (last - first) / choices.unit_for(first);
    slopes.add(change / std::max(choices.clock.open(trace.times[0], trace.times.back()), 1.0));
  }
  return slopes.count >= fewest && slopes.mean * slopes.mean * slopes.count > 9 * slopes.variance()
             ? slopes.mean
             : 0;
}

}  // namespace sigrep::detail
