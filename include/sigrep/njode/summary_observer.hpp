#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/njode/window_state.hpp>

namespace sigrep::detail {

/// Whether a move is wild for a random walk with this `step`, in so many usual `gaps`.
inline bool is_wild(const SummaryRules& rules, double move, double step, double gaps = 1) {
  return std::abs(move) > rules.wild * step * std::sqrt(std::max(gaps, 1.0));
}

/// The observer of `NjodeInputs::last_value` and `summaries`, and of every model of format version
/// 1. It keeps running summaries of each channel since the start of a window, with wild jumps taken
/// out. It works in double and in the user's units, and narrows only scaled differences.
class SummaryObserver : public WindowState {
 public:
  SummaryObserver(const NjodeShape& shape, const Calibration& calibration)
      : WindowState(shape.dim, calibration),
        extent_(extent_of(shape.inputs)),
        summaries_(Summaries::Zero(shape.dim, summary_count)) {}

  static Wiring wiring(const NjodeShape& shape) {
    const Extent extent = extent_of(shape.inputs);
    return {extent.clocks + shape.dim * extent.per_channel, extent.gates, extent.clocks > 1};
  }

  void start(double time, const LastReadings& carried) {
    begin_window(time, carried);
    for (Index channel = 0; channel < summaries_.rows(); ++channel)
      begin_channel(channel, last_.value[channel]);
  }

  /// Takes in one row, and writes the inputs that hold until the next, and the encoder's point.
  template <Real T>
  void observe(double time, std::span<const Reading> readings, T* inputs, double* point) {
    const double gap = time - std::exchange(time_, time);
    for (const Reading& reading : readings) summarise(reading);
    last_.update(time, readings);
    point[0] = in_units(age(), calibration_->span, rules().path_limit);
    const std::array clocks{T(2 * point[0]), T(std::log1p(age() / calibration_->step)),
                            T(std::log1p(gap / calibration_->step))};
    inputs = std::copy_n(clocks.begin(), extent_.clocks, inputs);
    for (Index channel = 0; channel < summaries_.rows(); ++channel) {
      const bool known = last_.known[channel] != 0 && scales().count[channel] > 0;
      const double way = summaries_(channel, latest) - summaries_(channel, first);
      point[1 + channel] = known ? in_units(way, usual_travel(channel), rules().path_limit) : 0;
      const ChannelInputs own = known ? channel_inputs(channel) : ChannelInputs{};
      for (Index at = 0; at < extent_.per_channel; ++at) *inputs++ = T(own.data()[at]);
    }
  }

  /// The frame of `channel` at `time`, which is no earlier than the last row: a random walk.
  template <Real T>
  Frame<T> frame(Index channel, double time) const {
    Frame<T> result{channel, scales().centre[channel], scales().spread[channel]};
    if (last_.known[channel] == 0) return result;
    const double age = lead(channel, time);
    result.age = age / scales().gap[channel];
    if (age > 0)
      result.log_age = T(std::log(std::clamp(result.age, rules().youngest, rules().oldest)));
    result.log_deviation = result.log_age / 2;
    if (extent_.gates == 1) return result;
    result.anchored = true;
    result.anchor = last_.value[channel];
    result.unit = scales().step[channel];
    result.extra_deviation = age > 0 ? summaries_(channel, wild_jump) : 0;
    if (calibration_->feed) result.log_deviation += T(log_activity(channel));
    const double usual_lead = std::sqrt(scales().gap[channel]) * std::sqrt(calibration_->span);
    result.basis = {1,
                    T(std::min(age, calibration_->horizon) / usual_lead),
                    T(level(channel, latest)),
                    T(way_to(channel, previous)),
                    T(way_to(channel, mean)),
                    T(way_to(channel, recent))};
    return result;
  }

  /// Whether training should score a reading in this frame.
  template <Real T>
  bool believes(const Frame<T>& frame, double value) const {
    return !is_wild(rules(), value - frame.anchor, frame.unit, frame.age);
  }

  static void visit_fields(auto& self, auto&& visit) {
    WindowState::visit_fields(self, visit);
    visit("summaries", self.summaries_);
  }

 private:
  /// How many of the clocks, of a channel's inputs and of a frame's basis a model uses.
  struct Extent {
    Index clocks, per_channel, gates;
  };

