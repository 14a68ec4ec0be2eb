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
// Depth and for each step of the block. The signature is touched once per block.

namespace sigrep::detail {

/// The words that a walk integrates. Both sets hold every prefix of each of their words.
enum class WordSet {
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

/// Where a walk keeps the values of one block.
template <int Dim, int Depth>
struct BlockLayout {
  /// Enough steps to pay for a visit to a node, and few enough to stay in the L1 cache.
  static constexpr int steps = std::clamp(8192 / (Dim * vector_bytes), 16, 64);

  /// Siblings advance together, which hides the latency of their running sums.
  static constexpr int siblings = std::min(Dim, 4);

  /// Up to this many letters, the last two levels below a node fit in the registers at once.
  static constexpr int fused_letters = std::min(Dim, vector_registers == 16 ? 3 : 4);

  /// With more letters, the top level goes in tiles of this many columns for `rows` siblings.
  static constexpr int columns(int rows) {
    return std::min({Dim, 4, (vector_registers - 4) / rows});
  }

  /// A node's partials are stored step by step, `Depth - level` to a step.
  static constexpr Index partials_at(int level, int sibling) {
    Index per_step = (Depth - level) * sibling;
    for (int above = 0; above < level; ++above) {
      per_step += (Depth - above) * (above == 0 ? 1 : siblings);
    }
    return per_step * steps;
  }

  template <int Level>
  static constexpr Index partials_of = partials_at(Level, 0);
  static constexpr Index top_partials = partials_at(Depth - 1, 0);
  static constexpr Index partial_count = partials_at(Depth, 0);

  /// The empty word has h_m = 1 at every step.
  template <Real T>
  static void fill_root(Lanes<T>* partials) {
    for (int m = 1; m <= Depth; ++m) {
      const Lanes<T> partial = broadcast(T(1) / T(m));
      for (int t = 0; t < steps; ++t) partials[t * Depth + m - 1] = partial;
    }
  }
};

/// Cuts `letters` into tiles of at most `Max`, and calls `visit(size, first)` for each with its
/// size as a compile-time constant. The last two tiles share the remainder evenly, and the caller
/// knows that none is below `Min`.
template <int Min, int Max, class Visitor>
[[gnu::always_inline]] inline void for_letter_tiles(Letters letters, Visitor&& visit) {
  for (int first = letters.first; first < letters.end;) {
    const int left = letters.end - first;
    const int size = left <= Max ? left : std::min(Max, (left + 1) / 2);
    unroll<Max + 1 - Min>([&](auto i) __attribute__((always_inline)) {
      if (size == Min + i) visit(std::integral_constant<int, Min + i>{}, first);
    });
    first += size;
  }
}

/// A node of the tree, and the place of its partials.
struct Node {
  Index word;
  Index partials;
};

/// Visits the `children` of a node at `Level`, and below them every word over `alphabet`.
/// A pass supplies the arithmetic:
///
/// - `enter<Level, I>(node, i)` before, and `leave<Level, I>(node, i)` after, the subtrees of the
///   I children from letter i on;
/// - `leaves<I, J>(node, i, j)` for the top-level words below them, J letters from letter j on;
/// - `last_two_levels<N>(node)` in place of all three, for an alphabet of the last N letters.
template <int Level, int Dim, int Depth, class Pass>
void walk_below(Pass& pass, Node node, Letters children, Letters alphabet) {
  using Layout = BlockLayout<Dim, Depth>;
  if constexpr (Level < Depth - 2) {
    for_letter_tiles<1, Layout::siblings>(children, [&](auto count, int i) {
      constexpr Index start = Layout::template partials_of<Level + 1>;
      constexpr Index stride = Layout::partials_at(Level + 1, 1) - start;
      pass.template enter<Level, count>(node, i);
      for (int sibling = 0; sibling < count; ++sibling) {
        const Node child{node.word * Dim + 1 + i + sibling, start + sibling * stride};
        walk_below<Level + 1, Dim, Depth>(pass, child, alphabet, alphabet);
      }
      pass.template leave<Level, count>(node, i);
    });
  } else if (Dim - alphabet.first <= Layout::fused_letters) {
    for_letter_tiles<1, Layout::fused_letters>(
        alphabet, [&](auto letters, int) { pass.template last_two_levels<letters>(node); });
  } else if constexpr (Dim > Layout::fused_letters) {
    for_letter_tiles<2, Layout::siblings>(alphabet, [&](auto rows, int i) {
      pass.template enter<Level, rows>(node, i);
      for_letter_tiles<2, Layout::columns(rows)>(
          alphabet, [&](auto columns, int j) { pass.template leaves<rows, columns>(node, i, j); });
      pass.template leave<Level, rows>(node, i);
    });
  }
}

/// Runs a pass over one block of steps. WordSet::lyndon_prefixes needs a depth of 3 or more.
template <int Dim, int Depth, class Pass>
void walk(Pass& pass, WordSet words) {
  const bool all = words == WordSet::all;
  for (int least = 0; least < (all ? 1 : Dim); ++least) {
    walk_below<0, Dim, Depth>(pass, {0, 0}, {least, all ? Dim : least + 1}, {least, Dim});
  }
}

}  // namespace sigrep::detail
