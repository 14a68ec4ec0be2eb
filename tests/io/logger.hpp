#pragma once

#include <array>
#include <sigrep/core/random.hpp>
#include <sigrep/data/series.hpp>

// The files data/version*_{feed,equation}* were fitted on this series, so it must not change.

namespace sigrep::test {

/// A long series of whole numbers, which every machine computes exactly. Channel 0 alternates about
/// a level, has a spike at row 650 and triples its noise at row 700. Channel 1 is a random walk.
inline Series logger(Index rows) {
  Random random(7);
  Series series(2);
  Index walk = 0;
  Index time = 0;
  for (Index row = 0; row < rows; ++row) {
    time += 1 + Index{random.below(5) == 0};
    walk += random.below(7) - 3;
    const Index noise = random.below(5) * (row < 700 ? 1 : 3);
    const Index level = row == 650 ? 5000 : 100 + 8 * (row % 2) + noise;
    series.push_back(static_cast<double>(time), Eigen::Vector2<Index>(level, walk),
                     std::array{true, random.below(4) > 0});
  }
  return series;
}

}  // namespace sigrep::test
