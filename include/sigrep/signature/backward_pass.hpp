#pragma once

#include <sigrep/signature/forward_pass.hpp>

namespace sigrep::detail {

/// The transpose of ForwardPass. On the way down it undoes the block, which recovers the partials
/// that the forward pass saw; on the way up it carries their gradients. Time runs backwards.
template <Real T, class Dim, class Block>
struct BackwardPass {
  using V = Lanes<T>;

  ForwardPass<T, Dim, Block> forward;  ///< Its state needs no top level.
  V* cotangent;                        ///< The gradient of the state.
  V* partial_gradients;                ///< Zero on entry and on exit, but for the root's.
  V* step_gradients;                   ///< Shaped like the steps.

  template <int Count, class Above, class Own>
  void enter(Siblings nodes, Above above, Own own) const {
    forward.template enter<Count, true>(nodes, above, own);
  }

  template <int Count, class Above, class Own>
  [[gnu::noinline]] void leave(Siblings nodes, Above above, Own own) const {
    const Index dim = forward.dim;
    const Index sibling = Index{forward.block} * own;
    const int last = own;
    V* const words = cotangent + nodes.word;
    const V* const root = forward.partials;
    const V* const h = root + nodes.in;
    const V* const x = forward.steps + nodes.letter;
    V* const h_gradient = partial_gradients + nodes.in;
    V* const x_gradient = step_gradients + nodes.letter;
    V* const from_children = partial_gradients + nodes.out;
    V g[Count];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) g[i] = words[i];
    for (Index t = forward.count - 1; t >= 0; --t) {
      V step[Count];
      V to_step[Count];
      V to_word[Count]{};
      V partial = in_register(h[t * above]);
      V to_parent = h_gradient[t * above];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        step[i] = in_register(x[t * dim + i]);
        to_step[i] = x_gradient[t * dim + i] + g[i] * partial;
        to_parent += g[i] * step[i];
      }
      h_gradient[t * above] = to_parent;
#pragma GCC unroll 4
      for (int m = 1; m <= last; ++m) {
        const V share = forward.template share<Own>(root, m);
        partial = in_register(h[t * above + m]);
        to_parent = h_gradient[t * above + m];
#pragma GCC unroll 4
        for (int i = 0; i < Count; ++i) {
          V& slot = from_children[i * sibling + t * own + m - 1];
          const V gradient = in_register(slot * share);
          slot = V{};
          to_step[i] += gradient * partial;
          to_parent += gradient * step[i];
          to_word[i] = is_fixed<Own> && m == 1 ? gradient : to_word[i] + gradient;
        }
        h_gradient[t * above + m] = to_parent;
      }
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        g[i] += to_word[i];
        x_gradient[t * dim + i] = to_step[i];
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) words[i] = g[i];
  }

  /// The leaves' cotangent is constant in time, so each of its two gradients is a product.
  template <int Rows, int Columns, class Stride>
  [[gnu::noinline]] void leaves(Siblings first_row, Stride stride) const {
    const V* const tile = cotangent + first_row.word;
    const Strides by_letter{1, forward.dim};
    const Strides by_row{forward.block, 1};
    add_product<Rows, Columns>(tile, {stride, 1}, forward.steps + first_row.letter, by_letter,
                               partial_gradients + first_row.in, by_row);
    add_product<Columns, Rows>(tile, {1, stride}, forward.partials + first_row.in, by_row,
                               step_gradients + first_row.letter, by_letter);
  }

  template <int Count, class Above, class Stride>
  [[gnu::noinline]] void last_two_levels(Siblings nodes, Above above, Index first_leaf,
                                         Stride stride) const {
    const Index dim = forward.dim;
    const Index word = nodes.word;
    const V* const h = forward.partials + nodes.in;
    const V* const x = forward.steps + nodes.letter;
    V* const h_gradient = partial_gradients + nodes.in;
    V* const x_gradient = step_gradients + nodes.letter;
    V s[Count];
    V g[Count];
    V top[Count][Count];
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      s[i] = forward.state[word + i];
      g[i] = cotangent[word + i];
#pragma GCC unroll 4
      for (int j = 0; j < Count; ++j) top[i][j] = cotangent[first_leaf + i * stride + j];
    }
    for (Index t = forward.count - 1; t >= 0; --t) {
      V to_parent[2] = {h_gradient[t * above], h_gradient[t * above + 1]};
      V step[Count];
      V to_step[Count];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        step[i] = in_register(x[t * dim + i]);
        to_step[i] = x_gradient[t * dim + i];
      }
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        s[i] -= h[t * above] * step[i];
        const V partial = s[i] + h[t * above + 1] * step[i];
        V gradient{};
#pragma GCC unroll 4
        for (int j = 0; j < Count; ++j) {
          gradient = j == 0 ? top[i][j] * step[j] : gradient + top[i][j] * step[j];
          to_step[j] += top[i][j] * partial;
        }
        to_step[i] += g[i] * h[t * above];
        to_step[i] += gradient * h[t * above + 1];
        to_parent[0] += g[i] * step[i];
        to_parent[1] += gradient * step[i];
        g[i] += gradient;
      }
      h_gradient[t * above] = to_parent[0];
      h_gradient[t * above + 1] = to_parent[1];
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) x_gradient[t * dim + i] = to_step[i];
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      forward.state[word + i] = s[i];
      cotangent[word + i] = g[i];
    }
  }

 private:
  struct Strides {
    Index first;
    Index second;
  };

  /// out(i, t) += the sum over j of tile(i, j) in(j, t).
  template <int Outs, int Ins>
  [[gnu::always_inline]] void add_product(const V* tile, Strides of_tile, const V* in,
                                          Strides of_in, V* out, Strides of_out) const {
    V factors[Outs][Ins];
#pragma GCC unroll 4
    for (int i = 0; i < Outs; ++i) {
#pragma GCC unroll 4
      for (int j = 0; j < Ins; ++j) factors[i][j] = tile[i * of_tile.first + j * of_tile.second];
    }
    for (int left = forward.count; left > 0; --left, in += of_in.second, out += of_out.second) {
      V values[Ins];
#pragma GCC unroll 4
      for (int j = 0; j < Ins; ++j) values[j] = in_register(in[j * of_in.first]);
#pragma GCC unroll 4
      for (int i = 0; i < Outs; ++i) {
        V sum = out[i * of_out.first];
#pragma GCC unroll 4
        for (int j = 0; j < Ins; ++j) sum += factors[i][j] * values[j];
        out[i * of_out.first] = sum;
      }
    }
  }
};

}  // namespace sigrep::detail
