#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/njode/calibration.hpp>
#include <sigrep/njode/encoder.hpp>
#include <sigrep/njode/probe.hpp>

namespace sigrep::detail {

/// What has been observed since the start of a window, and the networks' inputs that follow from
/// it. It works in double and in the user's units, and narrows only scaled differences.
/// The networks see each channel with its wild jumps taken out, so one bad value cannot upset them.
class History {
 public:
  History(Index dim, NjodeInputs inputs)
      : inputs_(inputs),
        last_(dim),
        summaries_(Summaries::Zero(dim, summary_count)),
        point_(Vector<double>::Zero(dim + 1)) {}

  /// The number of inputs that `observe` writes before the encoder's features.
  static constexpr Index input_count(Index dim, NjodeInputs inputs) {
    if (inputs == NjodeInputs::equation) return 1 + dim;
    return 3 + dim * (inputs == NjodeInputs::last_value ? 5 : 8);
  }

  /// Begins a window at `time`; `carried` may have fewer channels, or be this history's own.
  void start(double time, const LastReadings& carried, const ChannelScales& scales) {
    for (Index channel = 0; channel < summaries_.rows(); ++channel) {
      const bool known = channel < carried.known.size() && carried.known[channel] != 0;
      last_.known[channel] = Index{known};
      last_.time[channel] = known ? carried.time[channel] : 0;
      last_.value[channel] = known ? carried.value[channel] : 0;
      begin_channel(channel, last_.value[channel], scales);
    }
    start_ = time_ = time;
  }

  /// Takes in one row, and writes the inputs that stay constant until the next.
  template <Real T>
  void observe(double time, std::span<const Reading> readings, const Calibration& calibration,
               AnyEncoder<T>& encoder, T* inputs) {
    const double gap = time - time_;
    time_ = time;
    for (const Reading& reading : readings) summarise(reading, calibration.channels);
    last_.update(time, readings);
    write_inputs(gap, calibration, inputs);
    encoder.encode(time == start_, point_.data(), inputs + input_count(summaries_.rows(), inputs_));
  }

  /// The frame of a forecast of `channel` at `time`, which is no earlier than the last row.
  template <Real T>
  Probe<T> probe(Index channel, double time, const Calibration& calibration) const {
    const ChannelScales& scales = calibration.channels;
    Probe<T> result{channel, scales.centre[channel], scales.spread[channel]};
    if (last_.known[channel] == 0) return result;
    const double age = std::max(time - last_.time[channel], calibration.shortest_lead);
    result.age = age / scales.gap[channel];
    if (age > 0) result.log_age = T(std::log(std::clamp(result.age, 1e-4, 1e8)));
    if (inputs_ == NjodeInputs::equation) return result;
    result.anchored = true;
    result.anchor = last_.value[channel];
    result.unit = scales.step[channel];
    result.doubt = age > 0 ? summaries_(channel, doubt) : 0;
    if (calibration.feed) result.log_activity = T(log_activity(channel));
    const double usual_lead = std::sqrt(scales.gap[channel]) * std::sqrt(calibration.span);
    result.basis = {1,
                    T(std::min(age, calibration.horizon) / usual_lead),
                    T(level(channel, latest, calibration)),
                    T(pull(channel, previous, scales)),
                    T(pull(channel, mean, scales)),
                    T(pull(channel, recent, scales))};
    return result;
  }

  const LastReadings& last() const { return last_; }

  /// The time of the last row.
  double time() const { return time_; }

  /// The time from the window's start to its last row.
  double age() const { return time_ - start_; }

  static void visit_fields(auto& self, auto&& visit) {
    visit("start", self.start_);
    visit("time", self.time_);
    visit("last", self.last_);
    visit("summaries", self.summaries_);
  }

 private:
  enum Summary : Index {
    count,
    doubt,
    first,
    previous,
    latest,
    mean,
    recent,
    moves,  // those that are not 0
    activity,
    summary_count
  };
  using Summaries = RowMatrix<double, summary_count>;
  static constexpr double recent_rate = 0.3;
  static constexpr double activity_rate = 0.05;

  void begin_channel(Index channel, double value, const ChannelScales& scales) {
    const bool wild = is_wild(value - scales.centre[channel], scales.spread[channel]);
    summaries_.row(channel).setConstant(wild ? scales.centre[channel] : value);
    summaries_(channel, count) = summaries_(channel, moves) = 0;
    summaries_(channel, activity) = 1;
    const bool doubted = wild && scales.wanders[channel] == 0;
    summaries_(channel, doubt) = doubted ? std::abs(value - scales.centre[channel]) : 0;
  }

