#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <sigrep/algebra/word.hpp>
#include <sigrep/signature/walk.hpp>
#include <vector>

// The shuffle identity determines a signature from its words in Walked::lyndon_prefixes. Split any
// other word as w = u v, where v starts at the first occurrence of w's least letter. Then
//
//     S(w) = S(u) S(v) - the sum of S(z) over the other interleavings z of u and v,
//
// and in each z the least letter comes earlier than in w, so S(z) is already known.

namespace sigrep::detail {

/// These identities for all words up to one depth, in an order that solves them.
class RebuildTable {
 public:
  RebuildTable(int dim, int depth) {
    for (int level = 2; level <= depth; ++level) add_level(dim, level);
  }

  /// Fills in the words that the walk left out.
  template <class V>
  void apply(V* s) const {
    for (const Run& run : runs_) {
      const std::uint32_t* const end = run.entries.data() + run.entries.size();
      for (const std::uint32_t* entry = run.entries.data(); entry != end; entry += run.stride) {
        V others = s[entry[first_other]];
        for (std::size_t z = first_other + 1; z < run.stride; ++z) others += s[entry[z]];
        s[entry[w]] = s[entry[u]] * s[entry[v]] - others;
      }
    }
  }

  /// Moves the cotangent of the rebuilt words onto the integrated ones, in place.
  template <class V>
  void apply_backward(const V* s, V* cotangent) const {
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
      const std::uint32_t* const end = run->entries.data() + run->entries.size();
      for (const std::uint32_t* entry = run->entries.data(); entry != end; entry += run->stride) {
        const V gradient = cotangent[entry[w]];
        cotangent[entry[u]] += gradient * s[entry[v]];
        cotangent[entry[v]] += gradient * s[entry[u]];
        for (std::size_t z = first_other; z < run->stride; ++z) cotangent[entry[z]] -= gradient;
      }
    }
  }

 private:
  /// An entry lists the indices of u, v, w and the other interleavings.
  enum Column : std::size_t { u, v, w, first_other };

  /// The words of one level with one length of u. None of them depends on another.
  struct Run {
    std::size_t stride = w;
    std::vector<std::uint32_t> entries;
  };

  void add_level(int dim, int level) {
    // weights[|u|] gives, for each interleaving, the place value that each letter of w moves to.
    // A set bit of `places` is a place for a letter of u; the lowest mask is w itself.
    std::vector<std::vector<Index>> weights(static_cast<std::size_t>(level));
    std::vector<Run> runs(weights.size());
    for (unsigned places = 1; places + 1 < 1U << level; ++places) {
      const auto split = static_cast<std::size_t>(std::popcount(places));
      for (const unsigned of_u : {1U, 0U}) {
        for (int place = 0; place < level; ++place) {
          if ((places >> place & 1U) != of_u) continue;
          weights[split].push_back(level_size(dim, level - 1 - place));
        }
      }
      ++runs[split].stride;
    }

    const Index start = level_start(dim, level);
    Word word(weights.size(), 0);
    for (Index left = level_size(dim, level); left > 0; --left, advance(word, dim)) {
      const auto least = std::min_element(word.begin(), word.end());
      const auto split = static_cast<std::size_t>(least - word.begin());
      if (split == 0) continue;
      const auto add = [&](Index index) {
        runs[split].entries.push_back(static_cast<std::uint32_t>(index));
      };
      add(word_index({word.begin(), least}, dim));
      add(word_index({least, word.end()}, dim));
      for (auto weight = weights[split].begin(); weight != weights[split].end();) {
        Index index = start;
        for (const int letter : word) index += letter * *weight++;
        add(index);
      }
    }
    for (std::size_t split = 1; split < runs.size(); ++split)
      runs_.push_back(std::move(runs[split]));
  }

  static void advance(Word& word, int dim) {
    for (auto letter = word.rbegin(); letter != word.rend() && ++*letter == dim; ++letter) {
      *letter = 0;
    }
  }

  std::vector<Run> runs_;
};

/// The multiply-adds of one step of the walk.
constexpr Index step_cost(int dim, int depth, Walked words) {
  Index cost = 0;
  for (int level = 1; level <= depth; ++level) {
    Index count = 0;
    for (int letters = 1; letters <= dim; ++letters) {
      count += level_size(words == Walked::all ? dim : letters, level - 1);
    }
    cost += count * (depth + 1 - level);
  }
  return cost;
}

/// The indices in a RebuildTable.
constexpr Index rebuild_cost(int dim, int depth) {
  Index cost = 0;
  for (int level = 2; level <= depth; ++level) {
    Index interleavings = 1;
    for (int split = 1; split < level; ++split) {
      interleavings = interleavings * (level + 1 - split) / split;
      for (int above = 1; above < dim; ++above) {
        cost += level_size(above, split) * level_size(above + 1, level - 1 - split) *
                (interleavings + 2);
      }
    }
  }
  return cost;
}

/// The rebuild cancels more with each level, and more in low dimensions. Up to this level it keeps
/// a margin to the documented accuracy: 1e-12 in double and 1e-5 in float.
template <Real T>
constexpr int max_rebuilt_level(int dim) {
  if (std::same_as<T, double>) return 7;
  return dim == 2 ? 2 : std::min(dim + 1, 5);
}

/// The number of steps above which the Lyndon prefixes are the faster, where they are accurate
/// enough. The levels up to `complete` are wanted in full.
template <Real T>
constexpr Index steps_worth_a_rebuild(int dim, int depth, int complete) {
  constexpr Index never = std::numeric_limits<Index>::max();
  if (depth < 3 || complete > max_rebuilt_level<T>(dim)) return never;
  // In multiply-adds: the Lyndon set has more short loops, and an index of the table costs four.
  const Index saving = step_cost(dim, depth, Walked::all) -
                       step_cost(dim, depth, Walked::lyndon_prefixes) - 4 * dim * depth;
  return saving > 0 ? 4 * rebuild_cost(dim, complete) / saving : never;
}

}  // namespace sigrep::detail
