#pragma once

// Two signs that an id or a channel's name was mistyped.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <sigrep/io/name_index.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sigrep::detail {

/// A name that may be a slip, and the one that it resembles.
using Slip = std::optional<std::pair<std::string, std::string>>;

/// Two names that differ in letter case alone.
inline Slip case_twins(const NameIndex& names) {
  NameIndex folded;
  std::vector<const std::string*> firsts;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::string& one = names.name(at);
    if (std::ranges::none_of(one, is_letter)) continue;
    const std::size_t number = folded(lower(one));
    if (number < firsts.size()) return std::pair(one, *firsts[number]);
    firsts.push_back(&one);
  }
  return {};
}

/// The name, and the name less any one character but a digit. Short codes are all near each other.
inline std::vector<std::string> near_spellings(const std::string& name) {
  std::vector<std::string> keys{lower(name)};
  for (std::size_t i = 0; i < name.size() && name.size() <= 40; ++i) {
    const bool last_mark = i + 1 == name.size() && !is_letter(name[i]);
    if (is_digit(name[i]) || (std::ranges::count_if(name, is_letter) < 4 && !last_mark)) continue;
    keys.push_back(lower(name).erase(i, 1));
  }
  return keys;
}

/// A name that is used once, and differs by a letter, not a digit, from one that is used often.
inline Slip misspelt(const NameIndex& names) {
  const std::vector<std::uint32_t> uses = names.uses();
  if (std::ranges::count(uses, NameIndex::often) == 0) return {};
  std::unordered_map<std::string, const std::string*> rare;
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (uses[at] != 1) continue;
    for (std::string& key : near_spellings(names.name(at)))
      rare.emplace(std::move(key), &names.name(at));
  }
  for (std::size_t at = 0; at < uses.size() && !rare.empty(); ++at) {
    if (uses[at] < NameIndex::often) continue;
    for (const std::string& key : near_spellings(names.name(at))) {
      const auto found = rare.find(key);
      if (found == rare.end() || same_ignoring_case(*found->second, names.name(at))) continue;
      return std::pair(*found->second, names.name(at));
    }
  }
  return {};
}

}  // namespace sigrep::detail
