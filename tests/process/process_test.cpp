#include <sigrep/process.hpp>

#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

/// The error of a conditional expectation is uncorrelated with all that is known. This returns the
/// largest z-score of the error at the last time, against 1 and against each earlier reading.
template <Process Drawn, Process Assumed>
double largest_z_score(const Drawn& drawn, const Assumed& assumed, double masked = 0) {
  const Simulation simulation =
      simulate(drawn, {.paths = 2000, .steps = 4, .observed = 0.5, .masked = masked, .seed = 1});
  const Index channels = drawn.channels();
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(channels, 1 + 4 * channels);
  Eigen::ArrayXXd squares = sums;
  for (std::size_t path = 0; path < simulation.paths.size(); ++path) {
    const Series& series = simulation.series[path];
    Eigen::RowVectorXd known = Eigen::RowVectorXd::Unit(sums.cols(), 4 * channels);
    for (Index row = 0; row < series.rows_until(1, true); ++row) {
      for (const auto& [channel, value] : series.readings(row)) {
        known[std::lround(4 * series.time(row)) * channels + channel] = value;
      }
    }
    const Eigen::VectorXd error =
        simulation.paths[path].row(4) - assumed.expectation(series, std::array{1.0}, true).row(0);
    sums += (error * known).array();
    squares += (error * known).array().square();
  }
  return (sums.abs() / (squares.sqrt() + 1e-30)).maxCoeff();
}

template <Process P>
double final_variance(const P& process) {
  const Simulation simulation = simulate(process, {.paths = 4000, .steps = 3, .seed = 2});
  Eigen::ArrayXd ends(4000);
  for (Index at = 0; const RowMatrix<double>& path : simulation.paths) ends[at++] = path(3, 0);
  return (ends - ends.mean()).square().mean();
}

}  // namespace

TEST_CASE("each expectation leaves errors that the observations cannot predict") {
  for (const MarkovProcess& process :
       {brownian_motion(), brownian_motion_with_square(), black_scholes(2, 0.3),
        ornstein_uhlenbeck(2, 4, 0.3, 1), poisson_process(10)}) {
    CHECK(largest_z_score(process, process) < 3.5);
  }
  for (const GaussianProcess& process :
       {fractional_brownian_motion(0.05), fractional_brownian_motion(0.8),
        correlated_brownian_motion(0.9), noisy_brownian_motion(0.5)}) {
    CHECK(largest_z_score(process, process, 0.5) < 3.5);
  }
  CHECK(largest_z_score(fractional_brownian_motion(0.05), brownian_motion()) > 8);
  CHECK(largest_z_score(noisy_brownian_motion(0.5), brownian_motion()) > 5);
}

TEST_CASE("paths have the variances of their closed forms") {
  const auto close = [](double actual, double exact) {
    return std::abs(actual / exact - 1) < 0.08;
  };
  CHECK(close(final_variance(brownian_motion()), 1));
  CHECK(close(final_variance(fractional_brownian_motion(0.05)), 1));
  CHECK(close(final_variance(black_scholes(2, 0.3)), std::exp(4) * std::expm1(0.09)));
  CHECK(close(final_variance(ornstein_uhlenbeck(2, 4, 0.3, 1)), -0.09 * std::expm1(-4) / 4));
  CHECK(close(final_variance(poisson_process(10)), 10));
}

TEST_CASE("Gaussian conditioning on one reading has its closed forms") {
  Series series(1);
  series.push_back(0, std::array{Reading{0, 0}});
  series.push_back(0.25, std::array{Reading{0, 2}});
  const std::array times{0.25, 0.75};
  const RowMatrix<double> rough = fractional_brownian_motion(0.25).expectation(series, times);
  CHECK(relative_error(rough, Eigen::Vector2d(2, 1 + std::sqrt(3) - std::sqrt(2))) < 1e-14);
  CHECK(fractional_brownian_motion(0.25).expectation(series, times, true)(0, 0) == 0);
  CHECK(std::abs(noisy_brownian_motion(0.5).expectation(series, times)(1, 0) - 1) < 1e-14);

  Series masked(2);
  masked.push_back(0.25, std::array{Reading{1, 2}});
  const RowMatrix<double> both = correlated_brownian_motion(0.9).expectation(masked, times);
  CHECK(relative_error(both.row(1), Eigen::RowVector2d(1.8, 2)) < 1e-14);
  check_error([&] { brownian_motion_with_square().expectation(masked, times); }, "complete");
}

TEST_CASE("sampling observes its share of the grid, and refuses bad settings") {
  double rows = 0;
  for (const Series& series : simulate(brownian_motion(), {.paths = 300}).series) {
    rows += static_cast<double>(series.size()) / 300;
  }
  CHECK(std::abs(rows - 11) < 0.5);
  check_error([] { fractional_brownian_motion(1); }, "hurst");
  check_error([] { simulate(brownian_motion(), {.horizon = -1}); }, "increasing times");
  check_error([] { simulate(brownian_motion(), {.observed = 2}); }, "observed");
  check_error([] { simulate(noisy_brownian_motion(1), {.steps = 100'000}); }, "at most 5000");
}
