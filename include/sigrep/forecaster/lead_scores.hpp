#pragma once

#include <array>
#include <memory>
#include <sigrep/forecaster/model.hpp>
#include <sigrep/forecaster/naive.hpp>
#include <vector>

namespace sigrep {

/// The forecasts that `score_by_lead` compares.
enum class Rival : std::size_t {
  model,     ///< The Forecaster.
  baseline,  ///< Its baseline alone.
  last,      ///< The last reading, with the spread of a random walk.
  seasonal,  ///< The reading a whole number of the shortest season before, or else the last one.
};

/// One rival's errors at one lead, as sums.
struct LeadErrors {
  double absolute = 0;  ///< Of the absolute errors.
  double pinball = 0;   ///< Of the pinball loss, as its mean at 10%, 25%, 50%, 75% and 90%.
  double covered = 0;   ///< The readings from the 10% quantile to the 90% one.
};

/// How one channel was forecast at one lead.
struct LeadScore {
  double count = 0;                    ///< The forecasts.
  std::array<LeadErrors, 4> errors{};  ///< For each Rival.

  /// A rival's errors as means. There must be a forecast.
  LeadErrors mean(Rival rival) const {
    const LeadErrors& sums = errors[static_cast<std::size_t>(rival)];
    return {sums.absolute / count, sums.pinball / count, sums.covered / count};
  }

  /// Adds other forecasts.
  LeadScore& operator+=(const LeadScore& other) {
    count += other.count;
    for (std::size_t at = 0; at < errors.size(); ++at) {
      errors[at].absolute += other.errors[at].absolute;
      errors[at].pinball += other.errors[at].pinball;
      errors[at].covered += other.errors[at].covered;
    }
    return *this;
  }
};

/// One forecast of a reading, with its 80% interval.
struct PastForecast {
  Index series = 0;      ///< Its place in the data.
  Index channel = 0;     ///< Counted from 0.
  double origin = 0;     ///< The time of the last row that was known.
  double time = 0;       ///< That of the reading.
  Index lead = 0;        ///< Which of the channel's readings after the origin it is, from 1.
  double value = 0;      ///< The reading.
  double mean = 0;       ///< The forecast.
  double deviation = 0;  ///< Its standard deviation.
  double low = 0;        ///< The 10% quantile.
  double high = 0;       ///< The 90% quantile.
};

/// Forecasts from many origins, and their errors.
struct LeadReport {
  std::vector<std::vector<LeadScore>> scores;  ///< By channel, then by lead from 1.
  std::vector<PastForecast> forecasts;         ///< By series, origin, time and channel.

