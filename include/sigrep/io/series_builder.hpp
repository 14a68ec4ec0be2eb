#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <sigrep/data/series.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace sigrep::detail {

/// Numbers names in the order in which they first appear.
class NameIndex {
 public:
  std::size_t operator()(const std::string& name) {
    if (names_.empty() || name != names_[last_]) {
      const auto [place, is_new] = numbers_.try_emplace(name, names_.size());
      if (is_new) names_.push_back(name);
      uses_.resize(names_.size());
      last_ = place->second;
    }
    ++uses_[last_];
    return last_;
  }

  const std::vector<std::string>& names() const { return names_; }

  /// A name that may be a slip: one used once where the typical one is used often, or one that
  /// differs from another in letter case alone.
  const std::string* suspect() const {
    const bool repeated = std::reduce(uses_.begin(), uses_.end()) >= 5 * names_.size();
    std::unordered_set<std::string> seen;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if ((repeated && uses_[i] == 1) || !seen.insert(lower(names_[i])).second) return &names_[i];
    }
    return nullptr;
  }

  /// The numbers, sorted by name. Shorter names come first, which orders whole numbers by value.
  std::vector<std::size_t> sorted() const {
    std::vector<std::size_t> order(names_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t number) {
      return std::pair(names_[number].size(), std::string_view(names_[number]));
    });
    return order;
  }

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
  std::vector<std::string> names_;
  std::vector<std::size_t> uses_;
  std::size_t last_ = 0;
};

/// A reading with its time, as a file gives it.
struct TimedReading {
  double time;
  Reading reading;
};

/// Sorts readings into a series, and averages those that share a time and a channel; `merged`
/// counts the extra ones. They are added in order of value, so the file's order cannot matter.
inline Series build_series(std::vector<TimedReading> all, Index channels, Index& merged) {
  const auto key = [](const TimedReading& one) {
    return std::tuple(one.time, one.reading.channel, one.reading.value);
  };
  if (!std::ranges::is_sorted(all, {}, key)) std::ranges::sort(all, {}, key);
  Series series(channels);
  std::vector<Reading> row;
  double count = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto& [time, reading] = all[i];
    if (!row.empty() && row.back().channel == reading.channel) {
      ++merged;
      row.back().value = std::lerp(row.back().value, reading.value, 1 / ++count);
    } else {
      row.push_back(reading);
      count = 1;
    }
    if (i + 1 < all.size() && all[i + 1].time == time) continue;
    series.push_back(time, row);
    row.clear();
  }
  return series;
}

}  // namespace sigrep::detail
