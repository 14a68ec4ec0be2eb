#pragma once

#include <cmath>
#include <sigrep/core/random.hpp>
#include <sigrep/data/batch.hpp>
#include <sigrep/process/markov.hpp>

namespace sigrep::bench {

/// Gaussian random walks of equal length, each of unit variance at its end.
template <Real T, int Dim>
class Walks {
 public:
  Walks(Index paths, Index points, Index channels = Dim)
      : data_(paths * points, channels), paths_(paths), points_(points) {
    Random(1).fill_normal(data_, 1 / std::sqrt(static_cast<double>(points)));
    for (Index row = 0; row < data_.rows(); ++row) {
      if (row % points != 0) data_.row(row) += data_.row(row - 1);
    }
  }

  BatchView<T, Dim> batch() const { return {data_.data(), paths_, points_, data_.cols()}; }

 private:
  Path<T, Dim> data_;
  Index paths_;
  Index points_;
};

/// Independent Brownian motions.
inline MarkovProcess walk_process(Index channels) {
  return {MarkovProcess::State::Zero(channels),
          [](auto& x, double time, Random& random) {
            for (double& value : x) value += std::sqrt(time) * random.normal();
          },
          [](auto& /*x*/, double /*time*/) {}};
}

}  // namespace sigrep::bench
