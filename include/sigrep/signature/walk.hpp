#pragma once

#include <algorithm>
#include <sigrep/algebra/shape.hpp>
#include <sigrep/core/lanes.hpp>

// Horner's rule over a block of steps, a path in each lane. For a target level m, a word w of
// length k and a step x,
//
//     h_m(w i) = S(w i) + h_m(w) x_i / (m - k),    and the new S(v) is h_|v|(v).
//
// A word depends only on its prefixes, so the walk goes depth first through the tree of words with
// time innermost. A node hands its children its "partials" h_m(w) / (m - k), for m = k + 1 ...
// depth and for each step of the block. The signature is touched once per block.

namespace sigrep::detail {

/// The words that a walk integrates. Both sets hold every prefix of each of their words.
enum class Walked {
  all,
  /// Words that start with their least letter. They include the prefixes of all Lyndon words, and
  /// unlike those alone they form full trees, whose loops are rectangular. See rebuild.hpp.
  lyndon_prefixes,
};

/// Letters `first` ... `end - 1`.
struct Letters {
  int first;
  int end;
};

/// Nodes with one parent and consecutive letters, which advance together. That hides the latency
/// of their running sums.
struct Siblings {
  Index word;  ///< The place of the first in the state. The others follow.
  int letter;  ///< Its last letter.
  int in;      ///< The place of the parent's partials, which are stored step by step.
  int out;     ///< That of their own, a block's worth for each sibling in turn.
};

inline constexpr int max_siblings = 4;

/// Up to this many letters, the last two levels below a node fit in the registers at once.
inline constexpr int max_fused_letters = vector_registers == 16 ? 3 : 4;

/// The same for the last three levels.
inline constexpr int max_deeply_fused_letters = vector_registers / 16;

/// With more letters, the leaves go in tiles of this many columns for `rows` siblings.
constexpr int max_leaf_columns(int rows) { return std::min(4, (vector_registers - 4) / rows); }

/// Nodes with more levels below them are few, and share one loop over their partials.
inline constexpr int max_unrolled_height = 4;

/// Enough steps to pay for a visit to a node, and few enough to stay in the L1 cache.
constexpr Index block_steps(int dim, int depth) {
  return std::clamp(8192 / vector_bytes / std::max(dim, depth - 2), 16, 64);
}

/// The partials of the root and of one tile of siblings on each level.
constexpr Index partials_per_step(int dim, int depth) {
  return depth + std::min(dim, max_siblings) * depth * (depth - 1) / 2;
}

/// The empty word has h_m = 1 at every step.
template <Real T>
void fill_root(int block, int depth, Lanes<T>* partials) {
  for (int m = 1; m <= depth; ++m) {
    const Lanes<T> partial = broadcast(T(1) / T(m));
    for (int t = 0; t < block; ++t) partials[t * depth + m - 1] = partial;
  }
}

/// The tile size `size`, or the dimension if that is fixed and smaller.
template <class Dim>
constexpr int tile_limit(int size) {
  return is_fixed<Dim> ? std::min(size, static_extent<Dim>) : size;
}

/// The size of the next tile. The last two share what is `left` evenly.
constexpr int next_tile(int left, int most) {
  return left <= most ? left : std::min(most, (left + 1) / 2);
}

/// Cuts `letters` into tiles of at most `Max`, and calls `visit(size, first)` for each with a fixed
/// size. The caller knows that none is below `Min`.
template <int Min, int Max, class Visitor>
[[gnu::always_inline]] inline void for_letter_tiles(Letters letters, Visitor&& visit) {
  for (int first = letters.first; first < letters.end;) {
    const int size = next_tile(letters.end - first, Max);
    as_fixed<Min, Max>(size,
                       [&](auto count) __attribute__((always_inline)) { visit(count, first); });
    first += size;
  }
}

/// A node of the full tree, the place of its partials, and the first place that is free.
struct Node {
  Index word;
  int partials;
  int free;
};

/// Visits the `children` of a node with `height` levels below it, and below them every word over
/// `alphabet`. A pass supplies the arithmetic:
///
/// - `enter<N>(siblings, above, own)` before, and `leave<N>` after, the subtrees of N siblings.
///   Their parent has `above` partials for each step, and each of them has `own`.
/// - `leaves<N, J>(first_row, stride)` for J children of each of N siblings that have one partial;
/// - `last_two_levels<N>(siblings, above, first_leaf, stride)` in place of all three, where the
///   leaves have the same letters as the siblings. A pass may offer `last_three_levels` too.
template <class Pass, class Dim, class Height>
void walk_below(const Pass& pass, Dim dim, int block, Height height, Node node, Letters children,
                Letters alphabet) {
  constexpr int siblings = tile_limit<Dim>(max_siblings);
  constexpr int fused = tile_limit<Dim>(max_fused_letters);
  const auto from = [&](int letter) {
    return Siblings{node.word * dim + 1 + letter, letter, node.partials, node.free};
  };
  if constexpr (static_extent<Height> == 3 &&
                requires { pass.template last_three_levels<1>({}); }) {
    const int letters = dim - alphabet.first;
    if (letters <= max_deeply_fused_letters && children.end - children.first == letters) {
      return as_fixed<1, max_deeply_fused_letters>(
          letters, [&](auto n) { pass.template last_three_levels<n>(from(alphabet.first)); });
    }
  }
  if constexpr (static_extent<Height> != 2) {
    const auto own = height - fixed<1>;
    for (int first = children.first, count = 0; first < children.end; first += count) {
      count = next_tile(children.end - first, siblings);
      const Siblings nodes = from(first);
      as_fixed<1, siblings>(count, [&](auto n) { pass.template enter<n>(nodes, height, own); });
      for (int i = 0; i < count; ++i) {
        const Node child{nodes.word + i, node.free + i * own * block,
                         node.free + count * own * block};
        fixed_if_small<max_unrolled_height, max_unrolled_height>(own, [&](auto below) {
          walk_below(pass, dim, block, below, child, alphabet, alphabet);
        });
      }
      as_fixed<1, siblings>(count, [&](auto n) { pass.template leave<n>(nodes, height, own); });
    }
  } else if (dim - alphabet.first <= fused) {
    const Siblings nodes = from(alphabet.first);
    as_fixed<1, fused>(dim - alphabet.first, [&](auto n) {
      pass.template last_two_levels<n>(nodes, height, nodes.word * dim + 1 + nodes.letter, dim);
    });
  } else if constexpr (!is_fixed<Dim> || static_extent<Dim> > fused) {
    for_letter_tiles<2, siblings>(alphabet, [&](auto rows, int i) {
      const Siblings nodes = from(i);
      pass.template enter<rows>(nodes, height, fixed<1>);
      for_letter_tiles<2, max_leaf_columns(rows)>(alphabet, [&](auto columns, int j) {
        pass.template leaves<rows, columns>({nodes.word * dim + 1 + j, j, nodes.out, 0}, dim);
      });
      pass.template leave<rows>(nodes, height, fixed<1>);
    });
  }
}

/// Runs a pass over one block of steps, at a depth of 2 or more. Walked::lyndon_prefixes needs 3.
template <class Pass, class S>
void walk_tensor(const Pass& pass, S shape, int block, Walked words) {
  const bool all = words == Walked::all;
  const int dim = shape.dim;
  const auto from_root = [&](auto height) {
    for (int least = 0; least < (all ? 1 : dim); ++least) {
      walk_below(pass, shape.dim, block, height, {0, 0, height * block},
                 {least, all ? dim : least + 1}, {least, dim});
    }
  };
  if constexpr (static_extent<decltype(S::depth)> > max_unrolled_height) {
    from_root(int{shape.depth});
  } else {
    fixed_if_small<2, max_unrolled_height>(shape.depth, from_root);
  }
}

}  // namespace sigrep::detail
