// The talk's two theorems on fractional Brownian motion: the distance from the conditional
// expectation falls as the networks grow, and as the training paths do.

#include <iostream>
#include <string>

#include "support/experiment.hpp"
#include "support/trial.hpp"

namespace {

using namespace example;
using sigrep::Index;

/// As in the theorems, the signature's depth grows with the networks. There are no running means.
template <int Hidden, int Depth>
using SizedModel = sigrep::PdNjOde<float,
                                   sigrep::NjodeShape{.latent = Hidden / 2,
                                                      .hidden = Hidden,
                                                      .inputs = sigrep::NjodeInputs::last_value},
                                   sigrep::SignatureStream<float, 2, Depth>>;

/// The metric against one quantity.
struct Curve {
  std::string quantity;
  Values sizes{};
  Values metrics{};

  void add(Index size, double metric) {
    std::cerr << quantity << ' ' << size << ": " << scientific(metric) << '\n';
    sizes.push_back(static_cast<double>(size));
    metrics.push_back(metric);
  }

  Plot report(Experiment& experiment, const std::string& key, const std::string& title) const {
    Table table({quantity, "Metric"});
    for (std::size_t at = 0; at < sizes.size(); ++at) {
      table.add({fixed(sizes[at], 0), scientific(metrics[at])});
    }
    std::cout << table << '\n';
    experiment.record(key + "/sizes", sizes);
    experiment.record(key + "/metrics", metrics);
    return Plot({title, quantity, "Metric", true, true}).line(sizes, metrics, {.markers = true});
  }
};

}  // namespace

int main(int argc, char** argv) {
  Index paths = 32'000;
  Index epochs = 20;
  Experiment experiment("convergence",
                        "Plots the error on fractional Brownian motion against the "
                        "size of the networks and the number of training paths.");
  experiment.option("--paths", &paths, "The most training paths");
  experiment.option("--epochs", &epochs, "Passes over that many; fewer paths get more");
  return experiment.run(argc, argv, [&] {
    sigrep::require(paths >= 1000, "--paths: expected 1000 or more, got ", paths);
    const std::uint64_t seed = experiment.seed();
    const Index test_paths = paths / 8;
    const Trial trial(sigrep::fractional_brownian_motion(0.05),
                      {.paths = paths + test_paths, .seed = seed}, test_paths);
    const auto metric_of = [&](auto& model, Index count, Index passes) {
      const sigrep::SeriesSpan train(trial.train.begin(), trial.train.begin() + count);
      sigrep::fit(model, train, {.epochs = passes, .fallback = false, .seed = seed});
      return trial.metric(trial.forecast(model));
    };

    Curve by_size{"Parameters"};
    const auto add_size = [&](auto model) {
      by_size.add(model.parameter_count(), metric_of(model, paths, epochs));
    };
    add_size(SizedModel<2, 1>({.seed = seed}));
    add_size(SizedModel<4, 1>({.seed = seed}));
    add_size(SizedModel<8, 2>({.seed = seed}));
    add_size(SizedModel<16, 2>({.seed = seed}));
    add_size(SizedModel<32, 3>({.seed = seed}));
    add_size(SizedModel<64, 3>({.seed = seed}));

    Curve by_paths{"Training paths"};
    for (const Index halvings : {3, 2, 1, 0}) {
      const Index count = paths >> (2 * halvings);
      SizedModel<32, 3> model({.seed = seed});
      by_paths.add(count, metric_of(model, count, epochs << halvings));
    }
    experiment.save("convergence.svg", {by_size.report(experiment, "by_size", "Larger networks"),
                                        by_paths.report(experiment, "by_paths", "More paths")});
  });
}
