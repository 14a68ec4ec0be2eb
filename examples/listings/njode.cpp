#include <array>
#include <iostream>
#include <sigrep/njode.hpp>
#include <sigrep/process.hpp>
#include <sigrep/reservoir.hpp>
#include <vector>

void njode_listings() {
  // [njode-series]
  sigrep::Series series(2);                                                // two channels
  series.push_back(0.0, Eigen::Vector2d(7.4, 80));                         // a complete row
  series.push_back(1.5, Eigen::Vector2d(0, 95), std::array{false, true});  // with a mask
  series.push_back(4.0, std::array{sigrep::Reading{0, 7.3}});              // as (channel, value)
  // [/njode-series]
  const std::vector<sigrep::Series> data(100, series);

  // [njode-fit]
  const sigrep::Split split = sigrep::hold_out(data, 0.2);  // data is a std::vector<Series>
  sigrep::Forecaster<2> model({.seed = 1});
  sigrep::fit(model, split.train, {}, sigrep::Progress(std::cerr));

  for (const sigrep::ChannelScore& score : sigrep::evaluate(model, split.held_out)) {
    std::cout << score.mse << " against " << score.last_observation_mse << '\n';
  }
  const sigrep::Forecasts forecasts = sigrep::predict(model, series, std::array{2.0, 5.0});
  std::cout << forecasts.mean << '\n' << forecasts.deviation << '\n';  // a row per time
  // [/njode-fit]

  // [njode-filter]
  auto filter = model.filter();
  filter.observe(0.0, Eigen::Vector2d(7.4, 80));
  filter.observe(1.5, Eigen::Vector2d(0, 95), std::array{false, true});
  const sigrep::Forecast& next = filter.predict(2.0);
  std::cout << next.mean[1] << " +- " << next.deviation[1] << '\n';
  // [/njode-filter]

  // [njode-shape]
  constexpr sigrep::NjodeShape shape{.dim = 2, .hidden = 128, .solver = sigrep::NjodeSolver::heun};
  using Encoder = sigrep::RandomizedSignature<float, 3, 64>;  // time and two channels
  sigrep::PdNjOde<float, shape, Encoder> custom({.dropout = 0.1}, Encoder({.seed = 7}));

  sigrep::Trainer trainer(custom, data, {.loss = sigrep::Loss::noisy, .withhold = {.cut = 0.5}});
  trainer.run([](const sigrep::FitStatus& status) { return status.epoch < 5; });  // false stops
  trainer.run();  // goes on as if it had never stopped
  // [/njode-shape]

  // [processes]
  const auto process = sigrep::correlated_brownian_motion(0.9);
  const sigrep::Simulation drawn = sigrep::simulate(process, {.paths = 1000, .masked = 0.5});
  const auto truth = process.expectation(drawn.series[0], drawn.times);  // a row per time
  std::cout << (drawn.paths[0] - truth).squaredNorm() << '\n';
  // [/processes]
}
