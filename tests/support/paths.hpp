#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <sigrep/algebra/shape.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/data/batch.hpp>
#include <vector>

#include "support/test.hpp"

namespace sigrep::test {

/// Standard normal entries, independent of a model that is drawn from the same seed.
inline RowMatrix<double> normal(Index rows, Index cols, std::uint64_t seed) {
  RowMatrix<double> matrix(rows, cols);
  Random(seed, 1).fill_normal(matrix);
  return matrix;
}

/// A Gaussian random walk whose end is about one unit from its start in each channel.
template <class T, int Dim>
Path<T, Dim> random_walk(Index points, std::uint64_t seed) {
  Random random(seed);
  Path<T, Dim> path(points, Dim);
  const double deviation = 1 / std::sqrt(static_cast<double>(points));
  for (Index channel = 0; channel < Dim; ++channel) {
    double position = 0;
    for (Index point = 0; point < points; ++point) {
      path(point, channel) = static_cast<T>(position += deviation * random.normal());
    }
  }
  return path;
}

/// Random walks with the given numbers of points.
template <class T, int Dim>
RaggedBatch<T, Dim> random_walks(const std::vector<Index>& lengths, std::uint64_t seed) {
  RaggedBatch<T, Dim> batch;
  for (const Index points : lengths) batch.push_back(random_walk<T, Dim>(points, ++seed));
  return batch;
}

/// Extended precision where the hardware has it. In software it would take minutes.
using Wide =
    std::conditional_t<std::numeric_limits<long double>::digits == 64, long double, double>;

/// A signature from its definition: the product of the steps' exponentials.
/// It shares no code with the library.
inline Vector<double> plain_signature_of(const RowMatrix<double>& path, int depth) {
  const auto dim = static_cast<std::size_t>(path.cols());
  if (dim == 1 && path.rows() > 2) {  // only the ends matter, and the sum would cancel
    return plain_signature_of(RowMatrix<double>{{path(0, 0)}, {path(path.rows() - 1, 0)}}, depth);
  }
  std::vector<std::vector<Wide>> levels{{1}};
  for (int k = 0; k < depth; ++k) levels.emplace_back(levels.back().size() * dim);
  auto step_exp = levels;
  for (Index point = 1; point < path.rows(); ++point) {
    for (std::size_t k = 1; k < levels.size(); ++k) {
      for (std::size_t word = 0; word < levels[k].size(); ++word) {
        const auto letter = static_cast<Index>(word % dim);
        const Wide step = static_cast<Wide>(path(point, letter)) - path(point - 1, letter);
        step_exp[k][word] = step_exp[k - 1][word / dim] * step / static_cast<Wide>(k);
      }
    }
    for (std::size_t k = levels.size() - 1; k > 0; --k) {
      for (std::size_t old = 0; old < k; ++old) {
        auto out = levels[k].begin();
        for (const Wide left : levels[old]) {
          for (const Wide right : step_exp[k - old]) *out++ += left * right;
        }
      }
    }
  }
  Vector<double> flat(level_start(static_cast<int>(dim), depth + 1));
  double* out = flat.data();
  for (const auto& level : levels) {
    for (const Wide value : level) *out++ = static_cast<double>(value);
  }
  return flat;
}

template <class Derived>
Vector<double> plain_signature(const Eigen::MatrixBase<Derived>& path, int depth) {
  return plain_signature_of(path.template cast<double>(), depth);
}

/// The largest relative error, in norm, over the levels of a signature.
template <class T>
double level_error(const T* actual, const Vector<double>& expected, int dim) {
  double worst = 0;
  for (Index start = 0, size = 1; start < expected.size(); start += size, size *= dim) {
    double error = 0;
    double norm = 0;
    for (Index i = start; i < start + size; ++i) {
      error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
      norm += expected[i] * expected[i];
    }
    if (!is_finite(error)) return 1;
    if (error > 0) worst = std::max(worst, std::sqrt(error / std::max(norm, 1e-290)));
  }
  return worst;
}

/// The documented bound on `level_error`.
template <class T>
inline constexpr double level_tolerance = std::same_as<T, float> ? 1e-5 : 1e-12;

/// The central differences of `loss()` in `count` values, which it perturbs and restores.
inline Vector<double> central_differences(double* values, Index count,
                                          const std::function<double()>& loss) {
  constexpr double step = 1e-5;
  Vector<double> gradient(count);
  for (Index i = 0; i < count; ++i) {
    const double kept = values[i];
    values[i] = kept + step;
    const double above = loss();
    values[i] = kept - step;
    gradient[i] = (above - loss()) / (2 * step);
    values[i] = kept;
  }
  return gradient;
}

/// A matrix's entries in storage order.
template <class Matrix>
Vector<double> flat(const Matrix& matrix) {
  Vector<double> values(matrix.size());
  std::copy_n(matrix.data(), matrix.size(), values.data());
  return values;
}

}  // namespace sigrep::test
