#pragma once

#include <array>
#include <sigrep/baseline/bank.hpp>
#include <sigrep/baseline/traces.hpp>
#include <vector>

namespace sigrep::detail {

/// The simple forecasts of one channel, from its first `known` readings.
class NaiveForecasts {
 public:
  NaiveForecasts(const Trace& trace, const ChannelChoices& choices)
      : trace_(&trace), clock_(&choices.clock), period_(choices.shortest_period()) {
    for (std::size_t at = 1; at < trace.size(); ++at) {
      const double value = trace.values[at];
      change_ += std::abs(value - trace.values[at - 1]) / static_cast<double>(trace.size() - 1);
      std::array<double, 2> sums = squares_.back();
      for (const bool seasonal : {false, true}) {
        const auto [mean, spans] = repeat(at, trace.times[at], seasonal);
        sums[seasonal] += std::pow((value - mean) / choices.unit, 2) / spans;
      }
      squares_.push_back(sums);
    }
    unit_ = choices.unit;
  }

  /// The mean absolute change between all readings.
  double usual_change() const { return change_; }

  Estimate forecast(std::size_t known, double time, bool seasonal) const {
    const auto [mean, spans] = repeat(known, time, seasonal);
    const double variance =
        known > 1 ? squares_[known - 1][seasonal] / static_cast<double>(known - 1) : 0;
    return {mean, unit_ * std::sqrt(variance * spans)};
  }

 private:
  /// The reading to repeat, and how many steps or periods back it lies.
  std::pair<double, double> repeat(std::size_t known, double time, bool seasonal) const {
    const double steps = clock_->elapsed(trace_->times[known - 1], time);
    if (!seasonal || period_ == 0) return {trace_->values[known - 1], std::max(steps, 1.0)};
    const double periods = std::max(std::ceil((steps - 0.5) / period_), 1.0);
    const auto first = trace_->times.begin();
    const auto earlier = [&](double then) {
      return clock_->elapsed(then, time) > periods * period_ + 0.5;
    };
    return {
        trace_->values[static_cast<std::size_t>(
            std::partition_point(first, first + static_cast<Index>(known - 1), earlier) - first)],
        periods};
  }

  const Trace* trace_;
  const StepClock* clock_;
  double period_;
  double unit_ = 1;
  double change_ = 0;
  std::vector<std::array<double, 2>> squares_{{0, 0}};  // running sums, without and with the season
};

}  // namespace sigrep::detail
