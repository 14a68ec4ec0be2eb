#pragma once

#include <sigrep/njode/window_state.hpp>

namespace sigrep::detail {

/// The observer of the talk's equation (1): the networks read tau, X_0 and the path, and nothing is
/// despiked or adapted. Y is measured from X_0, so that the model follows a series anywhere.
class EquationObserver : public WindowState {
 public:
  EquationObserver(const NjodeShape& shape, const Calibration& calibration)
      : WindowState(shape.dim, calibration), origin_(Vector<double>::Zero(shape.dim)) {}

  void start(double time, const LastReadings& carried) {
    begin_window(time, carried);
    origin_ = last_.value;
  }

  template <Real T>
  void observe(double time, std::span<const Reading> readings, T* inputs, double* point) {
    for (const auto& [channel, value] : readings) {
      if (time == start_ || last_.known[channel] == 0) origin_[channel] = value;
    }
    last_.update(time_ = time, readings);
    const double limit = calibration_->rules.input_clip;  // only so that a float holds the powers
    point[0] = age() / calibration_->span;
    inputs[0] = T(2 * point[0]);
    for (Index channel = 0; channel < origin_.size(); ++channel) {
      const double away =
          last_.known[channel] != 0 ? origin_[channel] - scales().centre[channel] : 0;
      inputs[1 + channel] = T(in_units(away, scales().spread[channel], limit));
      point[1 + channel] =
          in_units(last_.value[channel] - origin_[channel], usual_travel(channel), limit);
    }
  }

  template <Real T>
  Frame<T> frame(Index channel, double time) const {
    if (last_.known[channel] == 0)
      return {channel, scales().centre[channel], scales().spread[channel]};
    const double age = lead(channel, time);
    Frame<T> result{channel, origin_[channel], usual_travel(channel), age / scales().gap[channel]};
    if (age > 0) result.log_age = T(std::log(result.age));
    return result;
  }

  template <Real T>
  bool believes(const Frame<T>& /*frame*/, double /*value*/) const {
    return true;
  }

  static void visit_fields(auto& self, auto&& visit) {
    WindowState::visit_fields(self, visit);
    visit("origin", self.origin_);
  }

 private:
  Vector<double> origin_;  // X_0; for a channel that starts late, its first reading
};

}  // namespace sigrep::detail
