#pragma once

#include <algorithm>
#include <cstdint>
#include <sigrep/core/random.hpp>
#include <vector>

namespace order_book {

struct Interval {
  double low, high;
};

/// A 95% interval for the mean of a dependent sequence, by the circular block bootstrap.
/// Values `block` or more apart should be nearly independent.
inline Interval bootstrap_mean(const Eigen::ArrayXd& values, sigrep::Index block,
                               std::uint64_t seed) {
  constexpr int rounds = 2000;
  const sigrep::Index count = values.size();
  sigrep::Random random(seed);
  std::vector<double> means(rounds);
  for (double& mean : means) {
    for (sigrep::Index i = 0, at = 0; i < count; ++i, ++at) {
      if (i % block == 0) at = random.below(count);
      mean += values[at % count] / static_cast<double>(count);
    }
  }
  std::ranges::sort(means);
  return {means[rounds / 40], means[rounds - 1 - rounds / 40]};
}

}  // namespace order_book
