#pragma once

#include <functional>
#include <sigrep/baseline/closed_slots.hpp>
#include <sigrep/baseline/fit_companions.hpp>
#include <sigrep/baseline/fit_volatility.hpp>
#include <sigrep/baseline/model.hpp>
#include <sigrep/baseline/options.hpp>
#include <sigrep/baseline/seasons.hpp>
#include <sigrep/baseline/selection.hpp>

namespace sigrep {
namespace detail {

inline bool looks_like_dates(SeriesSpan data) {
  return std::ranges::all_of(data, [](const Series& series) {
    return series.empty() || (series.time(0) > 1e8 && series.times().back() < 1e10);
  });
}

/// Makes the choices of a channel that has a filter, once its values are surveyed.
inline void choose_filter(ChannelChoices& choices, const Traces& traces,
                          const BaselineOptions& options, bool calendar, double row_gap,
                          int threads) {
  choices.clock = fit_clock(traces, calendar, row_gap);
  survey_unit(traces, choices);
  SeasonSearch(traces, choices.clock).choose(options.periods, calendar, choices);
  // The leads that usually matter reach over the shortest season, or a few steps.
  constexpr double few_steps = 6, many_steps = 48;
  const double season = choices.shortest_period();
  choices.horizon = options.horizon > 0 ? static_cast<double>(options.horizon)
                                        : std::clamp(std::round(season), few_steps, many_steps);

  // A trial reads three times what the weights remember of a series, and takes about a second.
  constexpr double trial_work = 5e7, trial_readings = 5e4;
  const double states = state_count(choices);
  const auto longest = static_cast<std::size_t>(3 * options.rules.evidence_rows);
  const auto budget =
      static_cast<std::size_t>(std::min(trial_work / (states * states), trial_readings));
  const Traces trials = sample_of(traces, budget, 2, longest);
  if (!trials.empty()) choose_closed_slots(choices, trials, calendar, options.rules);
  choose_members(choices, trials, options.rules, threads);
  if (trials.empty()) return;
  constexpr std::size_t enough = 20'000;  // readings, to measure a variance to a few percent
  const Traces sample = sample_of(traces, enough, 2, enough);
  choices.volatility = fit_volatility(innovations_of(choices, sample, options.rules));
  fit_lead_power(choices, sample_of(sample, budget, 2, longest), options.rules);
}

inline void require_valid(const BaselineOptions& options, Index channels) {
  require(channels <= most_forecast_channels, "the data has ", channels,
          " channels, and the limit is ", most_forecast_channels);
  require(std::ssize(options.roles) <= channels, "roles: expected at most ", channels,
          " entries, got ", options.roles.size());
  require(options.choices.empty() || std::ssize(options.choices) == channels, "choices: expected ",
          channels, " channels, got ", options.choices.size());
  require_within("horizon", static_cast<double>(options.horizon), 0, 1e6);
  constexpr Index most_periods = 8;
  const std::vector<double> periods = options.periods.value_or(std::vector<double>());
  require(std::ssize(periods) <= most_periods, "periods: expected at most ", most_periods, ", got ",
          periods.size());
  for (const double period : periods)
    require(is_finite(period) && period > 0, "periods: expected a positive time, got ", period);
  constexpr Index most_known = 100;  // a reading costs the square of their number
  const auto known = std::ranges::count(options.roles, Role::known);
  require(known <= most_known, "roles: ", known, " channels are known ahead, and the limit is ",
          most_known);
}

}  // namespace detail

/// Makes the baseline's choices from `data`, for `channels` channels or else for as many as it has.
/// Any thread may call `poll` before it takes on a channel; to abandon the fit, let it throw.
inline Baseline fit_baseline(SeriesSpan data, const BaselineOptions& options = {},
                             const Execution& execution = {}, Index channels = 0,
                             const std::function<void()>& poll = {}) {
  if (channels == 0) channels = detail::most_channels(data);
  detail::require_valid(options, channels);
  detail::require_channels(data, channels);
  const double row_gap = detail::usual_gap(detail::row_gaps(data));
  require(row_gap > 0,
          "train: nothing to learn from; a series needs observations at two times or more");
  if (!options.choices.empty()) return Baseline(options.choices, options.rules);

  std::vector<ChannelChoices> all(static_cast<std::size_t>(channels));
  std::vector<detail::Traces> traces = detail::traces_of(data, all);
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at < options.roles.size()) all[at].role = options.roles[at];
    detail::survey_values(traces[at], all[at]);
    if (options.allow_negative) all[at].non_negative = false;
  }
  if (std::ranges::count(options.roles, Role::known) > 0) traces = detail::traces_of(data, all);
  const bool calendar = options.calendar.value_or(detail::looks_like_dates(data));
  const bool by_channel = channels >= 2 * worker_count(channels, execution.threads);
  parallel_for(channels, by_channel ? execution.threads : 1, [&](Index channel, int /*worker*/) {
    const auto at = static_cast<std::size_t>(channel);
    if (!all[at].filtered()) return;
    if (poll) poll();
    detail::choose_filter(all[at], traces[at], options, calendar, row_gap,
                          by_channel ? 1 : execution.threads);
  });
  detail::fit_companions(data, all, options.rules, row_gap, execution.threads);
  return Baseline(std::move(all), options.rules);
}

}  // namespace sigrep
