#pragma once

#include <algorithm>
#include <bit>
#include <sigrep/algebra/outer.hpp>
#include <sigrep/algebra/shape.hpp>

// The truncated product and its power series on raw coefficients, level 0 first. `S` is a Shape.
// Nothing here validates or allocates. Backward kernels add into their gradients.

namespace sigrep::detail {

/// s <- 1
template <class V>
void set_identity(Index size, V* s) {
  std::fill_n(s, size, V{});
  s[0] = V{} + 1;
}

/// With a tensor in each lane, a level of more words than this fills half of the first cache.
inline constexpr int max_cached_words = 16384 / vector_bytes;

/// `add_product_level` for such a level: each word takes all its terms at once.
template <class S, class Cuts, class V>
void add_product_level_on_lanes(S shape, Cuts cuts, V* out, const V* base, const V* a, const V* b) {
  constexpr int most =
      is_fixed<Cuts> ? static_extent<Cuts> + 1 : std::bit_width(std::size_t{max_tensor_size});
  const int count = cuts;
  const Index dim = shape.dim;
  // Cut k leaves k + 1 letters on the right. Its suffix runs through that level once per prefix.
  const V* prefix[most];
  const V* suffix[most];
  const V* starts[most];
  starts[0] = b + 1;
  for (int k = 0; k < count; ++k) {
    prefix[k] = a + level_start(shape.dim, count - k);
    suffix[k] = starts[k];
    starts[k + 1] = b + level_start(shape.dim, k + 2);
  }
  const V unit = b[0];
  const Index first = shape.start(cuts + fixed<1>);
  for (Index word = first; word <= first * dim; word += dim) {
    V factors[most];
#pragma GCC unroll 4
    for (int k = 0; k < count; ++k) factors[k] = *prefix[k];
    for (Index i = 0; i < dim; ++i) {
      V sum = base[word + i] + a[word + i] * unit;
#pragma GCC unroll 4
      for (int k = 0; k < count; ++k) sum += factors[k] * suffix[k][i];
      out[word + i] = sum;
    }
#pragma GCC unroll 4
    for (int k = 0; k < count; ++k) {
      suffix[k] += dim;
      if (suffix[k] != starts[k + 1]) continue;
      suffix[k] = starts[k];
      ++prefix[k];
    }
  }
}

/// One level of out = base + a (x) b, over the levels of `a` from 1 on. `out` may be `base`.
template <class S, class Level, class V>
void add_product_level(S shape, Level level, V* out, const V* base, const V* a, const V* b) {
  constexpr int known_words = static_extent<decltype(shape.words(level))>;
  if constexpr (has_lanes<V> && (known_words == dynamic || known_words > max_cached_words)) {
    if (shape.words(level) > max_cached_words) {
      return fixed_if_small<0, 4>(level - fixed<1>, [&](auto cuts) {
        add_product_level_on_lanes(shape, cuts, out, base, a, b);
      });
    }
  }
  const Index start = shape.start(level);
  for_each_index(level, [&](auto right) {
    const auto left = level - right;
    add_outer(shape.words(left), shape.words(right), out + start, (right == 0 ? base : out) + start,
              a + shape.start(left), b + shape.start(right));
  });
}

/// Adds the gradients of that level of a (x) b, over the levels of `a` from `FirstLeft` on.
template <int FirstLeft, class S, class Level, class V>
void add_product_level_backward(S shape, Level level, const V* a, const V* b, const V* cotangent,
                                V* a_gradient, V* b_gradient) {
  for_each_index(level + fixed<1 - FirstLeft>, [&](auto i) {
    const auto left = fixed<FirstLeft> + i;
    const Index a_at = shape.start(left);
    const Index b_at = shape.start(level - left);
    add_outer_backward(shape.words(left), shape.words(level - left), a + a_at, b + b_at,
                       cotangent + shape.start(level), a_gradient + a_at, b_gradient + b_at);
  });
}

/// out <- a (x) b where level 0 of `a` is 1, as in Chen's identity. `out` may be either: levels go
/// from the top down, because each reads the old values of those below it.
template <class S, class V>
void join_signatures(S shape, const V* a, const V* b, V* out) {
  fixed_if_tiny<V>(shape, [&](auto known) {
    for_each_index(known.depth,
                   [&](auto i) { add_product_level(known, known.depth - i, out, b, a, b); });
  });
  out[0] = b[0];
}

/// out <- a (x) b for any two tensors; `out` is neither of them.
template <class S, class V>
void multiply(S shape, const V* a, const V* b, V* out) {
  if (a[0] == V(1)) return join_signatures(shape, a, b, out);
  std::transform(b, b + shape.size, out, [&](const V& x) { return a[0] * x; });
  for_each_index(shape.depth,
                 [&](auto i) { add_product_level(shape, i + fixed<1>, out, out, a, b); });
}

/// Adds the gradients of <cotangent, a (x) b>.
template <class S, class V>
void multiply_backward(S shape, const V* a, const V* b, const V* cotangent, V* a_gradient,
                       V* b_gradient) {
  fixed_if_tiny<V>(shape, [&](auto known) {
    for_each_index(known.depth + fixed<1>, [&](auto level) {
      add_product_level_backward<0>(known, level, a, b, cotangent, a_gradient, b_gradient);
    });
  });
}

/// Adds a(u) b(v) to out(w), where the word w interleaves u and v. Then it goes on for `left` more
/// letters, each of which extends w, and either u or v. The words of `a` end at `a_end`.
template <class Dim, class Left, class V>
void add_interleavings(Dim dim, Left left, const V* a, Index a_end, const V* b, Index b_end, V* out,
                       Index u = 0, Index v = 0, Index w = 0) {
  out[w] += a[u] * b[v];
  if constexpr (static_extent<Left> != 0) {
    fixed_if_small<0, 2>(left - fixed<1>, [&](auto rest) {  // the last letters are most of the work
      for (Index i = 1; i <= std::min<Index>(dim, a_end - 1 - u * dim); ++i) {
        add_interleavings(dim, rest, a, a_end, b, b_end, out, u * dim + i, v, w * dim + i);
      }
      for (Index i = 1; i <= std::min<Index>(dim, b_end - 1 - v * dim); ++i) {
        add_interleavings(dim, rest, a, a_end, b, b_end, out, u, v * dim + i, w * dim + i);
      }
    });
  }
}

/// Adds the shuffle product. Words past a factor's last one in use cost nothing.
template <class S, class V>
void add_shuffle(S shape, const V* a, const V* b, V* out) {
  const auto end_of = [&](const V* x) {
    Index end = shape.size;
    while (end > 1 && x[end - 1] == V(0)) --end;
    return end;
  };
  add_interleavings(shape.dim, shape.depth, a, end_of(a), b, end_of(b), out);
}

// `taylor` holds c_n = f^(n)(x_0) / n! for n = 0 ... depth + 1, where x_0 is the argument's level
// 0. With y = x - x_0, Horner's rule is r_depth = c_depth and r_n = c_n + y (x) r_(n + 1). Only
// levels up to depth - n of r_n reach f(x) = r_0, so r_n is stored to that level, at
// `shape.horner(depth - n)`.

/// out = constant + y (x) inner, up to level `top`.
template <class S, class Top, class V>
void horner_round(S shape, Top top, V* out, const V& constant, const V* x, const V* inner) {
  std::fill_n(out, Index{shape.start(top + fixed<1>)}, V{});
  out[0] = constant;
  for_each_index(top, [&](auto i) { add_product_level(shape, i + fixed<1>, out, out, x, inner); });
}

/// Fills `partials` with r_depth ... r_1, and returns r_1.
template <class S, class V>
const V* horner_partials(S shape, const V* x, const V* taylor, V* partials) {
  const V* inner = partials;
  for_each_index(shape.depth, [&](auto top) {
    V* const out = partials + shape.horner(top);
    horner_round(shape, top, out, taylor[shape.depth - top], x, inner);
    inner = out;
  });
  return inner;
}

/// out = f(x). `scratch` holds shape.horner(depth) values.
template <class S, class V>
void power_series(S shape, const V* x, const V* taylor, V* out, V* scratch) {
  horner_round(shape, shape.depth, out, taylor[0], x, horner_partials(shape, x, taylor, scratch));
}

/// Adds the gradient of <cotangent, f(x)>. `scratch` holds 2 shape.horner(depth) values.
template <class S, class V>
void power_series_backward(S shape, const V* x, const V* taylor, const V* cotangent, V* gradient,
                           V* scratch) {
  const Index partial_count = shape.horner(shape.depth);
  V* const adjoints = scratch + partial_count;
  horner_partials(shape, x, taylor, scratch);
  std::fill_n(adjoints, partial_count, V{});
  for (int n = 0; n <= shape.depth; ++n) {
    gradient[0] += cotangent[0] * V(n + 1) * taylor[n + 1];  // dc_n / dx_0 = (n + 1) c_(n + 1)
    const Index inner = shape.horner(shape.depth - n - 1);
    for_each_index(shape.depth, [&](auto i) {
      if (i >= shape.depth - n) return;
      add_product_level_backward<1>(shape, i + fixed<1>, x, scratch + inner, cotangent, gradient,
                                    adjoints + inner);
    });
    cotangent = adjoints + inner;
  }
}

}  // namespace sigrep::detail
