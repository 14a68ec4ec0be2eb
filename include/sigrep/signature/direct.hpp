#pragma once

#include <cmath>
#include <sigrep/algebra/kernels.hpp>
#include <sigrep/data/batch.hpp>
#include <string_view>

// The plain method: one path, one step at a time, with vector instructions along the words.
// It serves streams and short paths, and finds the place of an overflow.

namespace sigrep::detail {

/// Appends a straight segment x to one signature by Horner's rule:
/// out = s (x) exp(x) = s + (s + (s + ...) (x) x / 2) (x) x. Each bracket needs one level fewer
/// than the one around it, and the word j i has index Dim j + 1 + i, so each is one outer product.
/// `out` may be `s`, and `partials` holds horner_start(Dim, Depth) values.
template <int Dim, int Depth, class T>
void append_step(T* out, const T* s, const T* x, T* partials) {
  const T* inner = s;
  unroll<Depth>([&](auto top) {
    T* const outer = top + 1 == Depth ? out : partials + horner_start(Dim, top + 1);
    outer[0] = 1;
    add_outer<level_start(Dim, top + 1), Dim, Depth - top>(outer + 1, s + 1, inner, x);
    inner = outer;
  });
}

/// out = exp(x) (x) s, by the mirror image of that rule, which goes level by level.
/// With fewer `Brackets` it only fills `partials`.
template <int Dim, int Depth, int Brackets = Depth, class T>
void prepend_step(T* out, const T* s, const T* x, T* partials) {
  const T* inner = s;
  unroll<Brackets>([&](auto top) {
    T* const outer = top + 1 == Depth ? out : partials + horner_start(Dim, top + 1);
    outer[0] = 1;
    unroll<top + 1>([&](auto level) {
      constexpr Index next = level_start(Dim, level + 1);
      add_outer<Dim, level_size(Dim, level), Depth - decltype(top)::value>(
          outer + next, s + next, x, inner + level_start(Dim, level));
    });
    inner = outer;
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
  static constexpr int partial_count = horner_start(Dim, Depth);

 public:
  /// out <- `s` with the step from `points[0]` to the next point appended, or put in front.
  /// The step is subtracted before it is narrowed.
  template <Real Source>
  void append(T* out, const T* s, const Source* points) {
    append_step<Dim, Depth>(out, s, step(points).data(), partials_.data());
  }
  template <Real Source>
  void prepend(T* out, const T* s, const Source* points) {
    prepend_step<Dim, Depth>(out, s, step(points).data(), partials_.data());
  }

  /// s <- the signature of `steps` steps from `points[0]` on.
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
      for (; points != last; points += Dim) append(s, s, points);
    }
  }

 private:
  template <Real Source>
  static std::array<T, Dim> step(const Source* points) {
    std::array<T, Dim> x;
    for (std::size_t i = 0; i < Dim; ++i) x[i] = static_cast<T>(points[Dim + i] - points[i]);
    return x;
  }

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
    stepper.append(s.get(), s.get(), path.data() + (point - 1) * Dim);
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
