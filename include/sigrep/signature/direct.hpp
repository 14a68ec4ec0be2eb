#pragma once

#include <sigrep/algebra/kernels.hpp>
#include <sigrep/signature/paths.hpp>

// The plain method: one path, one step at a time, with vector instructions along the words.
// It serves streams and short paths.

namespace sigrep::detail {

/// Appends a straight segment x to one signature by Horner's rule:
/// out = s (x) exp(x) = s + (s + (s + ...) (x) x / 2) (x) x. Each bracket needs one level fewer
/// than the one around it, and the word j i has index dim j + 1 + i, so each is one outer product.
/// `out` may be `s`, and `partials` holds shape.horner(depth) values. With fewer `brackets` than
/// the depth it only fills `partials`.
template <class S, class Brackets, class V>
void append_step(S shape, Brackets brackets, V* out, const V* s, const V* x, V* partials) {
  const V* inner = s;
  for_each_index(brackets, [&](auto top) {
    const auto next = top + fixed<1>;
    V* const outer = next == shape.depth ? out : partials + shape.horner(next);
    outer[0] = V{} + 1;
    add_outer(shape.start(next), shape.dim, outer + 1, s + 1, inner, x, shape.depth - top);
    inner = outer;
  });
}

/// out = exp(x) (x) s up to level `depth`, by the mirror image of that rule, which goes level by
/// level.
template <class S, class Depth, class Brackets, class V>
void prepend_step(S shape, Depth depth, Brackets brackets, V* out, const V* s, const V* x,
                  V* partials) {
  const V* inner = s;
  for_each_index(brackets, [&](auto top) {
    V* const outer = top + 1 == depth ? out : partials + shape.horner(top + fixed<1>);
    outer[0] = V{} + 1;
    for_each_index(top + fixed<1>, [&](auto level) {
      const Index next = shape.start(level + fixed<1>);
      add_outer(shape.dim, shape.words(level), outer + next, s + next, x,
                inner + shape.start(level), depth - top);
    });
    inner = outer;
  });
}

/// s <- exp(distance), the signature of any path in one dimension. There Horner's rule would
/// add up terms far larger than their sum.
template <class T>
void set_line_signature(int depth, T* s, double distance) {
  double term = 1;
  for (int level = 0; level <= depth; ++level) {
    s[level] = static_cast<T>(term);
    term *= distance / (level + 1);
  }
}

/// s <- the signature of the points from `points` to `last`, for a tiny fixed shape. In memory,
/// each step of so small a tensor would wait for the stores of the one before it.
template <class S, Real T, Real Source>
[[gnu::flatten]] void integrate_in_registers(S shape, T* s, const Source* points,
                                             const Source* last) {
  constexpr int dim = S().dim;
  T state[S::static_size] = {1};
  T partials[S::static_horner_size];
  for (; points != last; points += dim) {
    T x[dim];
    for (int i = 0; i < dim; ++i) x[i] = static_cast<T>(points[dim + i] - points[i]);
    append_step(shape, shape.depth, state, state, x, partials);
  }
  std::copy_n(state, S::static_size, s);
}

/// `append_step` on one tiny signature. The step was just stored value by value, and a wide load
/// would wait for that.
template <class S, Real T>
[[gnu::flatten]] void append_in_registers(S shape, T* out, const T* s, const T* x) {
  T step[S().dim];
  T partials[S::static_horner_size];
  unroll<S().dim>([&](int i) { step[i] = in_register(x[i]); });
  append_step(shape, shape.depth, out, s, step, partials);
}

/// `append_step` on one signature of any shape.
template <class S, Real T>
void append_single_step(S shape, T* out, const T* s, const T* x, T* partials) {
  fixed_if_tiny<T>(shape, [&]<class Known>(Known known) {
    if constexpr (is_fixed_and_tiny<Known>) {
      append_in_registers(known, out, s, x);
    } else {
      append_step(known, known.depth, out, s, x, partials);
    }
  });
}

/// Extends signatures by the steps of paths in memory.
template <Real T, class S>
class Stepper {
 public:
  explicit Stepper(S shape)
      : shape_(shape), step_(shape.dim), partials_(shape.horner(shape.depth)) {}

  /// out <- `s` with the step from `points[0]` to the next point appended, or put in front.
  /// The step is subtracted before it is narrowed.
  template <Real Source>
  void append(T* out, const T* s, const Source* points) {
    append_single_step(shape_, out, s, step(points).data(), partials_.data());
  }
  template <Real Source>
  void prepend(T* out, const T* s, const Source* points) {
    prepend_step(shape_, shape_.depth, shape_.depth, out, s, step(points).data(), partials_.data());
  }

  /// s <- the signature of `steps` steps from `points[0]` on.
  template <Real Source>
  void integrate(T* s, const Source* points, Index steps) {
    set_identity(shape_.size, s);
    if (steps == 0) return;
    const int dim = shape_.dim;
    const Source* const last = points + steps * dim;
    if (dim == 1) {
      set_line_signature(shape_.depth, s,
                         static_cast<double>(*last) - static_cast<double>(*points));
    } else if (shape_.depth == 1) {
      for (int i = 0; i < dim; ++i) s[1 + i] = static_cast<T>(last[i] - points[i]);
    } else {
      fixed_if_tiny<T>(shape_, [&]<class Known>(Known shape) {
        if constexpr (is_fixed_and_tiny<Known>) {
          integrate_in_registers(shape, s, points, last);
        } else {
          for (; points != last; points += dim) append(s, s, points);
        }
      });
    }
  }

 private:
  template <Real Source>
  decltype(auto) step(const Source* points) {
    const int dim = shape_.dim;
    decltype(auto) x = local_room(step_);
    for (int i = 0; i < dim; ++i) x.data()[i] = static_cast<T>(points[dim + i] - points[i]);
    return x;
  }

  [[no_unique_address]] S shape_;
  Buffer<T, static_extent<decltype(S::dim)>> step_;
  HornerBuffer<T, S> partials_;
};

/// Converts one signature into its row of an output (see integrate.hpp), and returns whether that
/// is finite.
template <class Output, Real T>
bool store_row(const Output& output, const T* signature, T* row, T* scratch) {
  const T* const result = output.convert(signature, scratch);
  if (result != row) std::copy_n(result, output.width(), row);
  return all_finite(row, output.width());
}

}  // namespace sigrep::detail
