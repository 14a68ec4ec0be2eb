#pragma once

#include <sigrep/core/parallel.hpp>
#include <sigrep/forecaster/filter.hpp>
#include <sigrep/njode/predict.hpp>

namespace sigrep {

/// Forecasts of one series with their quantiles.
struct QuantileForecasts : Forecasts {
  /// For each level, a row per query and a column per channel. They rise with the level.
  std::vector<RowMatrix<double>> quantiles;
};

namespace detail {

/// Runs a filter along a series, and answers each query when it has seen that query's rows.
/// A forecast knows the values that are known ahead up to its own time.
template <class Encoder>
void answer_queries(ForecastFilter<Encoder>& filter, const Baseline& baseline, const Series& series,
                    std::span<const Query> queries, std::span<const double> levels,
                    QuantileForecasts& to) {
  std::vector<Reading> known;
  Index row = 0;
  Index known_until = 0;
  for (const Query& query : queries) {
    for (; row < query.rows; ++row) filter.observe(series.time(row), series.readings(row));
    known_until = gather_known(baseline, series, known_until, series.rows_until(query.time), known);
    const Forecast& next = filter.predict(query.time, known);
    for (Index channel = 0; channel < series.channels(); ++channel) {
      to.mean(query.position, channel) = next.mean[channel];
      to.deviation(query.position, channel) = next.deviation[channel];
      for (std::size_t at = 0; at < levels.size(); ++at)
        to.quantiles[at](query.position, channel) = filter.quantile(channel, levels[at]);
    }
  }
}

/// The same for many series, on threads, each with a copy of the `fresh` filter.
template <class Encoder>
std::vector<QuantileForecasts> answer_all(const ForecastFilter<Encoder>& fresh,
                                          const Baseline& baseline, const Calibration& calibration,
                                          SeriesSpan data, TimeLists times,
                                          std::span<const double> levels,
                                          const PredictOptions& options, bool hides) {
  require_answerable(data, times, calibration);
  for (const double level : levels) require_level(level);
  std::vector<QuantileForecasts> results(data.size());
  parallel_chunks<std::optional<ForecastFilter<Encoder>>>(
      std::ssize(data), 1, options.threads, [&](Index place, auto& filter) {
        const auto at = static_cast<std::size_t>(place);
        QuantileForecasts& result = results[at];
        const auto queries =
            open_queries(data[at], times[at], options.before, hides, calibration, result);
        for (const double level : levels)
          result.quantiles.emplace_back(result.mean + normal_score(level) * result.deviation);
        if (!queries.empty())
          answer_queries(*(filter = fresh), baseline, data[at], queries, levels, result);
      });
  return results;
}

}  // namespace detail
}  // namespace sigrep
