#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sigrep::detail {

/// Numbers names in the order in which they first appear. In a shuffled file every row looks one
/// up, so the table is flat and holds short names itself: one miss of the cache, which `prefetch`
/// hides.
class NameIndex {
 public:
  /// Uses are counted up to this.
  static constexpr std::uint32_t often = 5;

  std::size_t operator()(std::string_view name) {
    const std::uint64_t key = key_of(name);
    Slot& slot = find(
        key, [&](const Slot& other) { return name.size() < 8 || names_[other.number] == name; });
    if (slot.uses == 0) {
      slot = {key, static_cast<std::uint32_t>(size())};
      names_.emplace_back(name);
    }
    slot.uses = std::min(slot.uses + 1, often);
    const std::size_t number = slot.number;
    if (2 * size() > slots_.size()) grow();
    return number;
  }

  void prefetch(std::string_view name) const { __builtin_prefetch(&slots_[home(key_of(name))]); }

  std::size_t size() const { return names_.size(); }
  const std::string& name(std::size_t number) const { return names_[number]; }

  /// The numbers, sorted by name. Shorter names come first, which orders whole numbers by value.
  std::vector<std::size_t> sorted() const {
    std::vector<std::size_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t number) {
      return std::pair(name(number).size(), std::string_view(name(number)));
    });
    return order;
  }

  /// For each name, how often it was looked up.
  std::vector<std::uint32_t> uses() const {
    std::vector<std::uint32_t> counts(size());
    for (const Slot& slot : slots_) {
      if (slot.uses > 0) counts[slot.number] = slot.uses;
    }
    return counts;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t number = 0;
    std::uint32_t uses = 0;  // 0 in a free slot
  };

  // Up to 7 bytes follow a 1 and are the key; a longer name has a hash with the top bit set.
  static std::uint64_t key_of(std::string_view name) {
    if (name.size() >= 8) return std::hash<std::string_view>()(name) | std::uint64_t{1} << 63;
    std::uint64_t key = 1;
    for (const char byte : name) key = key << 8 | static_cast<unsigned char>(byte);
    return key;
  }

  // Fibonacci hashing: the top bits of the key times 2^64 over the golden ratio.
  std::size_t home(std::uint64_t key) const { return key * 0x9E3779B97F4A7C15U >> (64 - bits_); }

  template <std::predicate<const Slot&> Same>
  Slot& find(std::uint64_t key, Same same) {
    for (std::size_t at = home(key);; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.uses == 0 || (slot.key == key && same(slot))) return slot;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::size_t{1} << ++bits_))) {
      if (slot.uses > 0) find(slot.key, [](const Slot&) { return false; }) = slot;
    }
  }

  std::vector<std::string> names_;
  int bits_ = 4;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << bits_);
};

}  // namespace sigrep::detail
