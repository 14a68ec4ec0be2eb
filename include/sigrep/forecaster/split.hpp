#pragma once

#include <algorithm>
#include <sigrep/data/splits.hpp>
#include <vector>

namespace sigrep {

/// The split that a Forecaster validates on. Series that share a clock also share their luck, so
/// the end of each is held out. Whole series are if they are short, or far more than their rows, as
/// subjects and simulated paths are.
inline Split hold_out_by_shape(SeriesSpan data, double share, std::uint64_t seed = 0) {
  constexpr Index fewest_series = 6;
  constexpr Index short_rows = 16;
  constexpr Index series_per_row = 40;
  const std::vector<Index> lengths = detail::sorted_lengths(data);
  const Index count = std::ssize(lengths);
  if (count >= fewest_series &&
      lengths[lengths.size() / 2] <= std::max(short_rows, count / series_per_row)) {
    Split split = split_by_series(data, share, seed);
    if (!detail::sorted_lengths(split.held_out).empty() &&
        !detail::sorted_lengths(split.train).empty())
      return split;
  }
  return split_by_time(data, share);
}

}  // namespace sigrep
