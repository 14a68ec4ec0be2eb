#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/core/storage.hpp>
#include <sigrep/data/splits.hpp>
#include <vector>

namespace sigrep {

/// The value that the share `level` of `values` lies below, or 0 if there are none.
inline double quantile(std::vector<double> values, double level) {
  if (values.empty()) return 0;
  const auto rank = static_cast<Index>(level * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return *(values.begin() + rank);
}

namespace detail {
/// The size past which a deviation is wild: ten times the upper quartile of those that are not 0.
inline double wild_size(std::vector<double> deviations) {
  std::erase(deviations, 0.0);
  for (double& deviation : deviations) deviation = std::abs(deviation);
  return 10 * quantile(std::move(deviations), 0.75);
}

/// The mean with wild values clipped. It leaves the clipped values, less that mean.
inline double robust_centre(std::vector<double>& values) {
  const double median = quantile(values, 0.5);
  Eigen::Map<Eigen::ArrayXd> all(values.data(), std::ssize(values));
  all -= median;
  const double wild = wild_size(values);
  const double offset = all.max(-wild).min(wild).mean();
  all = all.max(-wild).min(wild) - offset;
  return median + offset;
}

/// The times from each row to the next.
inline std::vector<double> row_gaps(SeriesSpan data) {
  std::vector<double> gaps;
  for (const Series& series : data) {
    for (Index row = 1; row < series.size(); ++row) {
      gaps.push_back(series.time(row) - series.time(row - 1));
    }
  }
  return gaps;
}

/// The median gap, without those below a hundredth of the long ones: repeats, or sensors that are
/// logged just after one another.
inline double usual_gap(std::vector<double> gaps) {
  const double negligible = quantile(gaps, 0.9) / 100;
  std::erase_if(gaps, [&](double gap) { return gap < negligible; });
  return quantile(std::move(gaps), 0.5);
}

/// The mean size of the values that are not 0, with wild ones clipped.
inline double mean_size(const std::vector<double>& values) {
  const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
  const auto count = static_cast<double>((all != 0).count());
  return count > 0 ? all.abs().min(wild_size(values)).sum() / count : 0;
}
}  // namespace detail

/// The root mean square, with wild values clipped. It is 0 only if all values are, and rare moves
/// among many zeros stay within a few times it.
inline double robust_rms(const std::vector<double>& values) {
  const double wild = detail::wild_size(values);
  if (wild == 0) return 0;
  const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
  return wild * std::max(std::sqrt((all.abs() / wild).min(1.0).square().mean()), 1.0 / 30);
}

/// The typical sizes of each channel, in the user's units. Wild values hardly move them.
/// A size is 0 if the channel never changes in that way, or was never observed.
struct ChannelScales {
  Vector<Index> count;    ///< The number of readings.
  Vector<double> centre;  ///< Their mean.
  Vector<double> spread;  ///< Their standard deviation.
  Vector<double> step;    ///< The root mean square change over one usual gap.
  Vector<double> move;    ///< The mean size of those changes that are not 0.
  Vector<double> gap;     ///< The median time from one reading to the next.
  Vector<Index> wanders;  ///< 1 if a feed's level drifts, so that old levels say nothing of new.

  /// Zeros for `channels` channels.
  explicit ChannelScales(Index channels)
      : count(Vector<Index>::Zero(channels)),
        centre(Vector<double>::Zero(channels)),
        spread(centre),
        step(centre),
        move(centre),
        gap(centre),
        wanders(count) {}

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("count", self.count);
    visit("centre", self.centre);
    visit("spread", self.spread);
    visit("step", self.step);
    visit("move", self.move);
    visit("gap", self.gap);
    visit("wanders", self.wanders);
  }
};

namespace detail {
/// The channels of the widest series, or 0.
inline Index most_channels(SeriesSpan data) {
  Index channels = 0;
  for (const Series& series : data) channels = std::max(channels, series.channels());
  return channels;
}

/// Throws unless every series fits a model of `dim` channels.
inline void require_channels(SeriesSpan data, Index dim) {
  for (const Series& series : data) {
    require(series.channels() <= dim, "series ", &series - data.data(), ": the model has ", dim,
            " channels, got ", series.channels());
  }
}

/// One channel's readings from all series.
struct ChannelSample {
  std::vector<double> values, changes, gaps;
  std::vector<Index> starts;  // where each series begins in `values`
  const Series* series = nullptr;
  double time = 0;

