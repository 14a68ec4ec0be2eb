#pragma once

#include <sigrep/core/parallel.hpp>
#include <sigrep/njode/predict.hpp>
#include <sigrep/njode/window_plan.hpp>
#include <vector>

namespace sigrep::detail {

/// Queries, in the order of time, that one window answers.
struct Request {
  Window window;
  std::vector<Query> queries;
  Forecasts* forecasts;
};

/// Lists the queries of a series by the window that a filter would answer them from.
inline void add_requests(const Series& series, const std::vector<Query>& queries,
                         const Calibration& calibration, Forecasts& forecasts,
                         std::vector<Request>& requests) {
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
void answer_requests(std::span<const Request> requests, const Networks<T>& networks,
                     CallPlan<T>& plan, Pass<T>& pass) {
  plan.clear();
  WindowObserver observer(networks.shape, networks.calibration);
  for (const auto& [window, queries, forecasts] : requests) {
    start_window(plan, observer, window);
    Index row = window.first + 1;
    for (const Query& query : queries) {
      while (row < query.rows) show_row(plan, observer, *window.series, row++);
      plan.read(plan.state_at(query.time));
      for (Index channel = 0; channel < window.series->channels(); ++channel) {
        plan.add(observer.frame<T>(channel, query.time));
      }
    }
  }
  pass.forward(plan);
  std::size_t at = 0;
  for (const auto& [window, queries, forecasts] : requests) {
    for (const Query& query : queries) {
      for (Index channel = 0; channel < window.series->channels(); ++channel, ++at) {
        std::tie(forecasts->mean(query.position, channel),
                 forecasts->deviation(query.position, channel)) =
            networks.head.in_user_units(plan.frames[at], pass.forecasts[at], networks.calibration);
      }
    }
  }
}

/// The forecasts of a model whose observer reads windows, many of which share each product.
template <Real T>
[[gnu::noinline]] std::vector<Forecasts> forecast_windows(const Networks<T>& networks,
                                                          const AnyEncoder<T>& encoder,
                                                          SeriesSpan data, TimeLists times,
                                                          const PredictOptions& options,
                                                          bool hides) {
  const Calibration& calibration = networks.calibration;
  require_answerable(data, times, calibration);
  std::vector<Forecasts> results(data.size());
  std::vector<Request> requests;
  for (std::size_t at = 0; at < data.size(); ++at) {
    add_requests(data[at],
                 open_queries(data[at], times[at], options.before, hides, calibration, results[at]),
                 calibration, results[at], requests);
  }
  const Index count = std::ssize(requests);
  const Index tiles = ceil_div(count, 24);
  std::vector<std::pair<CallPlan<T>, Pass<T>>> workers;
  while (std::ssize(workers) < worker_count(tiles, options.threads)) {
    workers.emplace_back(CallPlan<T>(networks, encoder), Pass<T>(networks));
  }
  parallel_for(tiles, options.threads, [&](Index tile, int worker) {
    auto& [plan, pass] = workers[static_cast<std::size_t>(worker)];
    answer_requests<T>(
        {requests.begin() + count * tile / tiles, requests.begin() + count * (tile + 1) / tiles},
        networks, plan, pass);
  });
  return results;
}

}  // namespace sigrep::detail
