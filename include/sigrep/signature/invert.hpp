#pragma once

#include <cmath>
#include <limits>
#include <sigrep/algebra/tensor.hpp>
#include <sigrep/data/path.hpp>

namespace sigrep {
namespace detail {

/// Whether a level is lost in the rounding errors that the others imply. Level k of a path of
/// length L is at most L^k / k!, so each level gives a lower bound on L.
template <Real T, int Dim, int Depth>
bool level_vanishes(const Tensor<T, Dim, Depth>& sig, int level) {
  double length = 0;
  double own = 0;
  double log_factorial = 0;
  for (int k = 1; k <= sig.shape().depth; ++k) {
    log_factorial += std::log(k);
    const double size = sig.level(k).cwiseAbs().maxCoeff();
    const double bound = size > 0 ? std::exp((std::log(size) + log_factorial) / k) : 0;
    length = std::max(length, bound);
    if (k == level) own = bound;
  }
  return own <= length * std::pow(100.0 * std::numeric_limits<T>::epsilon(), 1.0 / level);
}

}  // namespace detail

/// A path from its signature, by insertion. At depth n it has n steps from the origin, and
///
///     step_p[a] = the sum over |u| = p - 1 and |v| = n - p of S(u v) S(u a v), over |S_(n - 1)|^2.
///
/// A line is exact, and other paths come closer as the depth grows. It throws InvalidInput if level
/// n - 1 vanishes, as for a closed path at depth 2; add time as a channel then.
template <Real T, int Dim, int Depth>
Path<T, Dim> invert_signature(const Tensor<T, Dim, Depth>& sig) {
  const auto [dim, depth] = sig.shape();
  detail::require_finite_coefficients(sig.data(), sig.coeffs().size(), "signature");
  require(sig.data()[0] == T(1), "invert_signature: level 0 of a signature is 1");
  require(depth == 1 || !detail::level_vanishes(sig, depth - 1), "invert_signature: level ",
          depth - 1, " vanishes; add time as a channel, or take another depth");
  Vector<double> weights = sig.level(depth - 1).template cast<double>();
  const double norm = weights.stableNorm();
  weights = weights / norm / norm;

  Path<T, Dim> path = Path<T, Dim>::Zero(depth + 1, dim);
  Vector<double> position = Vector<double>::Zero(dim);
  for (int step = 1; step <= depth; ++step) {
    const Index suffixes = level_size(dim, depth - step);
    const T* top = sig.level(depth).data();
    for (Index prefix = 0; prefix < weights.size(); prefix += suffixes) {
      for (int letter = 0; letter < dim; ++letter) {
        for (Index v = 0; v < suffixes; ++v) position[letter] += weights[prefix + v] * *top++;
      }
    }
    for (int letter = 0; letter < dim; ++letter)
      path(step, letter) = static_cast<T>(position[letter]);
  }
  detail::require_no_overflow(path.data(), path.size(), "invert_signature");
  return path;
}

}  // namespace sigrep
