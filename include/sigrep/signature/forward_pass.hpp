#pragma once

#include <sigrep/signature/walk.hpp>

namespace sigrep::detail {

/// The arithmetic that appends a block of steps to the signatures in the lanes; see walk.hpp.
template <Real T, class Dim, class Block>
struct ForwardPass {
  using V = Lanes<T>;

  V* state;        ///< The signatures.
  V* partials;     ///< The root's come first.
  const V* steps;  ///< `count` steps of `dim` values.
  int count;
  Dim dim;
  Block block;  ///< The most steps that there is room for.

  /// 1 / m. A loop that is not unrolled reads it from the root's partials.
  template <class Own>
  [[gnu::always_inline]] static V share(const V* root, int m) {
    return is_fixed<Own> ? broadcast(T(1) / T(m)) : root[m - 1];
  }

  /// Moves `Count` siblings through the block and writes their partials. With `Undo` it starts
  /// from their values at the end of the block, and recovers the earlier ones.
  template <int Count, bool Undo = false, class Above, class Own>
  [[gnu::noinline]] void enter(Siblings nodes, Above above, Own own) const {
    const Index stride = dim;
    const Index sibling = Index{block} * own;
    const int last = own;
    V* const words = state + nodes.word;
    const V* const root = partials;
    const V* const in = root + nodes.in;
    const V* const x = steps + nodes.letter;
    V* const out = partials + nodes.out;
    V s[Count];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) s[i] = words[i];
    for (Index left = count, t = Undo ? left - 1 : 0; left > 0; --left, t += Undo ? -1 : 1) {
      const V to_word = in_register(in[t * above]);
      V step[Count];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        step[i] = in_register(x[t * stride + i]);
        if constexpr (Undo) s[i] -= to_word * step[i];
      }
#pragma GCC unroll 4
      for (int m = 1; m <= last; ++m) {
        const V h = in_register(in[t * above + m]);
        const V factor = share<Own>(root, m);
#pragma GCC unroll 4
        for (int i = 0; i < Count; ++i) {
          out[i * sibling + t * own + m - 1] = (s[i] + h * step[i]) * factor;
        }
      }
      if constexpr (!Undo) {
#pragma GCC unroll 4
        for (int i = 0; i < Count; ++i) s[i] += to_word * step[i];
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) words[i] = s[i];
  }

  template <int Count>
  void leave(Siblings /*nodes*/, int /*above*/, int /*own*/) const {}

  /// S(w i j) += h(w i) x_j, summed over the block. The rows are `stride` apart in the state.
  template <int Rows, int Columns, class Stride>
  [[gnu::noinline]] void leaves(Siblings first_row, Stride stride) const {
    const V* const h = partials + first_row.in;
    const V* const x = steps + first_row.letter;
    V sums[Rows][Columns]{};  // from zero in each block, which rounds less than a running total
    for (Index t = 0; t < count; ++t) {
      V step[Columns];
      load_step(x + t * dim, step);
#pragma GCC unroll 4
      for (int i = 0; i < Rows; ++i) {
        const V partial = in_register(h[i * block + t]);
#pragma GCC unroll 4
        for (int j = 0; j < Columns; ++j) sums[i][j] += partial * step[j];
      }
    }
    add_tile(state + first_row.word, stride, sums);
  }

  template <int Count, class Above, class Stride>
  [[gnu::noinline]] void last_two_levels(Siblings nodes, Above above, Index first_leaf,
                                         Stride stride) const {
    const V* const h = partials + nodes.in;
    const V* const x = steps + nodes.letter;
    V* const words = state + nodes.word;
    V s[Count];
    V sums[Count][Count]{};
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) s[i] = words[i];
    for (Index t = 0; t < count; ++t) {
      V step[Count];
      load_step(x + t * dim, step);
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        const V partial = s[i] + h[t * above + 1] * step[i];
        s[i] += h[t * above] * step[i];
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) sums[i][j] += partial * step[j];
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) words[i] = s[i];
    add_tile(state + first_leaf, stride, sums);
  }

  /// Three levels over `Count` letters below a node of the full tree, all in registers.
  template <int Count>
  [[gnu::noinline]] void last_three_levels(Siblings nodes) const {
    const V* const h = partials + nodes.in;
    const V* const x = steps + nodes.letter;
    const auto children = [&](Index word) { return word * dim + 1 + nodes.letter; };
    V s[Count];
    V middle[Count][Count];
    V sums[Count][Count][Count]{};
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      s[i] = state[nodes.word + i];
#pragma GCC unroll 4
      for (int j = 0; j < Count; ++j) middle[i][j] = state[children(nodes.word + i) + j];
    }
    for (Index t = 0; t < count; ++t) {
      V step[Count];
      load_step(x + t * dim, step);
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        const V to_middle = s[i] + h[3 * t + 1] * step[i];
        const V to_top = (s[i] + h[3 * t + 2] * step[i]) * T(0.5);
        s[i] += h[3 * t] * step[i];
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) {
          const V partial = middle[i][j] + to_top * step[j];
          middle[i][j] += to_middle * step[j];
#pragma GCC unroll 4
          for (int k = 0; k < Count; ++k) sums[i][j][k] += partial * step[k];
        }
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      state[nodes.word + i] = s[i];
#pragma GCC unroll 4
      for (int j = 0; j < Count; ++j) state[children(nodes.word + i) + j] = middle[i][j];
      add_tile(state + children(children(nodes.word + i)), dim, sums[i]);
    }
  }

 private:
  template <int Count>
  [[gnu::always_inline]] static void load_step(const V* letters, V (&step)[Count]) {
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) step[i] = in_register(letters[i]);
  }

  template <int Rows, int Columns>
  [[gnu::always_inline]] static void add_tile(V* words, Index stride,
                                              const V (&sums)[Rows][Columns]) {
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 4
      for (int j = 0; j < Columns; ++j) words[i * stride + j] += sums[i][j];
    }
  }
};

}  // namespace sigrep::detail
