#pragma once

#include <algorithm>
#include <sigrep/njode/course.hpp>
#include <vector>

namespace sigrep {

/// Whether the model can answer a query.
enum class Reach {
  within,
  no_history,      ///< Nothing was observed before it; the forecast is the training data's mean.
  beyond_horizon,  ///< A model without a baseline: it is further ahead than any training window.
};

/// Forecasts of one series in the user's units: a row per query, a column per channel.
struct Forecasts {
  RowMatrix<double> mean;       ///< Conditional expectations.
  RowMatrix<double> deviation;  ///< Standard deviations; 0 if the model has no variance output.
  std::vector<Reach> reach;     ///< For each query, whether training covered it.
};

/// What a forecast may know, and how it is computed.
struct PredictOptions {
  bool before = false;  ///< Leaves out an observation at the query's own time.
  int threads = 0;      ///< 0 takes OpenMP's default. The result does not depend on it.
};

namespace detail {

/// A list of query times for each series.
using TimeLists = std::span<const std::span<const double>>;

struct Query {
  double time;
  Index rows;  // how many rows of the series it may know
  Index position;
};

inline void require_answerable(SeriesSpan data, TimeLists times, const Calibration& calibration) {
  calibration.require_fitted();
  require_channels(data, calibration.follows_last.size());
  require(times.size() == data.size(), "times: expected a list for each of ", data.size(),
          " series, got ", times.size());
}

/// Sizes `forecasts`, answers the queries without history, and returns the others in the order of
/// time. With `hides`, no query knows the series' hidden rows.
inline std::vector<Query> open_queries(const Series& series, std::span<const double> times,
                                       bool before, bool hides, const Calibration& calibration,
                                       Forecasts& forecasts) {
  const ChannelScales& scales = calibration.channels;
  forecasts.mean.setZero(std::ssize(times), series.channels());
  forecasts.deviation = forecasts.mean;
  std::vector<Query> queries;
  for (const double time : times) {
    const Index position = std::ssize(forecasts.reach);
    require(is_finite(time), "query ", position, ": expected a finite time, got ", time);
    const Index rows =
        std::min(series.rows_until(time, before), hides ? series.first_hidden() : series.size());
    if (rows == 0) {
      for (Index channel = 0; channel < series.channels(); ++channel) {
        forecasts.mean(position, channel) = scales.centre[channel];
        forecasts.deviation(position, channel) = scales.spread[channel];
      }
      forecasts.reach.push_back(Reach::no_history);
      continue;
    }
    const bool near =
        calibration.observer == ObserverKind::baseline ||
        time - series.time(rows - 1) <= calibration.rules.step_slack * calibration.horizon;
    forecasts.reach.push_back(near ? Reach::within : Reach::beyond_horizon);
    queries.push_back({time, rows, position});
  }
  std::ranges::sort(queries, {}, &Query::time);
  return queries;
}

}  // namespace detail

/// Forecasts each series at its own list of times, which may come in any order. A forecast knows
/// all rows up to its time, and is that of the model's filter.
template <Trainable Model>
std::vector<Forecasts> predict(const Model& model, SeriesSpan data,
                               const std::vector<std::vector<double>>& times,
                               const PredictOptions& options = {}) {
  const std::vector<std::span<const double>> lists(times.begin(), times.end());
  return model.forecast(data, lists, options, false);
}

/// Forecasts one series.
template <Trainable Model>
Forecasts predict(const Model& model, const Series& series, std::span<const double> times,
                  const PredictOptions& options = {}) {
  return std::move(model.forecast(series, {&times, 1}, options, false)[0]);
}

}  // namespace sigrep
