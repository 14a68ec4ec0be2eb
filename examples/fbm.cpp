// The talk's Table 1: forecasts of irregularly observed fractional Brownian motion.

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "support/experiment.hpp"
#include "support/trial.hpp"

namespace {

using namespace example;
using sigrep::NjodeInputs;
using sigrep::NjodeShape;
using sigrep::NoEncoder;
using sigrep::PdNjOde;

// Table 1 switches the signature and the recurrence. Running means would
// be a third kind of memory, so its variants go without them.
constexpr NjodeShape forgetful{.recurrent = false, .inputs = NjodeInputs::last_value};
constexpr NjodeShape recurrent{.inputs = NjodeInputs::last_value};
constexpr NjodeShape as_written{.inputs = NjodeInputs::equation, .variance = false};

/// Trains models on one set of paths, and tabulates them.
class Study {
 public:
  Study(Experiment& experiment, const Trial& trial, sigrep::Index epochs)
      : experiment_(experiment), trial_(trial), epochs_(epochs) {}

  void add_baseline(const std::string& name, const std::string& key, double metric) {
    table_.add({name, scientific(metric)});
    experiment_.record(key, metric);
  }

  template <class Model>
  Model add(const std::string& name, const std::string& key, const std::string& published,
            sigrep::FitOptions options = {}) {
    std::cerr << "Training: " << name << '\n';
    Model model({.seed = experiment_.seed()});
    const auto start = std::chrono::steady_clock::now();
    options.epochs = epochs_;
    options.seed = experiment_.seed();
    sigrep::fit(model, trial_.train, options, sigrep::Progress(std::cerr));
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const double metric = trial_.metric(trial_.forecast(model));
    table_.add({name, scientific(metric), published, std::to_string(model.parameter_count()),
                fixed(seconds, 1)});
    experiment_.record(key, metric);
    experiment_.record(key + "_seconds", seconds);
    return model;
  }

  const Table& table() const { return table_; }

 private:
  Experiment& experiment_;
  const Trial& trial_;
  sigrep::Index epochs_;
  Table table_{{"Predictor", "Metric", "Published", "Parameters", "Seconds"}};
};

}  // namespace

int main(int argc, char** argv) {
  constexpr double published_hurst = 0.05;
  double hurst = published_hurst;
  sigrep::Index paths = 20'000;
  sigrep::Index epochs = 0;
  bool whole_table = false;
  Experiment experiment("fbm",
                        "Trains a PD-NJ-ODE on fractional Brownian motion, and compares it "
                        "with the exact conditional expectation.");
  experiment.option("--hurst", &hurst, "The Hurst index, between 0 and 1");
  experiment.option("--paths", &paths, "The number of paths, of which a fifth is for testing");
  experiment.option("--epochs", &epochs, "Passes over the training paths; 0 chooses");
  experiment.option("--table", &whole_table, "Also train each variant of the talk's Table 1");
  return experiment.run(argc, argv, [&] {
    const sigrep::GaussianProcess process = sigrep::fractional_brownian_motion(hurst);
    const Trial trial(process, {.paths = paths, .seed = experiment.seed()});
    const auto markov_gain = [&](double tau, double time) {
      return tau > 0 ? process.covariance(tau, 0, time, 0) / process.covariance(tau, 0, tau, 0) : 0;
    };
    const auto published = [&](const char* figure) {
      return hurst == published_hurst ? figure : "";
    };

    Study study(experiment, trial, epochs);
    study.add_baseline("Last observation", "last_observation", trial.last_observation_metric());
    study.add_baseline("Best Markov predictor", "best_markov",
                       trial.metric(trial.from_last_reading(markov_gain)));
    if (whole_table) {
      study.add<PdNjOde<float, forgetful, NoEncoder>>("NJ-ODE", "plain", published("8.1e-02"));
      study.add<PdNjOde<float, forgetful>>("NJ-ODE with signature", "signature",
                                           published("1.0e-02"));
      study.add<PdNjOde<float, recurrent, NoEncoder>>("NJ-ODE with recurrence", "recurrence",
                                                      published("1.1e-02"));
      study.add<PdNjOde<float, recurrent>>("PD-NJ-ODE with both", "both", published("5.0e-03"));
      study.add<PdNjOde<float, as_written>>("The talk's own: equation (1), loss (2)", "equation",
                                            "",
                                            {.loss = sigrep::Loss::talk, .withhold = {.cut = 0}});
    }
    const auto model =
        study.add<sigrep::Forecaster<1>>("Forecaster, the default", "metric", published("5.0e-03"));
    study.add_baseline("Its baseline alone", "baseline",
                       trial.metric(trial.forecast(model.baseline_alone())));
    const std::vector<Slots> slots = trial.forecast(model);
    std::cout << study.table();

    std::vector<Plot> panels;
    for (std::size_t path = 0; path < 2; ++path) {
      const std::string title = sigrep::concat("fBM with H = ", hurst, ", test path ", path + 1);
      panels.push_back(trial.plot(slots, path, 0, title));
    }
    experiment.save("fbm.svg", panels);
  });
}
