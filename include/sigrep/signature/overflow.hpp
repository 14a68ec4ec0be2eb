#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <sigrep/signature/direct.hpp>
#include <string_view>

// When a signature can overflow, and the messages that say where it did.

namespace sigrep::detail {

/// The length below which no path's signature can overflow `T`: level k is at most length^k / k!,
/// and Horner's partial sums at most length^k.
template <Real T>
constexpr double safe_length(int depth) {
  double length = 1;
  for (int bit = 0; bit < (std::numeric_limits<T>::max_exponent - 2) / depth; ++bit) length *= 2;
  return length;
}

inline constexpr const char* overflow_advice =
    "the signature overflows; scale the path down or lower the depth";

/// Reports that a signature overflows on the step to point `position`.
[[noreturn]] inline void fail_overflow(std::string_view prefix, Index position, const double* step,
                                       int dim) {
  const auto smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
  const double* const largest = std::max_element(step, step + dim, smaller);
  fail<Divergence>(prefix, "point ", position, ", channel ", largest - step, ": after a step of ",
                   *largest, " ", overflow_advice);
}

/// Throws the reason why a result for this path is not finite: a bad point, or an overflow
/// in the signature from point `first` on.
template <Real T, class S, Real Source>
[[noreturn, gnu::cold]] void explain_failure(S shape, const Paths<Source>& paths, Index path,
                                             Index first = 0) {
  paths.require_finite(path);
  const int dim = shape.dim;
  const Scratch<T> s = make_scratch<T>(shape.size);
  const Scratch<double> step = make_scratch<double>(dim);
  set_identity(shape.size, s.get());
  Stepper<T, S> stepper(shape);
  for (Index point = first + 1; point < paths[path].count; ++point) {
    const Source* const from = paths[path].data + (point - 1) * dim;
    stepper.append(s.get(), s.get(), from);
    if (all_finite(s.get(), shape.size)) continue;
    for (int i = 0; i < dim; ++i) step[i] = double{from[dim + i]} - double{from[i]};
    fail_overflow(paths.name(path) + ", ", point, step.get(), dim);
  }
  fail<Divergence>(paths.name(path), ": ", overflow_advice);
}

}  // namespace sigrep::detail
