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

/// A stable counting sort of `readings` into `sorted`, by a `key` below `keys`. It returns the
/// groups that are not empty.
template <ReadingRange Readings, std::invocable<const TimedReading&> Key>
std::vector<std::span<TimedReading>> distribute(const Readings& readings, std::size_t keys, Key key,
                                                std::vector<TimedReading>& sorted) {
  std::vector<std::size_t> places(keys);  // each count becomes a start, and then an end
  for (const TimedReading& reading : readings) ++places[key(reading)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  sorted.resize(readings.size());
  for (const TimedReading& reading : readings) sorted[places[key(reading)]++] = reading;
  std::vector<std::span<TimedReading>> groups;
  for (std::size_t start = 0; const std::size_t end : places) {
    if (end > start) groups.push_back(std::span(sorted).subspan(start, end - start));
    start = end;
  }
  return groups;
}

/// Sorts by time, channel and value. A long series is first cut into equal spans of time, `rounds`
/// times over, which for evenly spread times takes the log n out of the cost.
void sort_readings(const ReadingRange auto& all, int rounds = 3) {
  const auto key = [](const TimedReading& one) {
    return std::tuple(one.time, one.channel, one.value);
  };
  if (std::ranges::is_sorted(all, {}, key)) return;
  if (rounds == 0 || all.size() < 512) return void(std::ranges::sort(all, {}, key));
  const auto [first, last] = std::ranges::minmax(all, {}, &TimedReading::time);
  const double start = first.time, length = last.time - start;
  if (length == 0 || !is_finite(length)) return sort_readings(all, 0);
  const std::size_t spans = std::min<std::size_t>(all.size() / 32, 512);
  const auto span_of = [=](const TimedReading& one) {
    return static_cast<std::size_t>((one.time - start) / length * static_cast<double>(spans));
  };
  std::vector<TimedReading> sorted;
  for (const auto group : distribute(all, spans + 1, span_of, sorted))
    sort_readings(group, rounds - 1);
  std::ranges::copy(sorted, all.begin());
}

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
      if (!taken || taken->readings.empty()) continue;
      auto& bin = taken->readings;
      const std::size_t last = std::ranges::max_element(bin, {}, &TimedReading::series)->series;
      if (last < bin_count) {
        use(std::ranges::subrange(bin));
        continue;
      }
      const auto series = [](const TimedReading& reading) { return reading.series / bin_count; };
      for (const auto group : distribute(bin, last / bin_count + 1, series, grouped)) use(group);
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
  sort_readings(all);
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
