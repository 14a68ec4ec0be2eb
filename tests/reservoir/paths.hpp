#pragma once

#include <cstdint>
#include <sigrep/core/random.hpp>
#include <sigrep/data/batch.hpp>

namespace sigrep::test {

/// A random walk from the origin, with normal steps of the given deviation.
template <int Dim>
Path<double, Dim> walk(Index points, double deviation, std::uint64_t seed) {
  Path<double, Dim> path = Path<double, Dim>::Zero(points, Dim);
  Random(seed).fill_normal(path.bottomRows(points - 1), deviation);
  for (Index point = 1; point < points; ++point) path.row(point) += path.row(point - 1);
  return path;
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
