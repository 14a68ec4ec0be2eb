#pragma once

#include <cmath>
#include <sigrep/kernel.hpp>
#include <vector>

#include "support/gradients.hpp"

namespace sigrep::test {

using PathList = std::vector<Path<double>>;

/// The kernel of two lines whose product is z: the sum of z^n / n!^2.
inline double of_lines(double z) {
  Wide sum = 1, term = 1;
  for (int n = 1; n < 400; ++n) sum += term *= static_cast<Wide>(z) / (n * n);
  return static_cast<double>(sum);
}

/// The inner product of two signatures from their definition.
inline double of_signatures(const Path<double>& x, const Path<double>& y, int depth) {
  return plain_signature_of(x, depth).dot(plain_signature_of(y, depth));
}

/// A path, and then the same backwards.
inline Path<double> there_and_back(const Path<double>& path) {
  Path<double> both(2 * path.rows() - 1, path.cols());
  both << path, path.topRows(path.rows() - 1).colwise().reverse();
  return both;
}

/// (1 + <a, b>)^2, as a user would write it.
struct Quadratic {
  double operator()(const Vector<double>& a, const Vector<double>& b) const {
    return std::pow(1 + a.dot(b), 2);
  }
  Vector<double> gradient(const Vector<double>& a, const Vector<double>& b) const {
    return 2 * (1 + a.dot(b)) * b;
  }
};

}  // namespace sigrep::test
