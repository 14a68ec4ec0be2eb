// The talk's Figure 2: Brownian motion and its square, and uncertainty from them in two ways.

#include <iostream>
#include <string>
#include <vector>

#include "support/experiment.hpp"
#include "support/trial.hpp"

namespace {

using namespace example;
using sigrep::Index;

// As in the talk, Figure 2 uses the plain NJ-ODE, which has no memory of older observations.
using PlainModel = sigrep::PdNjOde<float,
                                   sigrep::NjodeShape{.dim = 2,
                                                      .latent = 16,
                                                      .hidden = 32,
                                                      .recurrent = false,
                                                      .inputs = sigrep::NjodeInputs::last_value},
                                   sigrep::NoEncoder>;

/// Var[W] = E[W^2] - E[W]^2 at each time, the talk's equation (5). It can come out negative.
Eigen::ArrayXd variance_from_moments(const sigrep::Forecasts& forecasts) {
  return forecasts.mean.col(1).array() - forecasts.mean.col(0).array().square();
}

Eigen::ArrayXd variance_from_output(const sigrep::Forecasts& forecasts) {
  return forecasts.deviation.col(0).array().square();
}

/// Adds a row on how well one estimate of the variance describes W between its observations.
void judge_band(Experiment& experiment, Table& table, const Trial& trial,
                const std::vector<sigrep::Forecasts>& forecasts, const std::string& name,
                const std::string& key, Eigen::ArrayXd (*variance_of)(const sigrep::Forecasts&)) {
  double slots = 0;
  double covered = 0;
  double negative = 0;
  for (std::size_t path = 0; path < forecasts.size(); ++path) {
    const sigrep::Series& series = trial.test.series[path];
    const Eigen::ArrayXd variance = variance_of(forecasts[path]);
    const Eigen::ArrayXd error = trial.test.paths[path].col(0) - forecasts[path].mean.col(0);
    for (Index slot = 0; const double time : trial.test.times) {
      if (series.time(series.rows_until(time) - 1) < time) {
        ++slots;
        covered += error[slot] * error[slot] <= variance[slot] ? 1 : 0;
        negative += variance[slot] < 0 ? 1 : 0;
      }
      ++slot;
    }
  }
  table.add({name, fixed(100 * covered / slots, 1) + "%", fixed(100 * negative / slots, 2) + "%"});
  experiment.record(key, covered / slots);
}

void figure_two(Experiment& experiment, const sigrep::Sampling& sampling, Index epochs) {
  const Trial trial(sigrep::brownian_motion_with_square(), sampling);
  PlainModel model({.seed = sampling.seed});
  // Nearly all of W^2's move is noise, which calls for strong decay.
  sigrep::fit(model, trial.train, {.epochs = epochs, .weight_decay = 2, .seed = sampling.seed},
              sigrep::Progress(std::cerr));
  const std::vector<Slots> slots = trial.forecast(model);
  Table metrics({"Predictor of (W, W^2)", "Metric"});
  metrics.add({"Last observation", scientific(trial.last_observation_metric())});
  metrics.add({"NJ-ODE", scientific(trial.metric(slots))});
  experiment.record("metric", trial.metric(slots));
  experiment.record("last_observation", trial.last_observation_metric());

  const std::vector<double>& times = trial.test.times;
  const auto forecasts = sigrep::predict(model, trial.test.series, {slots.size(), times});
  Table bands({"Variance of W", "Within one sigma", "Negative"});
  judge_band(experiment, bands, trial, forecasts, "E[W^2] - E[W]^2", "coverage",
             variance_from_moments);
  judge_band(experiment, bands, trial, forecasts, "Variance output", "coverage_of_output",
             variance_from_output);
  std::cout << metrics << '\n' << bands;

  const auto band = [&](const std::string& title, const Eigen::ArrayXd& variance) {
    const Eigen::ArrayXd mean = forecasts[0].mean.col(0);
    const Eigen::ArrayXd sigma = variance.max(0).sqrt();
    return Plot({.title = title, .x_label = "t"})
        .band(times, mean - sigma, mean + sigma, {.label = "one sigma", .color = 0})
        .line(times, mean, {.label = "forecast", .color = 0})
        .line(times, trial.test.paths[0].col(0), {.label = "true path", .color = ink});
  };
  experiment.save("bm_variance.svg",
                  {trial.plot(slots, 0, 0, "W"),
                   band("Band from E[W^2] - E[W]^2", variance_from_moments(forecasts[0])),
                   trial.plot(slots, 0, 1, "W^2"),
                   band("Band from the variance output", variance_from_output(forecasts[0]))});
}

/// The default model on each of the library's simulators.
void other_processes(Experiment& experiment, const sigrep::Sampling& sampling, Index epochs) {
  Table table({"Process", "Last observation", "Forecaster"});
  const auto add = [&](const std::string& name, const std::string& key, const auto& process,
                       double masked = 0) {
    std::cerr << "Training: " << name << '\n';
    sigrep::Sampling observed = sampling;
    observed.masked = masked;
    const Trial trial(process, observed);
    const sigrep::Loss loss = process.noise() > 0 ? sigrep::Loss::noisy : sigrep::Loss::squared;
    sigrep::Forecaster<2> model({.seed = sampling.seed});
    sigrep::fit(model, trial.train, {.epochs = epochs, .loss = loss, .seed = sampling.seed});
    const double metric = trial.metric(trial.forecast(model));
    table.add({name, scientific(trial.last_observation_metric()), scientific(metric)});
    experiment.record("processes/" + key, metric);
  };
  add("Brownian motion", "bm", sigrep::brownian_motion());
  add("BM and its square", "bm_square", sigrep::brownian_motion_with_square());
  add("Two BMs, correlation 0.9, masked", "correlated", sigrep::correlated_brownian_motion(0.9),
      0.5);
  add("BM with noise 0.5", "noisy", sigrep::noisy_brownian_motion(0.5));
  add("Black-Scholes", "black_scholes", sigrep::black_scholes(2, 0.3));
  add("Ornstein-Uhlenbeck", "ornstein_uhlenbeck", sigrep::ornstein_uhlenbeck(2, 4, 0.3, 1));
  add("Poisson, rate 10", "poisson", sigrep::poisson_process(10));
  std::cout << '\n' << table;
}

}  // namespace

int main(int argc, char** argv) {
  Index paths = 20'000;
  Index epochs = 0;
  bool figure_only = false;
  Experiment experiment("bm_variance",
                        "Learns Brownian motion and its square with one-sigma bands, "
                        "and then each of the other simulators.");
  experiment.option("--paths", &paths, "The number of paths, of which a fifth is for testing");
  experiment.option("--epochs", &epochs, "Passes over the training paths; 0 chooses");
  experiment.option("--figure-only", &figure_only, "Leave out the other simulators");
  return experiment.run(argc, argv, [&] {
    const sigrep::Sampling sampling{.paths = paths, .seed = experiment.seed()};
    figure_two(experiment, sampling, epochs);
    if (!figure_only) other_processes(experiment, sampling, epochs);
  });
}
