#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <sigrep/algebra/word.hpp>
#include <string>
#include <vector>

namespace sigrep {

/// The Lyndon words up to length `depth`, ordered by length and then lexicographically.
inline std::vector<Word> lyndon_words(int dim, int depth) {
  require(dim >= 1 && depth >= 1 && detail::capped_tensor_size(dim, depth) <= max_tensor_size,
          "lyndon_words: no tensor has dimension ", dim, " and depth ", depth);
  const auto longest = static_cast<std::size_t>(depth);
  std::vector<std::vector<Word>> levels(longest);
  // Duval's rule for the next word: repeat this one, drop trailing top letters, raise the last.
  for (Word word{0}; !word.empty();) {
    levels[word.size() - 1].push_back(word);
    for (std::size_t i = 0; word.size() < longest; ++i) word.push_back(word[i]);
    while (!word.empty() && word.back() == dim - 1) word.pop_back();
    if (!word.empty()) ++word.back();
  }
  std::vector<Word> words;
  for (auto& level : levels) std::move(level.begin(), level.end(), std::back_inserter(words));
  return words;
}

namespace detail {

/// A Lyndon word's bracket is [u, v], with v its least proper suffix. Returns the length of u.
inline std::size_t standard_split(std::span<const int> word) {
  std::size_t best = 1;
  for (std::size_t split = 2; split < word.size(); ++split) {
    if (std::ranges::lexicographical_compare(word.subspan(split), word.subspan(best))) best = split;
  }
  return best;
}

/// Where each Lyndon word stands among a tensor's coefficients. It ascends.
class LyndonIndex {
 public:
  LyndonIndex(int dim, int depth) : starts_(static_cast<std::size_t>(depth) + 2) {
    for (const Word& word : lyndon_words(dim, depth)) {
      ++starts_[word.size() + 1];
      indices_.push_back(static_cast<std::uint32_t>(word_index(word, dim)));
    }
    for (std::size_t level = 1; level < starts_.size(); ++level)
      starts_[level] += starts_[level - 1];
  }

  /// The number of all Lyndon words, and of those shorter than `level`.
  Index size() const { return std::ssize(indices_); }
  Index start(int level) const { return starts_.data()[level]; }

  std::uint32_t operator[](Index position) const { return indices_.data()[position]; }

  /// The position of a word among the Lyndon words, or -1.
  Index find(Index index) const {
    const auto found = std::lower_bound(indices_.begin(), indices_.end(), index);
    return found != indices_.end() && *found == index ? found - indices_.begin() : -1;
  }

 private:
  std::vector<std::uint32_t> indices_;
  std::vector<std::uint32_t> starts_;
};

/// The Lyndon brackets as polynomials in words. The bracket of w is w plus greater words, so their
/// coefficients at the Lyndon words form a triangular matrix with a unit diagonal.
class BracketTable {
 public:
  BracketTable(int dim, int depth) {
    const LyndonIndex lyndon(dim, depth);
    for (const Word& word : lyndon_words(dim, depth)) {
      const Index position = std::ssize(brackets_);
      brackets_.push_back(expand(word, dim, lyndon));
      for (const Term& term : brackets_.back()) {
        const Index target = lyndon.find(term.word);
        if (target > position) triangle_.push_back({target, position, term.factor});
      }
    }
  }

  /// Changes of basis, in place. `T` is the scalar of `V`.
  template <class T, class V>
  void words_to_brackets(V* x) const {
    for (const Entry& entry : triangle_) x[entry.word] += T(-entry.factor) * x[entry.bracket];
  }

  template <class T>
  void words_to_brackets_backward(T* cotangent) const {
    for (auto entry = triangle_.rbegin(); entry != triangle_.rend(); ++entry) {
      cotangent[entry->bracket] += T(-entry->factor) * cotangent[entry->word];
    }
  }

  template <class T>
  void brackets_to_words(T* x) const {
    for (auto entry = triangle_.rbegin(); entry != triangle_.rend(); ++entry) {
      x[entry->word] += T(entry->factor) * x[entry->bracket];
    }
  }

  /// Adds the combination of brackets to a tensor's coefficients.
  template <class T>
  void add_expansion(const T* coordinates, T* tensor) const {
    for (const auto& bracket : brackets_) {
      for (const Term& term : bracket) tensor[term.word] += T(term.factor) * *coordinates;
      ++coordinates;
    }
  }

 private:
  struct Term {
    Index word;
    int factor;
  };
  struct Entry {
    Index word;
    Index bracket;
    int factor;
  };

  std::vector<Term> expand(std::span<const int> word, int dim, const LyndonIndex& lyndon) const {
    if (word.size() == 1) return {{word_index(word, dim), 1}};
    const auto u = word.first(standard_split(word));
    const auto v = word.subspan(u.size());
    const auto terms_of = [&](std::span<const int> part) -> const std::vector<Term>& {
      return brackets_.data()[lyndon.find(word_index(part, dim))];
    };
    // The index of a concatenation a b is index(a) dim^|b| + index(b).
    const Index past_u = level_size(dim, static_cast<int>(u.size()));
    const Index past_v = level_size(dim, static_cast<int>(v.size()));
    std::map<Index, int> sum;
    for (const Term& a : terms_of(u)) {
      for (const Term& b : terms_of(v)) {
        sum[a.word * past_v + b.word] += a.factor * b.factor;
        sum[b.word * past_u + a.word] -= a.factor * b.factor;
      }
    }
    std::vector<Term> terms;
    for (const auto& [index, factor] : sum) {
      if (factor != 0) terms.push_back({index, factor});
    }
    return terms;
  }

  std::vector<std::vector<Term>> brackets_;
  std::vector<Entry> triangle_;  // below the diagonal, by ascending bracket
};

}  // namespace detail

/// The standard bracket of a Lyndon word: "[0,[0,1]]", or the same with the channels' names.
inline std::string bracket_name(std::span<const int> word,
                                std::span<const std::string> channels = {}) {
  require(!word.empty(), "bracket_name: the word is empty");
  if (word.size() == 1) return detail::letter_name(word[0], channels);
  const std::size_t split = detail::standard_split(word);
  return concat('[', bracket_name(word.first(split), channels), ',',
                bracket_name(word.subspan(split), channels), ']');
}

}  // namespace sigrep
