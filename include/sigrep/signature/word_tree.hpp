#pragma once

#include <algorithm>
#include <sigrep/algebra/word.hpp>
#include <utility>
#include <vector>

namespace sigrep {

/// The most letters that a WordSet may have, in all of its words together.
inline constexpr Index max_word_set_letters = Index{1} << 24;

/// Words with `size()` and `[i]`, such as a std::vector or a std::array.
template <class W>
concept WordList = requires(const W& words, std::size_t i) {
  words.size();
  words.begin();
  { words[i] } -> std::same_as<const Word&>;
};

namespace detail {

/// Some words and all their prefixes, by length and then lexicographically. Node 0 is the empty
/// word, and the children of a node are consecutive.
class WordTree {
 public:
  struct Node {
    int parent = 0;
    int letter = 0;  ///< The last one.
    int height = 0;  ///< The number of levels below it.
    int first_child = 0;
    int children = 0;
  };

  /// The words must be valid.
  template <WordList Words>
  explicit WordTree(const Words& words) : nodes_(1), places_(words.size()) {
    std::vector<std::size_t> growing(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) growing[i] = i;
    for (std::size_t level = 0; !growing.empty(); ++level) {
      std::erase_if(growing, [&](std::size_t i) { return words[i].size() == level; });
      add_level(words, level, growing);
    }
    for (int node = size() - 1; node > 0; --node) {
      Node& parent = nodes_.data()[(*this)[node].parent];
      parent.height = std::max(parent.height, (*this)[node].height + 1);
      parent.first_child = node;
      ++parent.children;
    }
    find_splits();
  }

  int size() const { return static_cast<int>(nodes_.size()); }
  const Node& operator[](int node) const { return nodes_.data()[node]; }

  /// The node of each of the given words.
  const std::vector<int>& places() const { return places_; }

  /// Whether the tree holds the suffixes of its words too, which Chen's identity reads.
  bool has_suffixes() const { return !split_starts_.empty(); }

  /// Each way to cut a word into two that are not empty, as a pair of nodes.
  std::span<const std::pair<int, int>> splits(int node) const {
    const auto start = split_starts_.begin() + node;
    return {splits_.data() + start[0], start[1] - start[0]};
  }

 private:
  template <WordList Words>
  void add_level(const Words& words, std::size_t level, const std::vector<std::size_t>& growing) {
    std::vector<std::pair<int, int>> edges;
    edges.reserve(growing.size());
    for (const std::size_t i : growing) edges.emplace_back(places_[i], words[i][level]);
    std::sort(edges.begin(), edges.end());
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    for (const std::size_t i : growing) {
      const auto edge =
          std::lower_bound(edges.begin(), edges.end(), std::pair(places_[i], words[i][level]));
      places_[i] = size() + static_cast<int>(edge - edges.begin());
    }
    for (const auto& [parent, letter] : edges)
      nodes_.push_back({.parent = parent, .letter = letter});
  }

  /// The child of `node` with this letter, or -1.
  int child(int node, int letter) const {
    const auto first = nodes_.begin() + (*this)[node].first_child;
    const auto end = first + (*this)[node].children;
    const auto found =
        std::partition_point(first, end, [&](const Node& other) { return other.letter < letter; });
    return found != end && found->letter == letter ? static_cast<int>(found - nodes_.begin()) : -1;
  }

  /// The splits of w i are (u, v i) for each split (u, v) of w, and (w, i).
  void find_splits() {
    split_starts_ = {0, 0};
    for (int node = 1; node < size(); ++node) {
      const int parent = (*this)[node].parent;
      const auto start = split_starts_.begin() + parent;
      for (std::size_t i = start[0]; parent > 0 && i <= start[1]; ++i) {
        const auto [prefix, rest] = i < start[1] ? splits_[i] : std::pair(parent, 0);
        splits_.emplace_back(prefix, child(rest, (*this)[node].letter));
        if (splits_.back().second >= 0) continue;
        splits_ = {};
        split_starts_ = {};
        return;
      }
      split_starts_.push_back(splits_.size());
    }
  }

  std::vector<Node> nodes_;
  std::vector<int> places_;
  std::vector<std::pair<int, int>> splits_;
  std::vector<std::size_t> split_starts_;
};

}  // namespace detail
}  // namespace sigrep
