#pragma once

#include <algorithm>
#include <sigrep/baseline/choices.hpp>
#include <sigrep/data/series.hpp>
#include <span>
#include <vector>

namespace sigrep::detail {

/// The latest values of the channels that are known ahead, in standard deviations from their means.
class KnownInputs {
 public:
  explicit KnownInputs(std::span<const ChannelChoices> channels) : channels_(channels) {
    for (const ChannelChoices& channel : channels) {
      places_.push_back(values_.size());
      if (channel.role == Role::known) values_.push_back(0);
    }
  }

  void reset() { std::fill(values_.begin(), values_.end(), 0); }

  void take(std::span<const Reading> readings) {
    if (values_.empty()) return;
    for (const auto& [channel, value] : readings) {
      const ChannelChoices& choices = channels_[static_cast<std::size_t>(channel)];
      if (choices.role != Role::known || choices.spread == 0) continue;
      values_[places_[static_cast<std::size_t>(channel)]] =
          (value - choices.centre) / choices.spread;
    }
  }

  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }

 private:
  std::span<const ChannelChoices> channels_;
  std::vector<std::size_t> places_;
  std::vector<double> values_;
};

/// The readings of one channel in one series.
struct Trace {
  std::vector<double> times, values;
  std::vector<double> inputs;  // the known inputs at each reading

  std::size_t size() const { return times.size(); }
  std::size_t input_count() const { return inputs.size() / size(); }

  std::span<const double> inputs_at(std::size_t at) const {
    return std::span(inputs).subspan(at * input_count(), input_count());
  }

  /// The readings from `first` on.
  Trace from(std::size_t first) const {
    const auto tail = [&](const std::vector<double>& all, std::size_t width) {
      return std::vector(all.begin() + static_cast<Index>(first * width), all.end());
    };
    return {tail(times, 1), tail(values, 1), tail(inputs, input_count())};
  }
};

using Traces = std::vector<Trace>;

/// For each channel, its trace in every series that has one.
inline std::vector<Traces> traces_of(SeriesSpan data, std::span<const ChannelChoices> channels) {
  std::vector<Traces> result(channels.size());
  std::vector<const Series*> latest(channels.size());
  KnownInputs known(channels);
  for (const Series& series : data) {
    known.reset();
    for (Index row = 0; row < series.size(); ++row) {
      known.take(series.readings(row));
      for (const auto& [channel, value] : series.readings(row)) {
        const auto at = static_cast<std::size_t>(channel);
        if (std::exchange(latest[at], &series) != &series) result[at].emplace_back();
        Trace& trace = result[at].back();
        trace.times.push_back(series.time(row));
        trace.values.push_back(value);
        trace.inputs.insert(trace.inputs.end(), known.values().begin(), known.values().end());
      }
    }
  }
  return result;
}

/// About `budget` readings: the last `longest` of evenly spaced traces that have `shortest` or
/// more.
inline Traces sample_of(const Traces& traces, std::size_t budget, std::size_t shortest,
                        std::size_t longest) {
  std::size_t total = 0;
  for (const Trace& trace : traces)
    total += trace.size() < shortest ? 0 : std::min(trace.size(), longest);
  const double share = static_cast<double>(budget) / static_cast<double>(std::max(total, budget));
  Traces sample;
  double due = 1;
  for (const Trace& trace : traces) {
    if (trace.size() < shortest) continue;
    if (due >= 1) {
      sample.push_back(trace.from(trace.size() - std::min(trace.size(), longest)));
      --due;
    }
    due += share;
  }
  return sample;
}

}  // namespace sigrep::detail
