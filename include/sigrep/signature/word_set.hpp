#pragma once

#include <map>
#include <memory>
#include <sigrep/core/finite.hpp>
#include <sigrep/signature/word_walk.hpp>
#include <string>
#include <vector>

namespace sigrep {

/// Words whose signature coefficients are wanted, in the caller's order. It works out once how to
/// compute them, so keep it for further calls. Copies share that plan.
class WordSet {
 public:
  /// Any words over `dim` letters. They may repeat, and the empty word has the coefficient 1.
  template <WordList Words = std::vector<Word>>
  WordSet(int dim, const Words& words) : dim_(dim) {
    require(dim >= 1, "words: expected a dimension of at least 1, got ", dim);
    Index letters = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      require(std::ssize(words[i]) <= max_depth, "word ", i, ": expected at most ", max_depth,
              " letters, got ", words[i].size());
      for (const int letter : words[i]) {
        require(letter >= 0 && letter < dim, "word ", i, ": letter ", letter, " is outside 0 ... ",
                dim - 1);
      }
      letters += std::ssize(words[i]);
    }
    require(letters > 0, "words: expected at least one that is not empty");
    require(letters <= max_word_set_letters, "words: they have ", letters,
            " letters in all, over the limit of 2^24");
    detail::WordTree tree(words);
    detail::WordWalk walk(tree, dim);
    plan_ = std::make_shared<const Plan>(
        Plan{{words.begin(), words.end()}, std::move(tree), std::move(walk)});
  }

  /// The number of letters.
  int dim() const { return dim_; }

  /// The number of words.
  Index size() const { return std::ssize(words()); }

  /// The words as they were given.
  const std::vector<Word>& words() const { return plan_->words; }

  /// A printable name for each; see `word_name`.
  std::vector<std::string> names(const std::vector<std::string>& channels = {}) const {
    std::vector<std::string> names;
    for (const Word& word : words()) names.push_back(word_name(word, channels));
    return names;
  }

  ///@{
  /// The plan, which the engines run.
  const detail::WordTree& tree() const { return plan_->tree; }
  const detail::WordWalk& walk() const { return plan_->walk; }
  ///@}

 private:
  struct Plan {
    std::vector<Word> words;
    detail::WordTree tree;
    detail::WordWalk walk;
  };

  int dim_;
  std::shared_ptr<const Plan> plan_;
};

/// Numbers in a container, such as a std::vector or an Eigen vector.
template <class W>
concept WeightList = requires(const W& weights) {
  weights.size();
  { *weights.begin() } -> std::convertible_to<double>;
};

namespace detail {

/// Throws if the words up to this weight are too many, before any is made. It counts those of each
/// length by their weight.
template <WeightList Weights>
void require_few_words(const Weights& weights, double bound) {
  std::map<double, Index> level{{0.0, 1}};
  std::map<double, Index> letters_of;
  for (const double weight : weights) ++letters_of[weight];
  for (Index length = 1, letters = 0; !level.empty(); ++length) {
    std::map<double, Index> longer;
    for (const auto& [sum, count] : level) {
      for (const auto& [weight, choices] : letters_of) {
        if (sum + weight > bound) break;
        longer[sum + weight] += count * choices;
        letters += count * choices * length;
        require(letters <= max_word_set_letters && length <= max_depth,
                "anisotropic_words: those up to length ", length, " already have ", letters,
                " letters; the limits are 2^24 in all and ", max_depth,
                " each, so lower the bound");
      }
    }
    level = std::move(longer);
  }
}

}  // namespace detail

/// Anisotropic truncation: the words whose letters' weights sum to at most `bound`, by length and
/// then lexicographically, without the empty one. There is a weight for each channel.
template <WeightList Weights = std::vector<double>>
WordSet anisotropic_words(const Weights& channel_weights, double bound) {
  const std::vector<double> weights(channel_weights.begin(), channel_weights.end());
  for (const double weight : weights) {
    require(is_finite(weight) && weight > 0, "weights: expected positive numbers, got ", weight);
  }
  require(is_finite(bound), "bound: expected a finite number, got ", bound);
  bound *= 1 + 1e-12;  // so that 0.1 + 0.2 is within 0.3
  detail::require_few_words(channel_weights, bound);
  std::vector<Word> words(1);
  std::vector<double> sums{0};
  for (std::size_t parent = 0; parent < words.size(); ++parent) {
    for (std::size_t letter = 0; letter < weights.size(); ++letter) {
      if (sums[parent] + weights[letter] > bound) continue;
      sums.push_back(sums[parent] + weights[letter]);
      words.push_back(words[parent]);
      words.back().push_back(static_cast<int>(letter));
    }
  }
  words.erase(words.begin());
  require(!words.empty(), "anisotropic_words: no weight is within the bound ", bound);
  return {static_cast<int>(weights.size()), words};
}

}  // namespace sigrep
