#pragma once

#include <algorithm>
#include <iomanip>
#include <limits>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <span>
#include <vector>

#include <Eigen/Core>

namespace sigrep {

/// The value of one channel at one time.
struct Reading {
  Index channel = 0;  ///< Counted from 0.
  double value = 0;   ///< In the user's units.
};

namespace detail {
/// Throws unless low <= value <= high.
inline void require_within(const char* name, double value, double low, double high) {
  require(is_finite(value) && value >= low && value <= high, name, ": expected a number from ", low,
          " to ", high, ", got ", value);
}

/// Throws unless `time` is finite and, if `has_previous`, later than `previous`.
inline void require_next_time(double time, bool has_previous, double previous, Index row) {
  require(is_finite(time), "observation ", row, ": expected a finite time, got ", time);
  require(!has_previous || time > previous, std::setprecision(15), "observation ", row,
          ": times must increase, got ", time, " after ", previous);
}

/// Throws unless `time` is finite and no earlier than the `last` observation.
inline void require_query_time(double time, double last) {
  require(is_finite(time) && time >= last, std::setprecision(15),
          "predict: expected a time no earlier than the last observation at ", last, ", got ",
          time);
}

/// Throws unless the readings are finite, and their channels increase within [0, channels).
inline void require_readings(std::span<const Reading> readings, Index channels, Index row) {
  Index previous = -1;
  for (const auto& [channel, value] : readings) {
    require(channel >= 0 && channel < channels, "observation ", row, ": channel ", channel,
            " is outside 0 to ", channels - 1);
    require(channel > previous, "observation ", row, ": channels must increase, got ", channel,
            " after ", previous);
    require(is_finite(value), "observation ", row, ", channel ", channel,
            ": expected a finite number, got ", value, "; leave a missing value out or mask it");
    previous = channel;
  }
}

/// Replaces `readings` by the entries of the Eigen vector `values` for which `mask[c]` holds.
template <class Values, class Mask>
void gather_readings(const Values& values, const Mask& mask, std::vector<Reading>& readings) {
  require(static_cast<Index>(mask.size()) == values.size(), "mask: expected ", values.size(),
          " entries, got ", mask.size());
  readings.clear();
  for (decltype(mask.size()) entry = 0; entry < mask.size(); ++entry) {
    const auto channel = static_cast<Index>(entry);
    if (mask[entry]) readings.push_back({channel, static_cast<double>(values(channel))});
  }
}
}  // namespace detail

/// An irregularly and partly observed time series, in the user's units.
/// A row is one time with the readings made at it. Times strictly increase, and all is finite.
/// A row without readings marks the start of a series whose first observation comes late.
class Series {
 public:
  /// An empty series. A model with more channels takes the others as never observed.
  explicit Series(Index channels) : channels_(channels) {
    require(channels >= 1, "series: expected at least one channel, got ", channels);
  }

  /// Appends a row; `readings` are in the order of their channels.
  void push_back(double time, std::span<const Reading> readings) {
    detail::require_next_time(time, !empty(), empty() ? 0 : times_.back(), size());
    detail::require_readings(readings, channels_, size());
    times_.push_back(time);
    readings_.insert(readings_.end(), readings.begin(), readings.end());
    ends_.push_back(readings_.size());
  }

  /// Appends the entries of the vector `values` for which `mask[channel]` holds.
  template <class Derived, class Mask>
  void push_back(double time, const Eigen::DenseBase<Derived>& values, const Mask& mask) {
    require(values.size() == channels_, "observation ", size(), ": expected ", channels_,
            " channels, got ", values.size());
    std::vector<Reading> readings;
    detail::gather_readings(values, mask, readings);
    push_back(time, readings);
  }

  /// Appends a complete observation.
  template <class Derived>
  void push_back(double time, const Eigen::DenseBase<Derived>& values) {
    push_back(time, values, Eigen::ArrayX<bool>::Constant(values.size(), true));
  }

  /// One series serves wherever several are taken.
  operator std::span<const Series>() const { return {this, 1}; }

  /// The number of channels.
  Index channels() const { return channels_; }

  /// The number of rows.
  Index size() const { return std::ssize(times_); }

  /// Whether there is no row.
  bool empty() const { return times_.empty(); }

  /// The times of all rows.
  std::span<const double> times() const { return times_; }

  /// The time of one row.
  double time(Index row) const { return times_[static_cast<std::size_t>(row)]; }

  /// The readings of one row, in the order of their channels.
  std::span<const Reading> readings(Index row) const {
    const auto end = ends_.begin() + row;
    const std::size_t first = row == 0 ? 0 : end[-1];
    return {readings_.data() + first, *end - first};
  }

  /// The number of rows at or before `time`, or only those before it if `strictly`.
  Index rows_until(double time, bool strictly = false) const {
    const auto [at, after] = std::equal_range(times_.begin(), times_.end(), time);
    return (strictly ? at : after) - times_.begin();
  }

  /// A copy of the rows [first, last), all scored and none hidden.
  Series slice(Index first, Index last) const {
    require(0 <= first && first <= last && last <= size(), "slice: rows ", first, " to ", last,
            " are not within a series of ", size());
    Series part(channels_);
    for (Index row = first; row < last; ++row) part.push_back(time(row), readings(row));
    return part;
  }

  /// Makes the rows before `row` history: training and evaluation read them but do not score them.
  void score_from(Index row) {
    require(row >= 0, "score_from: expected a row of 0 or more, got ", row);
    first_scored_ = row;
  }

  /// Withholds the rows from `row` on: training and evaluation score them but do not read them.
  void hide_from(Index row) {
    require(row >= 1, "hide_from: the first row must stay visible, got ", row);
    first_hidden_ = row;
  }

  /// The first row that is scored, or size().
  Index first_scored() const { return std::min(first_scored_, size()); }

  /// The first row that is withheld, or size().
  Index first_hidden() const { return std::min(first_hidden_, size()); }

 private:
  Index channels_;
  std::vector<double> times_;
  std::vector<Reading> readings_;
  std::vector<std::size_t> ends_;
  Index first_scored_ = 0;
  Index first_hidden_ = std::numeric_limits<Index>::max();
};

/// Any number of series, such as a std::vector<Series> or a single Series.
using SeriesSpan = std::span<const Series>;

}  // namespace sigrep
