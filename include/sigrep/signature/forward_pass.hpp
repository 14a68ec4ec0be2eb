#pragma once

#include <sigrep/signature/walk.hpp>

namespace sigrep::detail {

/// The arithmetic that appends a block of steps to the signatures in the lanes; see walk.hpp.
template <Real T, int Dim, int Depth>
struct ForwardPass {
  using V = Lanes<T>;
  using Layout = BlockLayout<Dim, Depth>;

  V* state;        ///< The signatures.
  V* partials;     ///< Layout::partial_count values.
  const V* steps;  ///< `count` steps of `Dim` values.
  int count;

  /// Moves `Count` siblings through the block and writes their partials. With `Undo` it starts
  /// from their values at the end of the block, and recovers the earlier ones.
  template <int Level, int Count, bool Undo = false>
  [[gnu::noinline]] void enter(Node parent, int letter) const {
    constexpr int above = Depth - Level;
    constexpr int own = above - 1;
    V* const words = state + parent.word * Dim + 1 + letter;
    const V* const in = partials + parent.partials;
    const V* const x = steps + letter;
    V* const out = partials + Layout::template partials_of<Level + 1>;
    V s[Count];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) s[i] = words[i];
    for (Index left = count, t = Undo ? left - 1 : 0; left > 0; --left, t += Undo ? -1 : 1) {
      V h[above];
#pragma GCC unroll 16
      for (int m = 0; m < above; ++m) h[m] = in_register(in[t * above + m]);
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        const V step = in_register(x[t * Dim + i]);
        if constexpr (Undo) s[i] -= h[0] * step;
#pragma GCC unroll 16
        for (int m = 1; m <= own; ++m) {
          out[(i * Layout::steps + t) * own + m - 1] = (s[i] + h[m] * step) * (T(1) / T(m));
        }
        if constexpr (!Undo) s[i] += h[0] * step;
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) words[i] = s[i];
  }

  template <int Level, int Count>
  void leave(Node /*parent*/, int /*letter*/) const {}

  /// S(w i j) += h_Depth(w i) x_j, summed over the block.
  template <int Rows, int Columns>
  [[gnu::noinline]] void leaves(Node parent, int row, int column) const {
    const V* const h = partials + Layout::top_partials;
    const V* const x = steps + column;
    V sums[Rows][Columns]{};  // from zero in each block, which rounds less than a running total
    for (Index t = 0; t < count; ++t) {
      V step[Columns];
#pragma GCC unroll 4
      for (int j = 0; j < Columns; ++j) step[j] = in_register(x[t * Dim + j]);
#pragma GCC unroll 4
      for (int i = 0; i < Rows; ++i) {
        const V partial = in_register(h[i * Layout::steps + t]);
#pragma GCC unroll 4
        for (int j = 0; j < Columns; ++j) sums[i][j] += partial * step[j];
      }
    }
    add_tile(state + (parent.word * Dim + 1 + row) * Dim + 1 + column, sums);
  }

  template <int Count>
  [[gnu::noinline]] void last_two_levels(Node parent) const {
    constexpr int letter = Dim - Count;
    const Index word = parent.word * Dim + 1 + letter;
    const V* const h = partials + parent.partials;
    const V* const x = steps + letter;
    V* const words = state + word;
    V s[Count];
    V sums[Count][Count]{};
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) s[i] = words[i];
    for (Index t = 0; t < count; ++t) {
      V step[Count];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) step[i] = in_register(x[t * Dim + i]);
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        const V partial = s[i] + h[2 * t + 1] * step[i];
        s[i] += h[2 * t] * step[i];
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) sums[i][j] += partial * step[j];
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) words[i] = s[i];
    add_tile(state + word * Dim + 1 + letter, sums);
  }

 private:
  template <int Rows, int Columns>
  [[gnu::always_inline]] static void add_tile(V* words, const V (&sums)[Rows][Columns]) {
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 4
      for (int j = 0; j < Columns; ++j) words[i * Dim + j] += sums[i][j];
    }
  }
};

}  // namespace sigrep::detail