  void summarise(const Reading& reading, const ChannelScales& scales) {
    const auto [channel, value] = reading;
    auto summary = summaries_.row(channel);
    if (summary[count] == 0) {
      begin_channel(channel, value, scales);
      summary[count] = 1;
      return;
    }
    const double move = value - last_.value[channel];
    const double gaps = (time_ - last_.time[channel]) / scales.gap[channel];
    summary[previous] = summary[latest];
    summary[doubt] = 0;
    if (!is_wild(move, scales.step[channel], gaps)) {
      summary[latest] += move;
    } else if (!is_wild(value - summary[latest], scales.step[channel], gaps)) {
      summary[latest] = value;  // back from a spike
    } else {
      summary[doubt] = std::abs(move);
    }
    const double rate = 1 / ++summary[count];
    summary[mean] += (summary[latest] - summary[mean]) * rate;
    summary[recent] += (summary[latest] - summary[recent]) * std::max(rate, recent_rate);
    if (move != 0) track_activity(channel, std::abs(move) / std::sqrt(std::max(gaps, 1.0)), scales);
  }

  /// The activity is the mean size of recent moves over that of the training data's. The cap lets a
  /// spike do little, and the floor keeps a quiet stretch from looking certain.
  void track_activity(Index channel, double move, const ChannelScales& scales) {
    auto summary = summaries_.row(channel);
    const double size = in_units(move, scales.move[channel], 4 * summary[activity]);
    const double rate = std::max(1 / (1 + ++summary[moves]), activity_rate);
    summary[activity] = std::max(std::lerp(summary[activity], size, rate), 0.25);
  }

  /// The logarithm z of the activity, shrunk to 0 within about 2.5 standard errors of it.
  double log_activity(Index channel) const {
    const double z = std::log(summaries_(channel, activity));
    const double chance = 3.5 / std::min(1 + summaries_(channel, moves), 2 / activity_rate);
    return z * z > chance ? z - chance / z : 0;
  }

  /// A summary's distance from the training data's centre, in standard deviations. If a feed has
  /// moved away from there, the centre moves to the mean of this window.
  double level(Index channel, Summary summary, const Calibration& calibration) const {
    const ChannelScales& scales = calibration.channels;
    if (scales.wanders[channel] != 0) return 0;
    double centre = scales.centre[channel];
    if (calibration.feed) {
      const double away = summaries_(channel, mean) - centre;
      const double by_chance = 0.25 + 3 / std::sqrt(std::max(summaries_(channel, count), 1.0));
      centre +=
          away * std::max(in_units(std::abs(away), by_chance * scales.spread[channel], 2) - 1, 0.0);
    }
    return in_units(summaries_(channel, summary) - centre, scales.spread[channel], 6);
  }

  /// From the last value to a summary, in steps.
  double pull(Index channel, Summary summary, const ChannelScales& scales) const {
    return in_units(summaries_(channel, summary) - summaries_(channel, latest),
                    scales.step[channel], 20);
  }

  template <Real T>
  void write_inputs(double gap, const Calibration& calibration, T* inputs) {
    const ChannelScales& scales = calibration.channels;
    const Index dim = summaries_.rows();
    const Index per_channel = input_count(1, inputs_) - input_count(0, inputs_);
    std::fill_n(inputs, input_count(dim, inputs_), T(0));
    point_.setZero();
    point_[0] = in_units(age(), calibration.span, 10);
    *inputs++ = T(2 * point_[0]);
    if (inputs_ != NjodeInputs::equation) {
      *inputs++ = T(std::log1p(age() / calibration.step));
      *inputs++ = T(std::log1p(gap / calibration.step));
    }
    for (Index channel = 0; channel < dim; ++channel, inputs += per_channel) {
      if (last_.known[channel] == 0 || scales.count[channel] == 0) continue;
      const double usual_gap = scales.gap[channel];
      const double travel = std::min(
          scales.spread[channel], scales.step[channel] * std::sqrt(calibration.span / usual_gap));
      point_[1 + channel] =
          in_units(summaries_(channel, latest) - summaries_(channel, first), travel, 10);
      inputs[0] = T(level(channel, first, calibration));
      if (inputs_ == NjodeInputs::equation) continue;
      inputs[1] = T(level(channel, latest, calibration));
      inputs[2] = last_.time[channel] == time_ ? 1 : 0;
      inputs[3] = T(2 * usual_gap / (2 * usual_gap + (time_ - last_.time[channel])));
      inputs[4] = T(4 / (2 + summaries_(channel, count)));
      if (inputs_ == NjodeInputs::last_value) continue;
      inputs[5] = T(pull(channel, previous, scales));
      inputs[6] = T(pull(channel, mean, scales));
      inputs[7] = T(pull(channel, recent, scales));
    }
  }

  NjodeInputs inputs_;
  double start_ = 0;
  double time_ = 0;
  LastReadings last_;
  Summaries summaries_;
  Vector<double> point_;  // time, then each channel's way from its first value
};

}  // namespace sigrep::detail