  void add(const Series& from, double at, double value) {
    if (series == &from) {
      changes.push_back(value - values.back());
      gaps.push_back(at - time);
    } else {
      starts.push_back(std::ssize(values));
    }
    values.push_back(value);
    series = &from;
    time = at;
  }
};

/// Whether the means of each series' eighths explain over a tenth of its variance. That share is
/// near 0 for a stationary process, and about 0.8 for a random walk.
inline bool level_wanders(const Eigen::ArrayXd& values, std::vector<Index> starts) {
  constexpr Index blocks = 8;
  starts.push_back(values.size());
  double between = 0;
  double total = 0;
  for (auto start = starts.begin(); start + 1 != starts.end(); ++start) {
    Eigen::ArrayXd series = values.segment(start[0], start[1] - start[0]);
    series -= series.mean();
    total += series.square().sum();
    const Index length = ceil_div(series.size(), blocks);
    for (Index first = 0; first < series.size(); first += length) {
      const auto block = series.segment(first, std::min(length, series.size() - first));
      between += block.sum() * block.mean();
    }
  }
  return between > total / 10;
}
}  // namespace detail

/// Measures the first `channels` channels; no series may have more. Only a `feed` can wander.
inline ChannelScales fit_channel_scales(SeriesSpan data, Index channels, bool feed) {
  detail::require_channels(data, channels);
  std::vector<detail::ChannelSample> samples(static_cast<std::size_t>(channels));
  for (const Series& series : data) {
    for (Index row = 0; row < series.size(); ++row) {
      for (const auto& [channel, value] : series.readings(row)) {
        samples[static_cast<std::size_t>(channel)].add(series, series.time(row), value);
      }
    }
  }
  ChannelScales scales(channels);
  for (Index channel = 0; channel < channels; ++channel) {
    detail::ChannelSample& sample = samples[static_cast<std::size_t>(channel)];
    if (sample.values.empty()) continue;
    scales.centre[channel] = detail::robust_centre(sample.values);
    const Eigen::Map<Eigen::ArrayXd> values(sample.values.data(), std::ssize(sample.values));
    const double spread = robust_rms(sample.values);
    scales.count[channel] = values.size();
    scales.spread[channel] = spread;
    scales.gap[channel] = quantile(sample.gaps, 0.5);
    for (std::size_t at = 0; at < sample.changes.size(); ++at) {
      sample.changes[at] /= std::sqrt(std::max(sample.gaps[at] / scales.gap[channel], 1.0));
    }
    scales.step[channel] = sample.changes.empty() ? spread : robust_rms(sample.changes);
    scales.move[channel] = detail::mean_size(sample.changes);
    scales.wanders[channel] =
        Index{feed && spread > 0 && detail::level_wanders(values / spread, sample.starts)};
    if (scales.wanders[channel] != 0) {
      // A walk moves less in the gaps that are shorter than usual.
      const Eigen::Map<const Eigen::ArrayXd> gaps(sample.gaps.data(), std::ssize(sample.gaps));
      scales.step[channel] /= std::sqrt((gaps / scales.gap[channel]).min(1.0).mean());
    }
  }
  return scales;
}

/// The same, for a feed if `is_feed` holds.
inline ChannelScales fit_channel_scales(SeriesSpan data, Index channels) {
  return fit_channel_scales(data, channels, is_feed(data));
}

}  // namespace sigrep
