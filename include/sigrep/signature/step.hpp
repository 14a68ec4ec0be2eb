#pragma once

#include <sigrep/algebra/kernels.hpp>

namespace sigrep::detail {

/// Appends a straight segment to one signature: s <- s (x) exp(step), by Horner's rule.
/// Levels go from the top down, because each reads the old values of those below it.
/// `partials` holds level_start(Dim, Depth) values.
template <int Dim, int Depth, class T>
void append_step(T* s, const T* step, T* partials) {
  const OuterFactor<T, Dim> factor(step);
  unroll<Depth>([&](auto from_top) {
    constexpr int target = Depth - from_top;
    unroll<target>([&](auto k) {
      // h(w i) = S(w i) + h(w) step_i / (target - k) for the words w of length k
      constexpr Index next = level_start(Dim, k + 1);
      constexpr int remaining = target - k;
      factor.template add_to<level_size(Dim, k)>(
          (remaining == 1 ? s : partials) + next, s + next,
          (k == 0 ? s : partials) + level_start(Dim, k),
          [](const auto& h) { return h * (T(1) / T(remaining)); });
    });
  });
}

/// s <- exp(distance), the signature of any path in one dimension. There Horner's rule would
/// add up terms far larger than their sum.
template <int Depth, class T>
void set_line_signature(T* s, double distance) {
  double term = 1;
  for (int level = 0; level <= Depth; ++level) {
    s[level] = static_cast<T>(term);
    term *= distance / (level + 1);
  }
}

}  // namespace sigrep::detail
