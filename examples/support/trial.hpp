#pragma once

#include <sigrep/njode.hpp>
#include <sigrep/process.hpp>
#include <vector>

#include "support/plot.hpp"

namespace example {

/// A forecast of one path at each time of the grid, before and after that time's own observation.
struct Slots {
  sigrep::RowMatrix<double> before;
  sigrep::RowMatrix<double> after;
};

/// The talk's protocol: four fifths of the simulated paths train, and on the others a forecast is
/// compared with the exact conditional expectation. Training never sees those paths or the truth.
class Trial {
 public:
  static constexpr sigrep::Index most_paths = 2'000'000;  // some 10 GB

  sigrep::Simulation test;
  std::vector<sigrep::Series> train;
  std::vector<Slots> truth;

  /// The test paths are the simulation's first, `test_paths` of them or else a fifth.
  template <sigrep::Process Process>
  Trial(const Process& process, const sigrep::Sampling& sampling, sigrep::Index test_paths = 0) {
    sigrep::require(sampling.paths >= 100 && sampling.paths <= most_paths,
                    "--paths: expected 100 to ", most_paths, ", got ", sampling.paths);
    test = sigrep::simulate(process, sampling);
    const auto end = test.series.begin() + (test_paths > 0 ? test_paths : sampling.paths / 5);
    train.assign(std::make_move_iterator(end), std::make_move_iterator(test.series.end()));
    test.series.erase(end, test.series.end());
    test.paths.resize(test.series.size());
    for (const sigrep::Series& series : test.series) {
      truth.push_back({process.expectation(series, test.times, true),
                       process.expectation(series, test.times, false)});
    }
  }

  /// A model's forecasts of the test paths.
  template <class Model>
  std::vector<Slots> forecast(const Model& model) const {
    const std::vector<std::vector<double>> times(test.series.size(), test.times);
    auto before = sigrep::predict(model, test.series, times, {.before = true});
    auto after = sigrep::predict(model, test.series, times);
    std::vector<Slots> slots;
    slots.reserve(times.size());
    for (std::size_t path = 0; path < times.size(); ++path) {
      slots.push_back({std::move(before[path].mean), std::move(after[path].mean)});
    }
    return slots;
  }

  /// The forecasts `gain(tau, t)` times each channel's last reading, which was made at tau.
  template <class Gain>
  std::vector<Slots> from_last_reading(Gain&& gain) const {
    std::vector<Slots> slots = truth;
    for (std::size_t path = 0; path < slots.size(); ++path) {
      const sigrep::Series& series = test.series[path];
      sigrep::LastReadings last(series.channels());
      sigrep::Index row = 0;
      for (sigrep::Index slot = 0; const double time : test.times) {
        const auto gains = last.time.unaryExpr([&](double tau) { return gain(tau, time); });
        slots[path].before.row(slot) = last.value.cwiseProduct(gains);
        if (row < series.rows_until(time)) last.update(time, series.readings(row++));
        slots[path].after.row(slot++) = last.value.cwiseProduct(gains);
      }
    }
    return slots;
  }

  /// The mean squared distance from the truth over channels, paths and slots: time 0, and before
  /// and after each later time.
  double metric(const std::vector<Slots>& slots) const {
    const sigrep::Index steps = std::ssize(test.times) - 1;
    double sum = 0;
    for (std::size_t path = 0; path < slots.size(); ++path) {
      sum += (slots[path].before - truth[path].before).bottomRows(steps).squaredNorm() +
             (slots[path].after - truth[path].after).squaredNorm();
    }
    return sum / static_cast<double>(std::ssize(slots) * (2 * steps + 1) * truth[0].after.cols());
  }

  /// The metric of repeating the last observation.
  double last_observation_metric() const {
    return metric(from_last_reading([](double /*tau*/, double /*time*/) { return 1.0; }));
  }

  /// One channel of one test path with its observations, its truth and its forecast.
  Plot plot(const std::vector<Slots>& slots, std::size_t path, sigrep::Index channel,
            const std::string& title) const {
    Values times, exact, model, seen_times, seen;
    for (sigrep::Index slot = 0; const double time : test.times) {
      for (const auto side : {&Slots::before, &Slots::after}) {
        if (slot == 0 && side == &Slots::before) continue;
        times.push_back(time);
        exact.push_back((truth[path].*side)(slot, channel));
        model.push_back((slots[path].*side)(slot, channel));
      }
      ++slot;
    }
    const sigrep::Series& series = test.series[path];
    for (sigrep::Index row = 0; row < series.size(); ++row) {
      for (const sigrep::Reading& reading : series.readings(row)) {
        if (reading.channel != channel) continue;
        seen_times.push_back(series.time(row));
        seen.push_back(reading.value);
      }
    }
    Plot panel({.title = title, .x_label = "t"});
    panel.line(times, model, {.label = "forecast"});
    panel.line(times, exact, {.label = "exact expectation", .color = ink, .dashed = true});
    return panel.points(seen_times, seen, {.label = "observed"});
  }
};

}  // namespace example
