#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <ranges>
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

template <class Range>
concept ReadingRange = std::ranges::random_access_range<Range> &&
                       std::same_as<std::ranges::range_value_t<Range>, TimedReading>;

/// Collects readings in any order, and hands them out series by series. They wait in a fixed number
/// of bins, whose ends stay in the cache; a list for each series would miss it on every shuffled
/// row.
class ReadingBins {
 public:
  void add(std::size_t series, std::span<const TimedReading> readings) {
    std::unique_ptr<Bin>& bin = bins_[series % bin_count];
    if (!bin) bin = std::make_unique<Bin>();
    for (const TimedReading& reading : readings) {
      bin->readings.emplace_back(reading).series = static_cast<std::uint32_t>(series);
    }
  }

  /// Calls `use(readings)` for each series that has any, with them in the order of their arrival.
  template <std::invocable<std::span<TimedReading>> Use>
  void drain(Use&& use) {
    std::vector<TimedReading> grouped;
    for (std::unique_ptr<Bin>& stored : bins_) {
      const std::unique_ptr<Bin> taken = std::move(stored);
      if (!taken) continue;
      auto& bin = taken->readings;
      // A counting sort by series. Each count becomes a start, and then an end.
      std::vector<std::size_t> places;
      for (const TimedReading& reading : bin) {
        const std::size_t series = reading.series / bin_count;
        if (series >= places.size()) places.resize(series + 1);
        ++places[series];
      }
      if (places.size() == 1) {
        use(std::ranges::subrange(bin));
        continue;
      }
      std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
      grouped.resize(bin.size());
      for (const TimedReading& reading : bin)
        grouped[places[reading.series / bin_count]++] = reading;
      for (std::size_t start = 0; const std::size_t end : places) {
        if (end > start) use(std::span(grouped).subspan(start, end - start));
        start = end;
      }
    }
  }

 private:
  static constexpr std::size_t bin_count = 256;

  // A deque grows without copying, and its own arena keeps its blocks together.
  struct Bin {
    std::pmr::monotonic_buffer_resource arena;
    std::pmr::deque<TimedReading> readings{&arena};
  };

  std::array<std::unique_ptr<Bin>, bin_count> bins_;
};

/// Sorts readings into a series, and averages those that share a time and a channel; `merged`
/// counts the extra ones. They are added in order of value, so the file's order cannot matter.
Series build_series(const ReadingRange auto& all, Index channels, Index& merged) {
  const auto key = [](const TimedReading& one) {
    return std::tuple(one.time, one.channel, one.value);
  };
  if (!std::ranges::is_sorted(all, {}, key)) std::ranges::sort(all, {}, key);
  Series series(channels);
  std::vector<Reading> row;
  double count = 0;
  for (auto next = all.begin(); next != all.end();) {
    const TimedReading& reading = *next++;
    if (!row.empty() && row.back().channel == reading.channel) {
      ++merged;
      row.back().value = std::lerp(row.back().value, reading.value, 1 / ++count);
    } else {
      row.push_back({reading.channel, reading.value});
      count = 1;
    }
    if (next != all.end() && next->time == reading.time) continue;
    series.push_back(reading.time, row);
    row.clear();
  }
  return series;
}

}  // namespace sigrep::detail
