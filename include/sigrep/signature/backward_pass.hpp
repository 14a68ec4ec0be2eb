#pragma once

#include <sigrep/signature/forward_pass.hpp>

namespace sigrep::detail {

/// The transpose of ForwardPass. On the way down it undoes the block, which recovers the partials
/// that the forward pass saw; on the way up it carries their gradients. Time runs backwards.
template <Real T, int Dim, int Depth>
struct BackwardPass {
  using V = Lanes<T>;
  using Layout = BlockLayout<Dim, Depth>;

  ForwardPass<T, Dim, Depth> forward;  ///< Its state needs no top level.
  V* cotangent;                        ///< The gradient of the state.
  V* partial_gradients;                ///< Zero on entry and on exit, but for the root's.
  V* step_gradients;                   ///< Shaped like the steps.

  template <int Level, int Count>
  void enter(Node parent, int letter) const {
    forward.template enter<Level, Count, true>(parent, letter);
  }

  template <int Level, int Count>
  [[gnu::noinline]] void leave(Node parent, int letter) const {
    constexpr int above = Depth - Level;
    constexpr int own = above - 1;
    V* const words = cotangent + parent.word * Dim + 1 + letter;
    const V* const h = forward.partials + parent.partials;
    const V* const x = forward.steps + letter;
    V* const h_gradient = partial_gradients + parent.partials;
    V* const x_gradient = step_gradients + letter;
    V* const from_children = partial_gradients + Layout::template partials_of<Level + 1>;
    V g[Count];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) g[i] = words[i];
    for (Index t = forward.count - 1; t >= 0; --t) {
      V to_parent[above];
#pragma GCC unroll 16
      for (int m = 0; m < above; ++m) to_parent[m] = h_gradient[t * above + m];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        const V step = in_register(x[t * Dim + i]);
        V to_step = x_gradient[t * Dim + i] + g[i] * h[t * above];
        to_parent[0] += g[i] * step;
        V to_word{};
#pragma GCC unroll 16
        for (int m = 1; m <= own; ++m) {
          V& slot = from_children[(i * Layout::steps + t) * own + m - 1];
          const V gradient = in_register(slot * (T(1) / T(m)));
          slot = V{};
          to_step += gradient * h[t * above + m];
          to_parent[m] += gradient * step;
          to_word = m == 1 ? gradient : to_word + gradient;
        }
        g[i] += to_word;
        x_gradient[t * Dim + i] = to_step;
      }
#pragma GCC unroll 16
      for (int m = 0; m < above; ++m) h_gradient[t * above + m] = to_parent[m];
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) words[i] = g[i];
  }

  /// The top level's cotangent is constant in time, so each of its two gradients is a product.
  template <int Rows, int Columns>
  [[gnu::noinline]] void leaves(Node parent, int row, int column) const {
    constexpr Index block = Layout::steps;
    const V* const tile = cotangent + (parent.word * Dim + 1 + row) * Dim + 1 + column;
    add_product<Rows, Columns, Dim, 1, 1, Dim, block, 1>(tile, forward.steps + column,
                                                         partial_gradients + Layout::top_partials);
    add_product<Columns, Rows, 1, Dim, block, 1, 1, Dim>(
        tile, forward.partials + Layout::top_partials, step_gradients + column);
  }

  template <int Count>
  [[gnu::noinline]] void last_two_levels(Node parent) const {
    constexpr int letter = Dim - Count;
    const Index word = parent.word * Dim + 1 + letter;
    const V* const h = forward.partials + parent.partials;
    const V* const x = forward.steps + letter;
    V* const h_gradient = partial_gradients + parent.partials;
    V* const x_gradient = step_gradients + letter;
    V s[Count];
    V g[Count];
    V top[Count][Count];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      s[i] = forward.state[word + i];
      g[i] = cotangent[word + i];
#pragma GCC unroll 4
      for (int j = 0; j < Count; ++j) top[i][j] = cotangent[(word + i) * Dim + 1 + letter + j];
    }
    for (Index t = forward.count - 1; t >= 0; --t) {
      V to_parent[2] = {h_gradient[2 * t], h_gradient[2 * t + 1]};
      V step[Count];
      V to_step[Count];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        step[i] = in_register(x[t * Dim + i]);
        to_step[i] = x_gradient[t * Dim + i];
      }
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        s[i] -= h[2 * t] * step[i];
        const V partial = s[i] + h[2 * t + 1] * step[i];
        V gradient{};
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) {
          gradient = j == 0 ? top[i][j] * step[j] : gradient + top[i][j] * step[j];
          to_step[j] += top[i][j] * partial;
        }
        to_step[i] += g[i] * h[2 * t];
        to_step[i] += gradient * h[2 * t + 1];
        to_parent[0] += g[i] * step[i];
        to_parent[1] += gradient * step[i];
        g[i] += gradient;
      }
      h_gradient[2 * t] = to_parent[0];
      h_gradient[2 * t + 1] = to_parent[1];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) x_gradient[t * Dim + i] = to_step[i];
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      forward.state[word + i] = s[i];
      cotangent[word + i] = g[i];
    }
  }

 private:
  /// out(i, t) += the sum over j of tile(i, j) in(j, t). Each operand comes with its two strides.
  template <int Outs, int Ins, Index TileI, Index TileJ, Index InJ, Index InT, Index OutI,
            Index OutT>
  [[gnu::always_inline]] void add_product(const V* tile, const V* in, V* out) const {
    V factors[Outs][Ins];
#pragma GCC unroll 4
    for (int i = 0; i < Outs; ++i) {
#pragma GCC unroll 4
      for (int j = 0; j < Ins; ++j) factors[i][j] = tile[i * TileI + j * TileJ];
    }
    for (int left = forward.count; left > 0; --left, in += InT, out += OutT) {
      V values[Ins];
#pragma GCC unroll 4
      for (int j = 0; j < Ins; ++j) values[j] = in_register(in[j * InJ]);
#pragma GCC unroll 4
      for (int i = 0; i < Outs; ++i) {
        V sum = out[i * OutI];
#pragma GCC unroll 4
        for (int j = 0; j < Ins; ++j) sum += factors[i][j] * values[j];
        out[i * OutI] = sum;
      }
    }
  }
};

}  // namespace sigrep::detail
