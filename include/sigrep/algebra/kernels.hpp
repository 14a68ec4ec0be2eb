#pragma once

#include <algorithm>
#include <array>
#include <sigrep/algebra/outer.hpp>
#include <sigrep/algebra/shape.hpp>

// The truncated product and its power series on raw coefficients, level 0 first.
// Nothing here validates or allocates. Backward kernels add into their gradients.

namespace sigrep::detail {

/// s <- 1
template <int Dim, int Depth, class V>
void set_identity(V* s) {
  std::fill_n(s, tensor_size<Dim, Depth>, V{});
  s[0] = V{} + 1;
}

/// Level `Level` of out = base + a (x) b, over the levels of `a` from 1 on. `out` may be `base`.
template <int Dim, int Level, class V>
void add_product_level(V* out, const V* base, const V* a, const V* b) {
  constexpr Index start = level_start(Dim, Level);
  unroll<Level>([&](auto right) {
    constexpr int left = Level - right;
    add_outer<level_size(Dim, left), level_size(Dim, right)>(
        out + start, (right == 0 ? base : out) + start, a + level_start(Dim, left),
        b + level_start(Dim, right));
  });
}

/// Adds the gradients of that level of a (x) b, over the levels of `a` from `FirstLeft` on.
template <int Dim, int Level, int FirstLeft, class V>
void add_product_level_backward(const V* a, const V* b, const V* cotangent, V* a_gradient,
                                V* b_gradient) {
  unroll<Level + 1 - FirstLeft>([&](auto i) {
    constexpr int left = FirstLeft + i;
    constexpr Index a_at = level_start(Dim, left);
    constexpr Index b_at = level_start(Dim, Level - left);
    add_outer_backward<level_size(Dim, left), level_size(Dim, Level - left)>(
        a + a_at, b + b_at, cotangent + level_start(Dim, Level), a_gradient + a_at,
        b_gradient + b_at);
  });
}

/// out <- a (x) b where level 0 of `a` is 1, as in Chen's identity. `out` may be `b`: levels go
/// from the top down, because each reads the old values of those below it.
template <int Dim, int Depth, class V>
void join_signatures(const V* a, const V* b, V* out) {
  unroll<Depth>([&](auto i) { add_product_level<Dim, Depth - i>(out, b, a, b); });
  out[0] = b[0];
}

/// The same in place, on `b`.
template <int Dim, int Depth, class V>
void prepend_signature(const V* a, V* b) {
  join_signatures<Dim, Depth>(a, b, b);
}

/// out <- a (x) b for any two tensors; `out` is neither of them.
template <int Dim, int Depth, class V>
void multiply(const V* a, const V* b, V* out) {
  if (a[0] == V(1)) return join_signatures<Dim, Depth>(a, b, out);
  std::transform(b, b + tensor_size<Dim, Depth>, out, [&](const V& x) { return a[0] * x; });
  unroll<Depth>([&](auto i) { add_product_level<Dim, i + 1>(out, out, a, b); });
}

/// Adds the gradients of <cotangent, a (x) b>.
template <int Dim, int Depth, class V>
void multiply_backward(const V* a, const V* b, const V* cotangent, V* a_gradient, V* b_gradient) {
  unroll<Depth + 1>([&](auto level) {
    add_product_level_backward<Dim, level, 0>(a, b, cotangent, a_gradient, b_gradient);
  });
}

/// Adds a(u) b(v) to out(w), where the word w interleaves u and v. Then it goes on for `Left` more
/// letters, each of which extends w, and either u or v. The words of `a` end at `a_end`.
template <int Dim, int Left, class V>
void add_interleavings(const V* a, Index a_end, const V* b, Index b_end, V* out, Index u = 0,
                       Index v = 0, Index w = 0) {
  out[w] += a[u] * b[v];
  if constexpr (Left > 0) {
    for (Index i = 1; i <= std::min<Index>(Dim, a_end - 1 - u * Dim); ++i) {
      add_interleavings<Dim, Left - 1>(a, a_end, b, b_end, out, u * Dim + i, v, w * Dim + i);
    }
    for (Index i = 1; i <= std::min<Index>(Dim, b_end - 1 - v * Dim); ++i) {
      add_interleavings<Dim, Left - 1>(a, a_end, b, b_end, out, u, v * Dim + i, w * Dim + i);
    }
  }
}

/// Adds the shuffle product. Words past a factor's last one in use cost nothing.
template <int Dim, int Depth, class V>
void add_shuffle(const V* a, const V* b, V* out) {
  const auto end_of = [](const V* x) {
    Index end = tensor_size<Dim, Depth>;
    while (end > 1 && x[end - 1] == V(0)) --end;
    return end;
  };
  add_interleavings<Dim, Depth>(a, end_of(a), b, end_of(b), out);
}

/// f^(n)(x_0) / n! for n = 0 ... Depth + 1, where x_0 is the argument's level 0.
template <class V, int Depth>
using TaylorSeries = std::array<V, Depth + 2>;

/// The partial results of Horner's rule: with y = x - x_0, r_Depth = c_Depth and
/// r_n = c_n + y (x) r_(n + 1). Only levels up to Depth - n of r_n reach f(x) = r_0, so r_n is
/// stored to that level, at `horner_start(Dim, Depth - n)`.
constexpr Index horner_start(int dim, int top_level) {
  Index start = 0;
  for (int top = 0; top < top_level; ++top) start += level_start(dim, top + 1);
  return start;
}

/// out = constant + y (x) inner, up to level `top`.
template <int Dim, int MaxTop, class V>
void horner_round(V* out, int top, const V& constant, const V* x, const V* inner) {
  std::fill_n(out, level_start(Dim, top + 1), V{});
  out[0] = constant;
  unroll<MaxTop>([&](auto i) {
    if (i < top) add_product_level<Dim, i + 1>(out, out, x, inner);
  });
}

/// Fills `partials` with r_Depth ... r_1, and returns r_1.
template <int Dim, int Depth, class V>
const V* horner_partials(const V* x, const TaylorSeries<V, Depth>& taylor, V* partials) {
  const V* inner = partials;
  for (int top = 0; top < Depth; ++top) {
    V* const out = partials + horner_start(Dim, top);
    horner_round<Dim, Depth - 1>(out, top, taylor[Depth - top], x, inner);
    inner = out;
  }
  return inner;
}

/// out = f(x). `scratch` holds horner_start(Dim, Depth) values.
template <int Dim, int Depth, class V>
void power_series(const V* x, const TaylorSeries<V, Depth>& taylor, V* out, V* scratch) {
  horner_round<Dim, Depth>(out, Depth, taylor[0], x,
                           horner_partials<Dim, Depth>(x, taylor, scratch));
}

/// Adds the gradient of <cotangent, f(x)>. `scratch` holds 2 horner_start(Dim, Depth) values.
template <int Dim, int Depth, class V>
void power_series_backward(const V* x, const TaylorSeries<V, Depth>& taylor, const V* cotangent,
                           V* gradient, V* scratch) {
  V* const adjoints = scratch + horner_start(Dim, Depth);
  horner_partials<Dim, Depth>(x, taylor, scratch);
  std::fill_n(adjoints, horner_start(Dim, Depth), V{});
  for (int n = 0; n <= Depth; ++n) {
    gradient[0] += cotangent[0] * V(n + 1) * taylor[n + 1];  // dc_n / dx_0 = (n + 1) c_(n + 1)
    const Index inner = horner_start(Dim, Depth - n - 1);
    unroll<Depth>([&](auto i) {
      if (i >= Depth - n) return;
      add_product_level_backward<Dim, i + 1, 1>(x, scratch + inner, cotangent, gradient,
                                                adjoints + inner);
    });
    cotangent = adjoints + inner;
  }
}

}  // namespace sigrep::detail
