#pragma once

#include <vector>

#include "support/paths.hpp"

namespace sigrep::test {

/// Random walks of a run-time dimension.
inline std::vector<Path<double>> dynamic_walks(Index dim, const std::vector<Index>& lengths) {
  std::vector<Path<double>> paths;
  for (const Index points : lengths) {
    Path<double> path =
        normal(points, dim, paths.size()) / std::sqrt(static_cast<double>(points + 1));
    for (Index point = 1; point < points; ++point) path.row(point) += path.row(point - 1);
    paths.push_back(path);
  }
  return paths;
}

/// Checks `backward(cotangents)` against central differences of `forward(paths)`. Each path moves
/// alone along a random direction, which tests all entries of its gradient.
template <class Forward, class Backward>
void check_backward(const std::vector<Path<double>>& paths, const Forward& forward,
                    const Backward& backward) {
  constexpr double step = 1e-6;
  const RowMatrix<double> values = forward(paths);
  const RowMatrix<double> cotangents = normal(values.rows(), values.cols(), 99);
  const RowMatrix<double> gradients = backward(cotangents);
  const Vector<Index> offsets = point_offsets(paths);
  REQUIRE(gradients.rows() == offsets[offsets.size() - 1]);
  for (std::size_t path = 0; path < paths.size(); ++path) {
    CAPTURE(path);
    const RowMatrix<double> direction = normal(paths[path].rows(), paths[path].cols(), 50 + path);
    auto above = paths;
    auto below = paths;
    above[path] += step * direction;
    below[path] -= step * direction;
    const RowMatrix<double> change = forward(above) - forward(below);
    const double expected = flat(change).dot(flat(cotangents)) / (2 * step);
    const RowMatrix<double> own =
        gradients.middleRows(offsets[static_cast<Index>(path)], direction.rows());
    CHECK(std::abs(flat(own).dot(flat(direction)) - expected) <= 1e-6 * (own.norm() + 0.1));
  }
}

}  // namespace sigrep::test
