#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sigrep::detail {

/// Numbers names in the order in which they first appear. The table is flat, because in a shuffled
/// file every row looks a name up, and std::unordered_map misses the cache three times for each.
class NameIndex {
 public:
  std::size_t operator()(std::string_view name) {
    if (entries_.empty() || name != entries_[last_].name) {
      std::uint32_t& slot = slot_of(name);
      if (slot == 0) {
        entries_.push_back({std::string(name)});
        slot = static_cast<std::uint32_t>(size());
      }
      last_ = slot - 1;
      if (4 * size() > slots_.size()) grow();
    }
    ++entries_[last_].uses;
    return last_;
  }

  std::size_t size() const { return entries_.size(); }
  const std::string& name(std::size_t number) const { return entries_[number].name; }

  /// The numbers, sorted by name. Shorter names come first, which orders whole numbers by value.
  std::vector<std::size_t> sorted() const {
    std::vector<std::size_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t number) {
      return std::pair(name(number).size(), std::string_view(name(number)));
    });
    return order;
  }

  /// A name that may be a slip, and the one that it resembles, or nulls. They differ in letter case
  /// alone; or the first is used once, the second often, and they differ by a letter, not a digit.
  std::pair<const std::string*, const std::string*> suspect() const {
    std::unordered_map<std::string, const std::string*> spellings, rare;
    for (const Entry& entry : entries_) {
      if (std::ranges::none_of(entry.name, is_letter)) continue;
      const auto [place, is_new] = spellings.try_emplace(lower(entry.name), &entry.name);
      if (!is_new) return {&entry.name, place->second};
    }
    const auto often = [](const Entry& entry) { return entry.uses >= 5; };
    if (std::ranges::none_of(entries_, often)) return {};
    for (const Entry& entry : entries_) {
      if (entry.uses > 1) continue;
      for (std::string& key : near_spellings(entry.name)) rare.emplace(std::move(key), &entry.name);
    }
    for (const Entry& entry : entries_) {
      if (rare.empty() || !often(entry)) continue;
      for (const std::string& key : near_spellings(entry.name)) {
        if (const auto found = rare.find(key); found != rare.end())
          return {found->second, &entry.name};
      }
    }
    return {};
  }

 private:
  struct Entry {
    std::string name;
    std::size_t uses = 0;
  };

  // The name, and the name less any one character but a digit. Short codes are all near each other.
  static std::vector<std::string> near_spellings(const std::string& name) {
    std::vector<std::string> keys{lower(name)};
    for (std::size_t i = 0; i < name.size() && name.size() <= 40; ++i) {
      const bool last_mark = i + 1 == name.size() && !is_letter(name[i]);
      if (is_digit(name[i]) || (std::ranges::count_if(name, is_letter) < 4 && !last_mark)) continue;
      keys.push_back(lower(name).erase(i, 1));
    }
    return keys;
  }

  std::uint32_t& slot_of(std::string_view name) {
    for (std::size_t at = std::hash<std::string_view>()(name);; ++at) {
      std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == 0 || entries_[slot - 1].name == name) return slot;
    }
  }

  void grow() {
    slots_.assign(2 * slots_.size(), 0);
    for (std::uint32_t number = 0; number < size(); ++number) slot_of(name(number)) = number + 1;
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16);  // a number + 1, or 0
  std::size_t last_ = 0;
};

}  // namespace sigrep::detail
