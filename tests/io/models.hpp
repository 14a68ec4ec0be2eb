#pragma once

#include <sigrep/njode.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>

#include "support/test.hpp"

// The files data/version1_* hold these models, so they must not change.

namespace sigrep::test {

using Reservoir = RandomizedSignature<float, 3, 8>;
using Model = PdNjOde<float, NjodeShape{.dim = 2, .latent = 8, .hidden = 8}, Reservoir>;

inline const FitOptions short_run{.epochs = 4, .batch = 8, .fallback = false, .seed = 3};

inline Model fresh_model() { return Model({.seed = 1, .dropout = 0.1}, Reservoir({.seed = 2})); }

/// Two noisy sine waves, with the second one missing at times.
inline Series waves(Index rows, std::uint64_t seed) {
  Random random(seed);
  Series series(2);
  for (Index row = 0; row < rows; ++row) {
    const double time = static_cast<double>(row) + random.uniform() / 2;
    const Eigen::Vector2d values(std::sin(time) + random.normal() / 10, std::cos(time));
    series.push_back(time, values, std::array{true, random.uniform() < 0.7});
  }
  return series;
}

}  // namespace sigrep::test
