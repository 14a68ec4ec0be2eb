#include <sigrep/forecaster.hpp>
#include <sigrep/process.hpp>

#include "baseline/series.hpp"

namespace sigrep::test {
namespace {

using Model = Forecaster<2>;

/// Fits on 1,000 paths, and checks the quantiles on 2,000 others, 1 and 20 steps after their 30th
/// row.
template <Process Law>
Model check_calibration(const Law& process) {
  constexpr Index known = 30;
  const Sampling sampling{.paths = 3000, .steps = 50, .horizon = 0.5, .observed = 1, .seed = 1};
  const std::vector<Series> all = simulate(process, sampling).series;
  Model model;
  fit(model, SeriesSpan(all).first(1000), {.epochs = 8});
  const SeriesSpan test = SeriesSpan(all).subspan(1000);
  std::vector<Series> pasts;
  for (const Series& series : test) pasts.push_back(series.slice(0, known));
  const std::vector levels{0.01, 0.1, 0.5, 0.9, 0.99};
  const auto forecasts = predict_quantiles(
      model, pasts, {test.size(), {all[0].time(known), all[0].time(known + 19)}}, levels);
  for (const Index query : {0, 1}) {
    for (std::size_t level = 0; level < levels.size(); ++level) {
      double below = 0, at_most = 0;
      for (std::size_t path = 0; path < test.size(); ++path) {
        const double value = test[path].readings(known + 19 * query)[0].value;
        const double quantile = forecasts[path].quantiles[level](query, 0);
        below += value < quantile ? 1.0 / 2000 : 0;
        at_most += value <= quantile ? 1.0 / 2000 : 0;
      }
      const double share = levels[level];
      // Three standard errors of the test, and one for the small sample that was fitted.
      const double slack = 4 * std::sqrt(share * (1 - share) / 2000);
      CAPTURE(query, share, below, at_most);
      CHECK((below <= share + slack && at_most >= share - slack));
    }
  }
  return model;
}

}  // namespace

TEST_CASE("quantiles are calibrated on skewed prices and on counts") {
  check_calibration(black_scholes(2, 0.3));
  check_calibration(poisson_process(10));
}

TEST_CASE("sample paths have the autocovariance of an Ornstein-Uhlenbeck process") {
  const Model model = check_calibration(ornstein_uhlenbeck(10, 0, 1, 0));
  const Series past = simulate(ornstein_uhlenbeck(10, 0, 1, 0),
                               {.paths = 1, .steps = 100, .horizon = 1, .observed = 1, .seed = 2})
                          .series[0];
  std::vector<double> times(30);
  for (double time = 1; double& one : times) one = time += 0.01;
  const auto paths = sample_paths(model, past, times, {.paths = 3000, .seed = 1});
  Eigen::ArrayXXd values(3000, 30);
  for (Index path = 0; path < 3000; ++path)
    values.row(path) = paths[static_cast<std::size_t>(path)].transpose();
  values.rowwise() -= values.colwise().mean().eval();
  const auto variance = [](Index place) {
    return -std::expm1(-0.2 * static_cast<double>(place + 1)) / 20;
  };
  const Eigen::ArrayXd deviations = values.square().colwise().mean().sqrt();
  CHECK(std::abs(deviations[29] / std::sqrt(variance(29)) - 1) < 0.1);
  for (const Index lag : {1, 5, 15}) {
    const double truth =
        std::sqrt(variance(29 - lag) / variance(29)) * std::exp(-0.1 * static_cast<double>(lag));
    const double product = (values.col(29) * values.col(29 - lag)).mean();
    CAPTURE(lag);
    CHECK(std::abs(product / (deviations[29] * deviations[29 - lag]) - truth) < 0.08);
  }
}

TEST_CASE("sample paths have the channels' correlation, and a seed fixes them") {
  const Model model = check_calibration(correlated_brownian_motion(0.9));
  const Series past = simulate(correlated_brownian_motion(0.9),
                               {.paths = 1, .steps = 20, .horizon = 0.2, .observed = 1, .seed = 2})
                          .series[0];
  const std::array times{0.21, 0.22, 0.23, 0.24};
  const auto paths = sample_paths(model, past, times, {.paths = 1000, .seed = 1, .threads = 1});
  Eigen::Matrix2d products = Eigen::Matrix2d::Zero();
  for (const auto& path : paths)
    products += (path.row(3) - path.row(0)).transpose() * (path.row(3) - path.row(0));
  CHECK(std::abs(products(0, 1) / std::sqrt(products(0, 0) * products(1, 1)) - 0.9) < 0.03);
  CHECK(sample_paths(model, past, times, {.paths = 1000, .seed = 1, .threads = 2}) == paths);
  CHECK(sample_paths(model, past, times, {.paths = 1, .seed = 2})[0] != paths[0]);
  check_error([&] { sample_paths(model, past, std::array{0.3, 0.25}); }, "times must increase");
  check_error([&] { sample_paths(model, past, times, {.paths = 1'000'000'000}); }, "at most");
  check_error([&] { predict_quantiles(model, past, {{0.3}}, {1.0}); }, "between 0 and 1");
}

TEST_CASE("quantiles rise with their level, stop at 0, and follow a skewed law") {
  Random random(1);
  const Series waits = counted(2000, [&](double) { return -std::log(1 - random.uniform()); });
  Model model;
  fit(model, waits, {.epochs = 2});
  auto filter = model.filter();
  for (Index row = 0; row < waits.size(); ++row)
    filter.observe(waits.time(row), waits.readings(row));
  CHECK(std::abs(filter.predict(2003).mean[0] - 1) < 0.2);
  double last = 0;
  for (const double level : {1e-9, 1e-4, 0.01, 0.1, 0.5, 0.9, 0.99}) {
    const double quantile = filter.quantile(0, level);
    CHECK(quantile >= std::exchange(last, quantile));
    CHECK(std::abs(quantile + std::log(1 - level)) < 0.3 + quantile / 2);
  }
  CHECK(last - filter.quantile(0, 0.5) > 3 * (filter.quantile(0, 0.5) - filter.quantile(0, 0.01)));
}

}  // namespace sigrep::test