  static constexpr Extent extent_of(NjodeInputs inputs) {
    constexpr std::array extents{Extent{1, 1, 1}, Extent{3, 5, 3}, Extent{3, 8, 6}};
    return extents[static_cast<std::size_t>(inputs)];
  }

  enum Summary : Index {
    count,
    wild_jump,  // its size, if one led to the last reading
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
  using ChannelInputs = std::array<double, 8>;

  const SummaryRules& rules() const { return calibration_->summary_rules; }

  void begin_channel(Index channel, double value) {
    const double away = value - scales().centre[channel];
    const bool wild = is_wild(rules(), away, scales().spread[channel]);
    std::fill_n(&summaries_(channel, 0), summary_count, wild ? scales().centre[channel] : value);
    summaries_(channel, count) = summaries_(channel, moves) = 0;
    summaries_(channel, activity) = 1;
    summaries_(channel, wild_jump) = wild && scales().wanders[channel] == 0 ? std::abs(away) : 0;
  }

  void summarise(const Reading& reading) {
    const auto [channel, value] = reading;
    double* summary = &summaries_(channel, 0);
    if (summary[count] == 0) {
      begin_channel(channel, value);
      summary[count] = 1;
      return;
    }
    const double move = value - last_.value[channel];
    const double gaps = (time_ - last_.time[channel]) / scales().gap[channel];
    summary[previous] = summary[latest];
    summary[wild_jump] = 0;
    if (!is_wild(rules(), move, scales().step[channel], gaps)) {
      summary[latest] += move;
    } else if (!is_wild(rules(), value - summary[latest], scales().step[channel], gaps)) {
      summary[latest] = value;  // back from a spike
    } else {
      summary[wild_jump] = std::abs(move);
    }
    const double rate = 1 / ++summary[count];
    summary[mean] += (summary[latest] - summary[mean]) * rate;
    summary[recent] += (summary[latest] - summary[recent]) * std::max(rate, rules().recent_rate);
    if (move != 0) track_activity(channel, std::abs(move) / std::sqrt(std::max(gaps, 1.0)));
  }

  void track_activity(Index channel, double move) {
    double* summary = &summaries_(channel, 0);
    const double size =
        in_units(move, scales().move[channel], rules().activity_cap * summary[activity]);
    const double rate = std::max(1 / (1 + ++summary[moves]), rules().activity_rate);
    summary[activity] = std::max(std::lerp(summary[activity], size, rate), rules().least_activity);
  }

  /// The logarithm z of the activity, shrunk to 0 within about 2.5 standard errors of it.
  double log_activity(Index channel) const {
    const double z = std::log(summaries_(channel, activity));
    const double chance = rules().activity_chance /
                          std::min(1 + summaries_(channel, moves), 2 / rules().activity_rate);
    return z * z > chance ? z - chance / z : 0;
  }

  /// A summary's distance from the training data's centre, in standard deviations. If a feed has
  /// moved away from there, the centre moves to the mean of this window.
  double level(Index channel, Summary summary) const {
    if (scales().wanders[channel] != 0) return 0;
    double centre = scales().centre[channel];
    const double spread = scales().spread[channel];
    if (calibration_->feed) {
      const double away = summaries_(channel, mean) - centre;
      const double by_chance =
          rules().centre_slack +
          rules().centre_chance / std::sqrt(std::max(summaries_(channel, count), 1.0));
      centre += away * std::max(in_units(std::abs(away), by_chance * spread, 2) - 1, 0.0);
    }
    return in_units(summaries_(channel, summary) - centre, spread, rules().level_limit);
  }

  /// From the last value to a summary, in steps.
  double way_to(Index channel, Summary summary) const {
    return in_units(summaries_(channel, summary) - summaries_(channel, latest),
                    scales().step[channel], rules().pull_limit);
  }

  ChannelInputs channel_inputs(Index channel) const {
    const double two_gaps = 2 * scales().gap[channel];
    const double in_this_row = last_.time[channel] == time_ ? 1 : 0;
    const double freshness = two_gaps / (two_gaps + (time_ - last_.time[channel]));
    const double novelty = 4 / (2 + summaries_(channel, count));
    return {level(channel, first),
            level(channel, latest),
            in_this_row,
            freshness,
            novelty,
            way_to(channel, previous),
            way_to(channel, mean),
            way_to(channel, recent)};
  }

  Extent extent_;
  Summaries summaries_;
};

}  // namespace sigrep::detail
