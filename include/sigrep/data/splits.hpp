#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sigrep/core/random.hpp>
#include <sigrep/data/series.hpp>
#include <vector>

namespace sigrep {

/// Data to learn from, and data to judge the result on. Empty series are in neither.
struct Split {
  std::vector<Series> train;     ///< To learn from.
  std::vector<Series> held_out;  ///< To judge on.
};

namespace detail {
/// How many of `count` things to hold out: at least one and never all, if there are two.
inline Index held_out_count(Index count, double share) {
  require(is_finite(share) && share > 0 && share < 1,
          "held-out share: expected a number between 0 and 1, got ", share);
  const Index wanted = std::lround(share * static_cast<double>(count));
  return count < 2 ? 0 : std::clamp<Index>(wanted, 1, count - 1);
}

/// The lengths of the series that have something to forecast, sorted.
inline std::vector<Index> sorted_lengths(SeriesSpan data) {
  std::vector<Index> lengths;
  for (const Series& series : data) {
    if (series.size() > 1) lengths.push_back(series.size());
  }
  std::sort(lengths.begin(), lengths.end());
  return lengths;
}
}  // namespace detail

/// A series of more rows than this is cut into windows for training.
inline constexpr Index longest_whole_series = 512;

/// Whether the data is a few or long feeds, rather than many independent short series.
inline bool is_feed(SeriesSpan data) {
  const std::vector<Index> lengths = detail::sorted_lengths(data);
  return lengths.size() < 16 || lengths[lengths.size() / 2] > longest_whole_series;
}

/// Holds out a random share of the series.
inline Split split_by_series(SeriesSpan data, double share, std::uint64_t seed = 0) {
  std::vector<const Series*> order;
  for (const Series& series : data) {
    if (!series.empty()) order.push_back(&series);
  }
  Random(seed, 0x5b117).shuffle(order);
  const Index held_out = detail::held_out_count(std::ssize(order), share);
  Split split;
  for (const Series* series : order) {
    (std::ssize(split.held_out) < held_out ? split.held_out : split.train).push_back(*series);
  }
  return split;
}

/// Holds out the last share of each series' rows. The held-out series keep their earlier rows as
/// history that is not scored.
inline Split split_by_time(SeriesSpan data, double share) {
  Split split;
  for (const Series& series : data) {
    if (series.empty()) continue;
    const Index first = series.first_scored();
    const Index cut = series.size() - detail::held_out_count(series.size() - first, share);
    split.train.push_back(series.slice(0, cut));
    split.train.back().score_from(first);
    split.train.back().hide_from(series.first_hidden());
    if (cut == series.size()) continue;
    split.held_out.push_back(series);
    split.held_out.back().score_from(cut);
  }
  return split;
}

/// Splits feeds by time, and anything else by series, unless that would leave too few on a side.
inline Split hold_out(SeriesSpan data, double share, std::uint64_t seed = 0) {
  if (!is_feed(data)) {
    Split split = split_by_series(data, share, seed);
    if (!is_feed(split.train) && !detail::sorted_lengths(split.held_out).empty()) return split;
  }
  return split_by_time(data, share);
}

}  // namespace sigrep
