#pragma once

#include <sigrep/njode/evaluate.hpp>
#include <sigrep/njode/gradient.hpp>
#include <sigrep/njode/model.hpp>
#include <sigrep/njode/trainer.hpp>
#include <sigrep/process.hpp>
#include <vector>

#include "support/fields.hpp"

namespace sigrep::test {

/// Small enough for finite differences, and with widths that fill no register.
inline constexpr NjodeShape tiny{.dim = 2, .latent = 3, .hidden = 5};

/// Big enough to learn something.
inline constexpr NjodeShape small{.dim = 2, .latent = 8, .hidden = 16};

/// Two-channel series of unequal lengths at times off any grid, with masks. The second starts
/// incomplete, the third starts late, and the fourth has a single row.
inline std::vector<Series> ragged_series(Index count, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<Series> data;
  for (Index number = 0; number < count; ++number) {
    Series& series = data.emplace_back(2);
    Eigen::Vector2d value(random.normal(), 3 + random.normal());
    double time = random.uniform();
    series.push_back(time, value, std::array{number != 2, number != 1 && number != 2});
    for (Index row = 0; number != 3 && row < 2 + number % 4; ++row) {
      time += 0.02 + random.uniform() * random.uniform();
      value += Eigen::Vector2d(random.normal(), 0.3 * random.normal());
      const Index missing = random.below(4);
      series.push_back(time, value, std::array{missing != 0, missing != 1});
    }
  }
  return data;
}

/// One channel with x <- memory x + noise at the times 0, 1, ...; memory 1 is a random walk.
inline Series autoregression(Index rows, double memory, std::uint64_t seed, double shift = 0) {
  Random random(seed);
  Series series(1);
  double x = 0;
  for (Index row = 0; row < rows; ++row) {
    x = memory * x + random.normal();
    series.push_back(static_cast<double>(row), std::array{Reading{0, shift + x}});
  }
  return series;
}

/// Calibrates a model and moves its weights at random, so that every part of it matters.
template <class Model>
Model scrambled(Model model, SeriesSpan data, const FitOptions& options = {}) {
  calibrate(model, data, options);
  Random random(5);
  for (auto& weight : model.parameters()) {
    weight += static_cast<typename Model::Scalar>(0.15 * random.normal());
  }
  return model;
}

}  // namespace sigrep::test
