#pragma once

#include <cmath>
#include <sigrep/algebra/kernels.hpp>
#include <sigrep/data/batch.hpp>
#include <string_view>

// The plain method: one path, one step at a time, with vector instructions along the words.
// It serves streams and short paths, and finds the place of an overflow.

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

/// Extends signatures by the steps of paths in memory.
template <Real T, int Dim, int Depth>
class Stepper {
  static constexpr int partial_count = level_start(Dim, Depth);

 public:
  /// Appends the steps from `points[0]` on; each is subtracted before it is narrowed.
  template <Real Source>
  void append(T* s, const Source* points, Index steps) {
    for (; steps > 0; --steps, points += Dim) {
      T step[Dim];
      for (int i = 0; i < Dim; ++i) step[i] = static_cast<T>(points[Dim + i] - points[i]);
      append_step<Dim, Depth>(s, step, partials_.data());
    }
  }

  /// s <- the signature of those steps.
  template <Real Source>
  void integrate(T* s, const Source* points, Index steps) {
    set_identity<Dim, Depth>(s);
    if (steps == 0) return;
    const Source* const last = points + steps * Dim;
    if constexpr (Dim == 1) {
      set_line_signature<Depth>(s, static_cast<double>(*last) - static_cast<double>(*points));
    } else if constexpr (Depth == 1) {
      for (int i = 0; i < Dim; ++i) s[1 + i] = static_cast<T>(last[i] - points[i]);
    } else {
      append(s, points, steps);
    }
  }

 private:
  SizedVector<T, partial_count> partials_ = zero_vector<T, partial_count>();
};

/// Converts one signature into its row of an output (see integrate.hpp), and returns whether that
/// is finite.
template <class Output, Real T>
bool store_row(const T* signature, T* row, T* scratch) {
  const T* const result = Output::convert(signature, scratch);
  if (result != row) std::copy_n(result, Output::width, row);
  return all_finite(row, Output::width);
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

/// Throws the reason why a result for this path is not finite: a bad point, or an overflow.
template <Real T, int Depth, Real Source, int Dim>
[[noreturn, gnu::cold]] void explain_failure(PathView<Source, Dim> path, const std::string& name) {
  require_finite_path(path, name);
  constexpr Index size = tensor_size<Dim, Depth>;
  const Scratch<T> s = make_scratch<T>(size);
  set_identity<Dim, Depth>(s.get());
  Stepper<T, Dim, Depth> stepper;
  for (Index point = 1; point < path.rows(); ++point) {
    stepper.append(s.get(), path.data() + (point - 1) * Dim, 1);
    if (all_finite(s.get(), size)) continue;
    double step[Dim];
    for (int i = 0; i < Dim; ++i) step[i] = double{path(point, i)} - double{path(point - 1, i)};
    fail_overflow(name + ", ", point, step, Dim);
  }
  fail<Divergence>(name, ": ", overflow_advice);
}

template <Real T, int Depth, PathBatch Batch>
[[noreturn]] void explain_failure(const Batch& batch, Index path) {
  explain_failure<T, Depth, typename Batch::Scalar, Batch::dim>(batch[path],
                                                                path_name(batch, path));
}

}  // namespace sigrep::detail
