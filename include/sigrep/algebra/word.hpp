#pragma once

#include <sigrep/algebra/shape.hpp>
#include <sigrep/core/error.hpp>
#include <span>
#include <string>
#include <vector>

namespace sigrep {

/// A sequence of letters, the earliest first. Letters count from 0.
using Word = std::vector<int>;

/// The position of `word` among a tensor's coefficients: by length, then lexicographically.
inline Index word_index(std::span<const int> word, int dim) {
  Index index = 0;
  for (const int letter : word) {
    require(letter >= 0 && letter < dim, "word: letter ", letter, " is outside 0 ... ", dim - 1);
    index = index * dim + 1 + letter;
    require(index < max_tensor_size, "word: too long for any tensor of dimension ", dim);
  }
  return index;
}

/// The word at a position among a tensor's coefficients.
inline Word word_at(Index index, int dim) {
  require(index >= 0 && dim >= 1, "word_at: no word at index ", index, " in dimension ", dim);
  Word word;
  for (; index > 0; index = (index - 1) / dim) {
    word.insert(word.begin(), static_cast<int>((index - 1) % dim));
  }
  return word;
}

namespace detail {

inline std::string letter_name(int letter, std::span<const std::string> channels) {
  if (channels.empty()) return std::to_string(letter);
  require(letter >= 0 && letter < std::ssize(channels), "channels: no name for letter ", letter);
  return channels[static_cast<std::size_t>(letter)];
}

}  // namespace detail

/// "(0,1)", or "(time,price)" with the channels' names.
inline std::string word_name(std::span<const int> word,
                             std::span<const std::string> channels = {}) {
  std::string name = "(";
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (i > 0) name += ',';
    name += detail::letter_name(word[i], channels);
  }
  return name + ")";
}

}  // namespace sigrep
