#pragma once

#include <algorithm>
#include <sigrep/core/lanes.hpp>
#include <utility>

// What passes between the lanes of a skewed pair.

namespace sigrep::detail {

/// Moves each lane to the next one, and puts `first` into lane 0.
template <Real T>
[[gnu::always_inline]] inline Lanes<T> to_next_lane(Lanes<T> lanes, T first) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(lanes, broadcast(first), lane_count<T>, Lane...);
  }(std::make_integer_sequence<int, lane_count<T> - 1>{});
}

/// Moves each lane to the one before it, and puts `last` into the last.
template <Real T>
[[gnu::always_inline]] inline Lanes<T> to_previous_lane(Lanes<T> lanes, T last) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(lanes, broadcast(last), (Lane + 1)...);
  }(std::make_integer_sequence<int, lane_count<T>>{});
}

template <Real T>
T greatest_lane(Lanes<T> lanes) {
  T greatest = lanes[0];
  for (int lane = 1; lane < lane_count<T>; ++lane) greatest = std::max(greatest, lanes[lane]);
  return greatest;
}

}  // namespace sigrep::detail
