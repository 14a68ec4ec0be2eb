#pragma once

#include <concepts>
#include <cstdint>
#include <sigrep/core/random.hpp>
#include <sigrep/core/storage.hpp>
#include <sigrep/data/series.hpp>
#include <vector>

namespace sigrep {

/// A stochastic process from time 0 on, with its exact conditional expectation.
///
/// - `sampler(times)` returns a function that draws one path at these times, a row for each.
/// - `noise()` is the standard deviation of the error in each reading after time 0.
/// - `expectation(series, times, before)` is E[X_t | the rows up to t], a row for each time t.
///   With `before` it leaves out a row at t itself.
template <class P>
concept Process = requires(const P& process, const Series& series, std::span<const double> times,
                           Random& random) {
  { process.channels() } -> std::convertible_to<Index>;
  { process.noise() } -> std::convertible_to<double>;
  { process.sampler(times)(random) } -> std::same_as<RowMatrix<double>>;
  { process.expectation(series, times, true) } -> std::same_as<RowMatrix<double>>;
};

/// How paths are drawn and observed. The defaults are the protocol of the talk.
struct Sampling {
  Index paths = 1;         ///< How many to draw.
  Index steps = 100;       ///< The steps of an even grid from 0 to `horizon`.
  double horizon = 1;      ///< The last time.
  double observed = 0.1;   ///< The probability of a row at each later time; time 0 always has one.
  double masked = 0;       ///< The probability that such a row lacks a channel; one always stays.
  std::uint64_t seed = 0;  ///< Draws the paths and their observation times.
};

/// Paths, and what was observed of them.
struct Simulation {
  std::vector<double> times;             ///< The grid.
  std::vector<RowMatrix<double>> paths;  ///< Each has a row per time of the grid, without noise.
  std::vector<Series> series;            ///< The observations of each path.
};

namespace detail {
/// Throws unless the times are finite, start at 0 or later and increase.
inline void require_grid(std::span<const double> times) {
  for (std::size_t at = 0; at < times.size(); ++at) {
    require(is_finite(times[at]) && (at == 0 ? times[0] >= 0 : times[at] > times[at - 1]),
            "times: expected increasing times from 0 on, got ", times[at]);
  }
}

/// Throws unless a process with `channels` channels can be conditioned on `series` at `times`.
inline void require_conditioning(const Series& series, Index channels,
                                 std::span<const double> times) {
  require(series.channels() == channels, "series: expected ", channels, " channels, got ",
          series.channels());
  require_grid(series.times());
  for (const double& time : times) require_grid({&time, 1});
}
}  // namespace detail

/// Draws paths without discretisation error. Each path depends on the seed and its number alone.
template <Process P>
Simulation simulate(const P& process, const Sampling& sampling) {
  require(sampling.paths >= 0, "paths: expected 0 or more, got ", sampling.paths);
  require(sampling.steps >= 1, "steps: expected 1 or more, got ", sampling.steps);
  detail::require_within("observed", sampling.observed, 0, 1);
  detail::require_within("masked", sampling.masked, 0, 0.99);
  Simulation result;
  for (Index step = 0; step <= sampling.steps; ++step) {
    result.times.push_back(sampling.horizon * static_cast<double>(step) /
                           static_cast<double>(sampling.steps));
  }
  const auto draw = process.sampler(result.times);
  std::vector<Reading> readings;
  for (Index number = 0; number < sampling.paths; ++number) {
    Random random(sampling.seed, static_cast<std::uint64_t>(number));
    const RowMatrix<double>& path = result.paths.emplace_back(draw(random));
    Series& series = result.series.emplace_back(process.channels());
    series.push_back(0, path.row(0));
    for (Index step = 1; step <= sampling.steps; ++step) {
      if (random.uniform() >= sampling.observed) continue;
      for (readings.clear(); readings.empty();) {
        for (Index channel = 0; channel < path.cols(); ++channel) {
          if (random.uniform() < sampling.masked) continue;
          readings.push_back({channel, path(step, channel) + process.noise() * random.normal()});
        }
      }
      series.push_back(result.times[static_cast<std::size_t>(step)], readings);
    }
  }
  return result;
}

}  // namespace sigrep
