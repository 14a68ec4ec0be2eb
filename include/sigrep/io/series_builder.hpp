#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <sigrep/data/series.hpp>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace sigrep::detail {

/// A reading with its series and its time, as a file gives it.
struct TimedReading {
  double time, value;
  std::uint32_t series, channel;
};

/// Collects readings in any order, and hands them out series by series. They wait in a fixed number
/// of bins, whose ends stay in the cache; a list for each series would miss it on every shuffled
/// row.
class ReadingBins {
 public:
  void add(const TimedReading& reading) {
    const std::size_t bin = reading.series % bin_count;
    if (bin >= bins_.size()) bins_.resize(bin + 1);
    bins_[bin].push_back(reading);
  }

  /// Calls `use(readings)` for each series that has any, with them in the order of their arrival.
  template <std::invocable<std::span<TimedReading>> Use>
  void drain(Use&& use) {
    std::vector<TimedReading> spare;
    for (std::vector<TimedReading>& stored : bins_) {
      std::vector<TimedReading> bin = std::move(stored);
      const bool grouped = std::ranges::is_sorted(bin, {}, &TimedReading::series);
      if (!grouped) group(bin, spare);
      for (std::span<TimedReading> rest = grouped ? bin : spare; !rest.empty();) {
        const auto end = std::ranges::upper_bound(rest, rest[0].series, {}, &TimedReading::series);
        use(std::span(rest.begin(), end));
        rest = {end, rest.end()};
      }
    }
  }

 private:
  static constexpr std::size_t bin_count = 256;

  // A counting sort by series.
  static void group(const std::vector<TimedReading>& bin, std::vector<TimedReading>& grouped) {
    std::vector<std::size_t> starts(
        std::ranges::max(bin, {}, &TimedReading::series).series / bin_count + 2);
    for (const TimedReading& reading : bin) ++starts[reading.series / bin_count + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    grouped.resize(bin.size());
    for (const TimedReading& reading : bin) grouped[starts[reading.series / bin_count]++] = reading;
  }

  std::vector<std::vector<TimedReading>> bins_;
};

/// Sorts readings into a series, and averages those that share a time and a channel; `merged`
/// counts the extra ones. They are added in order of value, so the file's order cannot matter.
inline Series build_series(std::span<TimedReading> all, Index channels, Index& merged) {
  const auto key = [](const TimedReading& one) {
    return std::tuple(one.time, one.channel, one.value);
  };
  if (!std::ranges::is_sorted(all, {}, key)) std::ranges::sort(all, {}, key);
  Series series(channels);
  std::vector<Reading> row;
  double count = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const TimedReading& reading = all[i];
    if (!row.empty() && row.back().channel == reading.channel) {
      ++merged;
      row.back().value = std::lerp(row.back().value, reading.value, 1 / ++count);
    } else {
      row.push_back({reading.channel, reading.value});
      count = 1;
    }
    if (i + 1 < all.size() && all[i + 1].time == reading.time) continue;
    series.push_back(reading.time, row);
    row.clear();
  }
  return series;
}

}  // namespace sigrep::detail
