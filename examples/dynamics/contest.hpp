#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <limits>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/readout.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "dynamics/tasks.hpp"

namespace dynamics {

using sigrep::Index;

/// One problem. `simulate` returns a training set and a test set of these sizes.
template <int Dim>
struct Task {
  Index train_paths = 0, test_paths = 0;
  std::function<std::pair<Data<Dim>, Data<Dim>>(Index train, Index test, std::uint64_t seed)>
      simulate{};
  std::vector<int> groups{};  ///< Channels that share a scale.
};

/// What one method did on one task.
struct Outcome {
  std::string family, size, settings{};
  std::vector<double> errors{};  ///< One for each seed.
  double microseconds =
      std::numeric_limits<double>::max();  ///< Processor time to predict one path.
};

/// A fitted readout of any encoder.
template <int Dim>
struct Model {
  std::function<sigrep::RowMatrix<double>(const sigrep::RaggedBatch<double, Dim>&, int threads)>
      predict;
  sigrep::Vector<double> scales;
  double validation_error;
};

/// One encoder. `fit` ignores those of the reservoir's options that its encoder lacks.
template <int Dim>
struct Method {
  std::string family, size;
  Index features;
  bool is_reservoir;
  Model<Dim> (*fit)(const Data<Dim>&, const sigrep::ReservoirOptions&,
                    const sigrep::ReadoutOptions&);
};

template <class Encoder>
Method<Encoder::dim> method(const std::string& family, const std::string& size) {
  constexpr int dim = Encoder::dim;
  constexpr bool is_reservoir = std::is_constructible_v<Encoder, sigrep::ReservoirOptions>;
  const auto fit = [](const Data<dim>& data, const sigrep::ReservoirOptions& draw,
                      const sigrep::ReadoutOptions& options) {
    const auto encoder = [&] {
      if constexpr (is_reservoir) {
        return Encoder(draw);
      } else if constexpr (std::is_constructible_v<Encoder, sigrep::ProjectionOptions>) {
        return Encoder({.seed = draw.seed});
      } else {
        return Encoder();
      }
    }();
    const auto readout = sigrep::fit_readout(encoder, data.paths, data.targets, options);
    return Model<dim>{
        [readout](const auto& paths, int threads) { return readout.predict(paths, {threads}); },
        readout.scales, readout.ridge.validation_error};
  };
  return {family, size, Encoder::feature_count, is_reservoir, fit};
}

/// A readout of thousands of features at every point would take minutes to fit, so it sees only
/// every `stride`-th point. The stride shares no factor with the length, so all times are seen.
inline sigrep::TargetMask thinned(const sigrep::RowMatrix<double>& targets, Index features,
                                  Index stride) {
  if (features < 2000 || targets.rows() < 3000) return {};
  return sigrep::TargetMask::NullaryExpr(
      targets.rows(), targets.cols(), [=](Index row, Index /*col*/) { return row % stride == 0; });
}

/// Every method gets the same search for its scales, on the training data of a seed that is not
/// scored. A reservoir also picks its solver there. Each scored seed then has new training paths,
/// new test paths and new matrices, and picks only its penalty.
template <int Dim>
std::vector<Outcome> contest(const Task<Dim>& task, const std::vector<Method<Dim>>& methods,
                             std::uint64_t first_seed, int seeds) {
  using namespace sigrep;
  const std::uint64_t tuning_seed = ~first_seed;
  const Data<Dim> tuning =
      task.simulate(std::min<Index>(task.train_paths, 2000), 0, tuning_seed).first;
  std::vector<Outcome> outcomes;
  std::vector<std::pair<ReservoirOptions, Vector<double>>> settings;
  for (const Method<Dim>& method : methods) {
    ReadoutOptions options{.search = ScaleSearch{.groups = task.groups},
                           .observed = thinned(tuning.targets, method.features, 10)};
    ReservoirOptions draw{.seed = tuning_seed};
    const Model<Dim> best = method.fit(tuning, draw, options);
    std::string text;
    if (method.is_reservoir) {
      const ReservoirOptions euler{.seed = tuning_seed, .solver = {CdeMethod::euler}};
      options.scales = best.scales;
      options.search.rounds = 0;
      if (method.fit(tuning, euler, options).validation_error < best.validation_error) draw = euler;
      text = draw.solver.method == CdeMethod::euler ? ", Euler" : ", Heun";
    }
    settings.emplace_back(draw, best.scales);
    outcomes.push_back(
        {method.family, method.size,
         concat("scales ", best.scales.head(2).transpose().format({2, Eigen::DontAlignCols}),
                text)});
  }

  for (std::uint64_t seed = first_seed; seed != first_seed + static_cast<std::uint64_t>(seeds);
       ++seed) {
    const auto [train, test] = task.simulate(task.train_paths, task.test_paths, seed);
    RaggedBatch<double, Dim> timed;
    while (timed.size() < 192) timed.push_back(test.paths[timed.size()]);
    for (std::size_t i = 0; i < methods.size(); ++i) {
      auto& [draw, scales] = settings[i];
      draw.seed = seed;
      const Model<Dim> model =
          methods[i].fit(train, draw,
                         {.scales = scales,
                          .search = ScaleSearch{.rounds = 0},
                          .observed = thinned(train.targets, methods[i].features, 6)});
      outcomes[i].errors.push_back(
          error_of(model.predict(test.paths, 0), test.targets, task.test_paths));
      const std::clock_t start = std::clock();
      model.predict(timed, 1);
      const double took = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      outcomes[i].microseconds = std::min(outcomes[i].microseconds, took / 192);
    }
  }
  return outcomes;
}

}  // namespace dynamics