  /// Whether errors are divided by their series' mean change between readings. They are where
  /// there are several series, or the largest would decide.
  bool scaled = false;
};

namespace detail {

inline constexpr std::array pinball_levels{0.1, 0.25, 0.5, 0.75, 0.9};

/// Adds one forecast, whose quantiles `quantile(level)` gives, in units of `scale`.
inline void add_errors(LeadErrors& to, double value, double mean, double scale, auto&& quantile) {
  to.absolute += std::abs(value - mean) / scale;
  std::array<double, pinball_levels.size()> above{};
  for (std::size_t at = 0; const double level : pinball_levels) {
    const double miss = above[at++] = value - quantile(level);
    to.pinball += (miss > 0 ? level : level - 1) * miss / scale / pinball_levels.size();
  }
  to.covered += above.front() >= 0 && above.back() <= 0 ? 1 : 0;
}

/// The report of one series, from a fresh filter of the model and one of its baseline alone.
template <class Encoder>
LeadReport score_series(std::array<ForecastFilter<Encoder>, 2> filters, const Baseline& baseline,
                        const Series& series, std::span<const Index> origins, Index horizon,
                        bool scaled) {
  LeadReport report{std::vector(baseline.choices().size(), std::vector<LeadScore>()), {}};
  const std::vector<Traces> traces = traces_of(series, baseline.choices());
  std::vector<std::unique_ptr<NaiveForecasts>> naive(traces.size());
  for (std::size_t at = 0; at < traces.size(); ++at) {
    if (!traces[at].empty() && baseline.choices()[at].role == Role::target)
      naive[at] = std::make_unique<NaiveForecasts>(traces[at][0], baseline.choices()[at]);
  }
  std::vector<std::size_t> seen(traces.size());
  std::vector<Reading> known;
  for (Index row = 0; const Index origin : origins) {
    for (; row < origin; ++row) {
      for (auto& filter : filters) filter.observe(series.time(row), series.readings(row));
      for (const Reading& reading : series.readings(row))
        ++seen[static_cast<std::size_t>(reading.channel)];
    }
    std::vector<Index> leads(traces.size());
    known.clear();
    // Channels that take turns need several rows for each lead.
    for (Index later = origin; later < std::min(series.size(), origin + 8 * horizon); ++later) {
      const double time = series.time(later);
      gather_known(baseline, series, later, later + 1, known);
      std::array<const Forecast*, 2> made{};
      for (const auto& [channel, value] : series.readings(later)) {
        const auto at = static_cast<std::size_t>(channel);
        if (!naive[at] || seen[at] == 0 || ++leads[at] > horizon) continue;
        if (made[0] == nullptr)
          made = {&filters[0].predict(time, known), &filters[1].predict(time, known)};
        const Index own = channel;
        report.forecasts.push_back({0, own, series.time(origin - 1), time, leads[at], value,
                                    made[0]->mean[own], made[0]->deviation[own],
                                    filters[0].quantile(own, 0.1), filters[0].quantile(own, 0.9)});
        const double scale = scaled ? naive[at]->usual_change() : 1;
        if (scale == 0) continue;
        report.scores[at].resize(
            std::max(report.scores[at].size(), static_cast<std::size_t>(leads[at])));
        LeadScore& score = report.scores[at][static_cast<std::size_t>(leads[at] - 1)];
        ++score.count;
        for (const std::size_t rival : {0U, 1U}) {
          add_errors(score.errors[rival], value, made[rival]->mean[own], scale,
                     [&](double level) { return filters[rival].quantile(own, level); });
          const Estimate simple = naive[at]->forecast(seen[at], time, rival == 1);
          add_errors(score.errors[2 + rival], value, simple.mean, scale, [&](double level) {
            return simple.mean + normal_score(level) * simple.deviation;
          });
        }
      }
    }
  }
  return report;
}

}  // namespace detail

/// Forecasts the next `horizon` readings of each target from several origins in each series, and
/// scores the model beside its rivals. An origin is a number of known rows; they must increase.
template <int Channels>
LeadReport score_by_lead(const Forecaster<Channels>& model, SeriesSpan data,
                         const std::vector<std::vector<Index>>& origins, Index horizon,
                         const Execution& execution = {}) {
  require(model.baseline().channels() > 0, "score_by_lead: the model has no baseline; fit it");
  detail::require_channels(data, model.channels());
  require(origins.size() == data.size(), "origins: expected a list for each of ", data.size(),
          " series, got ", origins.size());
  detail::require_within("horizon", static_cast<double>(horizon), 1, 1e6);
  const Forecaster<Channels> alone = model.baseline_alone();
  const std::array fresh{model.filter(), alone.filter()};
  LeadReport report{std::vector(model.baseline().choices().size(), std::vector<LeadScore>()),
                    {},
                    data.size() > 1};
  std::vector<LeadReport> parts(data.size());
  parallel_for(std::ssize(data), execution.threads, [&](Index place, int /*worker*/) {
    const auto at = static_cast<std::size_t>(place);
    for (Index last = 0; const Index origin : origins[at]) {
      require(std::exchange(last, origin) < origin && origin <= data[at].size(), "origins: series ",
              at, " needs increasing numbers from 1 to ", data[at].size(), ", got ", origin);
    }
    if (!origins[at].empty())
      parts[at] = detail::score_series(fresh, model.baseline(), data[at], origins[at], horizon,
                                       report.scaled);
  });
  for (Index series = 0; LeadReport & part : parts) {
    for (PastForecast& forecast : part.forecasts) forecast.series = series;
    report.forecasts.insert(report.forecasts.end(), part.forecasts.begin(), part.forecasts.end());
    for (std::size_t channel = 0; channel < part.scores.size(); ++channel) {
      std::vector<LeadScore>& sums = report.scores[channel];
      sums.resize(std::max(sums.size(), part.scores[channel].size()));
      for (std::size_t lead = 0; lead < part.scores[channel].size(); ++lead)
        sums[lead] += part.scores[channel][lead];
    }
    ++series;
  }
  return report;
}

}  // namespace sigrep
