#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/njode/calibration.hpp>
#include <sigrep/njode/frame.hpp>

namespace sigrep::detail {

/// What every observer of a window keeps: its start, its last row and each channel's last reading.
class WindowState {
 public:
  WindowState(Index channels, const Calibration& calibration)
      : calibration_(&calibration), last_(channels) {}

  const LastReadings& last() const { return last_; }

  /// The time of the last row.
  double time() const { return time_; }

  /// The time from the window's start to its last row.
  double age() const { return time_ - start_; }

  static void visit_fields(auto& self, auto&& visit) {
    visit("start", self.start_);
    visit("time", self.time_);
    visit("last", self.last_);
  }

 protected:
  /// Begins a window at `time`; `carried` may have fewer channels, or be this observer's own.
  void begin_window(double time, const LastReadings& carried) {
    last_.assign(carried);
    start_ = time_ = time;
  }

  const ChannelScales& scales() const { return calibration_->channels; }

  /// How far a channel moves in a usual window, which is the unit of the encoder's path.
  double usual_travel(Index channel) const {
    return std::min(scales().spread[channel],
                    scales().step[channel] * std::sqrt(calibration_->span / scales().gap[channel]));
  }

  /// The time from a channel's last reading to a forecast, no shorter than was trained.
  double lead(Index channel, double time) const {
    return std::max(time - last_.time[channel], calibration_->shortest_lead);
  }

  const Calibration* calibration_;
  double start_ = 0;
  double time_ = 0;
  LastReadings last_;
};

}  // namespace sigrep::detail
