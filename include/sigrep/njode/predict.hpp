#pragma once

#include <numeric>
#include <sigrep/njode/model.hpp>
#include <sigrep/njode/objective.hpp>
#include <vector>

namespace sigrep {

/// Whether the model was trained for a query.
enum class Reach {
  within,
  no_history,      ///< Nothing was observed before it; the forecast is the training data's mean.
  beyond_horizon,  ///< It is further from the last observation than any training window is long.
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

struct Query {
  double time;
  Index rows;  // how many rows of the series it may know
  Index position;
};

/// Queries, in the order of time, that one window answers.
struct Request {
  Window window;
  std::vector<Query> queries;
  Forecasts* forecasts;
};

/// Sizes `forecasts`, answers the queries without history, and lists the others by window.
inline void add_requests(const Series& series, std::span<const double> times, bool before,
                         const Calibration& calibration, Forecasts& forecasts,
                         std::vector<Request>& requests) {
  const Index count = std::ssize(times);
  const ChannelScales& scales = calibration.channels;
  forecasts.mean = scales.centre.head(series.channels()).transpose().replicate(count, 1);
  forecasts.deviation = scales.spread.head(series.channels()).transpose().replicate(count, 1);
  std::vector<Query> queries;
  for (const double time : times) {
    const Index position = std::ssize(forecasts.reach);
    require(is_finite(time), "query ", position, ": expected a finite time, got ", time);
    const Index rows = series.rows_until(time, before);
    if (rows == 0) {
      forecasts.reach.push_back(Reach::no_history);
      continue;
    }
    const bool near = time - series.time(rows - 1) <= 1.001 * calibration.horizon;
    forecasts.reach.push_back(near ? Reach::within : Reach::beyond_horizon);
    queries.push_back({time, rows, position});
  }
  std::sort(queries.begin(), queries.end(),
            [](const Query& a, const Query& b) { return a.time < b.time; });
  constexpr Index most_queries = 1024;  // bounds the memory of a plan
  auto query = queries.begin();
  for (const Window& window :
       staggered_windows(series, series.size(), calibration.window, calibration.window_span())) {
    while (query != queries.end() && query->rows <= window.first_hidden) {
      const auto first = query;
      query = std::find_if(first, first + std::min(most_queries, queries.end() - first),
                           [&](const Query& later) { return later.rows > window.first_hidden; });
      requests.push_back({window, {first, query}, &forecasts});
    }
  }
}

template <Real T>
void answer(std::span<const Request> requests, const Networks<T>& networks, CallPlan<T>& plan,
            Pass<T>& pass) {
  plan.clear();
  for (const auto& [window, queries, forecasts] : requests) {
    plan.start(window);
    Index row = window.first + 1;
    for (const Query& query : queries) {
      while (row < query.rows) plan.show(*window.series, row++);
      plan.read(query.time);
      for (Index channel = 0; channel < window.series->channels(); ++channel) {
        plan.add(plan.probe(channel, query.time));
      }
    }
  }
  pass.forward(plan);
  auto probe = plan.probes.begin();
  for (const auto& [window, queries, forecasts] : requests) {
    for (const Query& query : queries) {
      for (Index channel = 0; channel < window.series->channels(); ++channel) {
        std::tie(forecasts->mean(query.position, channel),
                 forecasts->deviation(query.position, channel)) = networks.forecast(*probe++);
      }
    }
  }
}

template <Real T>
std::vector<Forecasts> predict_all(const Networks<T>& networks, const AnyEncoder<T>& encoder,
                                   SeriesSpan data, std::span<const std::span<const double>> times,
                                   const PredictOptions& options) {
  networks.calibration.require_fitted();
  require_channels(data, networks.shape.dim);
  require(times.size() == data.size(), "times: expected a list for each of ", data.size(),
          " series, got ", times.size());
  std::vector<Forecasts> results(data.size());
  std::vector<Request> requests;
  for (std::size_t at = 0; at < data.size(); ++at) {
    add_requests(data[at], times[at], options.before, networks.calibration, results[at], requests);
  }
  const Index count = std::ssize(requests);
  const Index tiles = ceil_div(count, 24);
  std::vector<std::pair<CallPlan<T>, Pass<T>>> workers;
  while (std::ssize(workers) < worker_count(tiles, options.threads)) {
    workers.emplace_back(CallPlan<T>(networks, encoder), Pass<T>(networks));
  }
  parallel_for(tiles, options.threads, [&](Index tile, int worker) {
    auto& [plan, pass] = workers[static_cast<std::size_t>(worker)];
    answer<T>(
        {requests.begin() + count * tile / tiles, requests.begin() + count * (tile + 1) / tiles},
        networks, plan, pass);
  });
  return results;
}

}  // namespace detail

/// Forecasts each series at its own list of times, which may come in any order. A forecast knows
/// all rows up to its time, and a long series is re-anchored exactly as a Filter would do it.
template <Real T, NjodeShape Shape, class Encoder>
std::vector<Forecasts> predict(const PdNjOde<T, Shape, Encoder>& model, SeriesSpan data,
                               const std::vector<std::vector<double>>& times,
                               const PredictOptions& options = {}) {
  const std::vector<std::span<const double>> lists(times.begin(), times.end());
  return detail::predict_all(model.networks(), model.encoder(), data, lists, options);
}

/// Forecasts one series.
template <Real T, NjodeShape Shape, class Encoder>
Forecasts predict(const PdNjOde<T, Shape, Encoder>& model, const Series& series,
                  std::span<const double> times, const PredictOptions& options = {}) {
  return std::move(
      detail::predict_all(model.networks(), model.encoder(), series, {&times, 1}, options)[0]);
}

}  // namespace sigrep
