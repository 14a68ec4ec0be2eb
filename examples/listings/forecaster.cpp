#include <array>
#include <iostream>
#include <sigrep/forecaster.hpp>
#include <vector>

void forecaster_listings(const std::vector<sigrep::Series>& data, const sigrep::Series& series) {
  // [forecaster-roles]
  using sigrep::Role;  // the channels are sales, the price and the shop's size
  sigrep::Forecaster<3> model({.seed = 1}, {.roles = {Role::target, Role::known, Role::attribute},
                                            .periods = {{7 * 86400.0}},
                                            .horizon = 14});
  sigrep::fit(model, data);
  std::cout << sigrep::describe(model.baseline().choices(0), true) << '\n';
  // [/forecaster-roles]

  // [forecaster-distribution]
  const auto times = sigrep::Timetable(data, {.calendar = true}).after(series.times(), 14);
  const auto forecasts = sigrep::predict_quantiles(model, series, {times}, {0.01, 0.5, 0.99});
  std::cout << forecasts[0].quantiles[2].col(0) << '\n';  // the 99% quantile at each time

  const auto paths = sigrep::sample_paths(model, series, times, {.paths = 1000, .seed = 1});
  std::cout << paths[0].col(0).sum() << '\n';  // one draw of the next two weeks' sales
  // [/forecaster-distribution]

  // [forecaster-backtest]
  const sigrep::LeadReport report = sigrep::backtest(model, data, {.horizon = 14, .origins = 5});
  const sigrep::LeadScore& week = report.scores[0][6];  // channel 0, seven readings ahead
  std::cout << week.mean(sigrep::Rival::model).absolute << " against "
            << week.mean(sigrep::Rival::seasonal).absolute << '\n';
  // [/forecaster-backtest]

  // [baseline-alone]
  const sigrep::Baseline baseline = sigrep::fit_baseline(data);
  sigrep::BaselineFilter filter = baseline.filter();
  filter.observe(0.0, std::array{sigrep::Reading{0, 7.4}});
  const auto [mean, deviation] = filter.predict(0, 2.5);  // channel 0 at time 2.5
  // [/baseline-alone]
  std::cout << mean << deviation;
}
