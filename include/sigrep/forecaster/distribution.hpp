#pragma once

#include <sigrep/forecaster/model.hpp>
#include <vector>

namespace sigrep {

/// `predict`, with the quantiles at `levels` between 0 and 1.
template <int Channels>
std::vector<QuantileForecasts> predict_quantiles(const Forecaster<Channels>& model, SeriesSpan data,
                                                 const std::vector<std::vector<double>>& times,
                                                 const std::vector<double>& levels,
                                                 const PredictOptions& options = {}) {
  const std::vector<std::span<const double>> lists(times.begin(), times.end());
  return model.forecast(data, lists, levels, options, false);
}

/// How futures are drawn.
struct SampleOptions {
  Index paths = 100;       ///< For each series.
  std::uint64_t seed = 0;  ///< Fixes them.
  bool before = false;     ///< Leaves out an observation at the first time itself.
  int threads = 0;         ///< 0 takes OpenMP's default. The result does not depend on it.
};

/// The most numbers that one call of `sample_paths` draws: 8 GB.
inline constexpr double most_sampled_values = 1e9;

/// Draws joint futures of a series at increasing `times`, from its rows up to the first of them.
/// Each draw is fed back to the filter. Of later rows, only the values known ahead are read.
/// A path has a row per time and a column per channel.
template <int Channels>
std::vector<RowMatrix<double>> sample_paths(const Forecaster<Channels>& model, const Series& series,
                                            std::span<const double> times,
                                            const SampleOptions& options = {}) {
  detail::require_answerable(series, {&times, 1}, model.calibration());
  const double values = static_cast<double>(options.paths) * static_cast<double>(times.size()) *
                        static_cast<double>(series.channels());
  require(options.paths >= 0 && values <= most_sampled_values,
          "paths: expected 0 or more, with at most ", most_sampled_values, " values in all, got ",
          options.paths);
  for (std::size_t at = 0; at < times.size(); ++at) {
    detail::require_next_time(times[at], at > 0, times[at > 0 ? at - 1 : 0],
                              static_cast<Index>(at));
  }
  std::vector<RowMatrix<double>> paths(static_cast<std::size_t>(options.paths),
                                       RowMatrix<double>(std::ssize(times), series.channels()));
  if (times.empty()) return paths;
  const Index rows = series.rows_until(times[0], options.before);
  require(rows > 0, "sample_paths: the series has no row before the first time");
  auto start = model.filter();
  for (Index row = 0; row < rows; ++row) start.observe(series.time(row), series.readings(row));
  const Baseline& baseline = model.baseline();
  const auto role = [&](Index channel) {
    return baseline.channels() > 0 ? baseline.choices(channel).role : Role::target;
  };

  parallel_chunks<std::optional<decltype(start)>>(
      options.paths, 8, options.threads, [&](Index path, auto& filter) {
        filter = start;
        Random random(options.seed, static_cast<std::uint64_t>(path));
        std::vector<Reading> known, drawn;
        Index known_until = 0;
        for (Index at = 0; const double time : times) {
          known_until =
              detail::gather_known(baseline, series, known_until, series.rows_until(time), known);
          filter->predict(time, known);
          auto row = paths[static_cast<std::size_t>(path)].row(at++);
          row = filter->draw(random).head(series.channels());
          for (const auto& [channel, value] : known) row[channel] = value;
          drawn.clear();
          for (Index channel = 0; channel < row.size(); ++channel) {
            if (role(channel) != Role::attribute && model.calibration().channels.count[channel] > 0)
              drawn.push_back({channel, row[channel]});
          }
          if (time > series.time(rows - 1)) filter->observe(time, drawn);
        }
      });
  return paths;
}

}  // namespace sigrep
