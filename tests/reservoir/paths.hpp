#pragma once

#include "support/paths.hpp"

namespace sigrep::test {

/// A random walk from the origin, with normal steps of the given deviation.
template <int Dim>
Path<double, Dim> walk(Index points, double deviation, std::uint64_t seed) {
  const auto unit = random_walk<double, Dim>(points, seed);
  return (unit.rowwise() - unit.row(0)) * deviation * std::sqrt(static_cast<double>(points));
}

/// Walks of 1 to `longest` points, in no order.
template <int Dim>
RaggedBatch<double, Dim> walks(Index count, Index longest, double deviation) {
  RaggedBatch<double, Dim> batch;
  for (Index i = 0; i < count; ++i) {
    batch.push_back(walk<Dim>(1 + i * 7 % longest, deviation, static_cast<std::uint64_t>(i)));
  }
  return batch;
}

}  // namespace sigrep::test
