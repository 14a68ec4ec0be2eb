#pragma once

#include <optional>
#include <sigrep/forecaster/baseline_observer.hpp>
#include <sigrep/forecaster/fit_error_laws.hpp>
#include <sigrep/forecaster/parts.hpp>
#include <sigrep/njode/filter.hpp>

namespace sigrep {
namespace detail {

inline void require_level(double level) {
  constexpr double least = 1e-12;
  require(is_finite(level) && level >= least && level <= 1 - least,
          "quantile: expected a level between 0 and 1, got ", level);
}

/// The observer of a Forecaster's Filter: the baseline, or the summaries of a model without one.
class ForecasterObserver {
 public:
  ForecasterObserver(const Networks<float>& networks, const ForecasterParts& parts)
      : calibration_(&networks.calibration),
        parts_(&parts),
        baseline_(parts, networks.calibration) {
    calibration_->require_fitted();
    if (calibration_->observer != ObserverKind::baseline)
      windows_.emplace(networks.shape, networks.calibration);
    require(windows_ || parts.baseline.channels() == networks.shape.dim,
            "model: its baseline does not fit its networks");
  }

  bool take(double time, std::span<const Reading> readings) {
    return windows_ || baseline_.take(time, readings, [](const Note& /*note*/) {});
  }

  void restart(std::size_t reader, std::size_t serving, double time) {
    if (windows_) windows_->restart(reader, serving, time);
  }

  void write(std::size_t reader, double time, std::span<const Reading> readings, float* inputs,
             double* point) {
    if (windows_) return windows_->write(reader, time, readings, inputs, point);
    baseline_.notebook().write(*calibration_, parts_->rules, inputs, point);
  }

  template <Real T>
  Frame<T> frame(std::size_t reader, Index channel, double time, std::span<const Reading> known) {
    return windows_ ? windows_->frame<T>(reader, channel, time, known)
                    : baseline_.frame(channel, time, known);
  }

  double time(std::size_t reader) const {
    return windows_ ? windows_->time(reader) : baseline_.time();
  }
  double jump_time(std::size_t reader) const {
    return windows_ ? time(reader) : baseline_.notebook().time();
  }

  double age(std::size_t reader) const {
    return windows_ ? windows_->age(reader)
                    : baseline_.notebook().age(*calibration_, parts_->rules);
  }

  std::uint64_t fingerprint() const { return detail::fingerprint(*parts_); }

  static void visit_fields(auto& self, auto&& visit) {
    if (self.windows_) return WindowObservers::visit_fields(*self.windows_, visit);
    BaselineObserver::visit_fields(self.baseline_, visit);
  }

 private:
  const Calibration* calibration_;
  const ForecasterParts* parts_;
  BaselineObserver baseline_;  // without channels where there are windows
  std::optional<WindowObservers> windows_;
};

}  // namespace detail

/// A Forecaster's Filter, which also gives the whole distribution of its last forecast.
template <class Encoder>
class ForecastFilter : public Filter<float, Encoder, detail::ForecasterObserver> {
 public:
  /// A filter that has seen nothing.
  ForecastFilter(const detail::Networks<float>& networks,
                 const detail::EncoderAdapter<float, Encoder>& encoder,
                 const detail::ForecasterParts& parts)
      : ForecastFilter::Filter(networks, encoder, {networks, parts}),
        parts_(&parts),
        drawn_(Vector<double>::Zero(networks.shape.dim)) {}

  /// The value that a channel stays below with the probability `level`, at the time of the last
  /// `predict`. It is whole if the channel always was.
  double quantile(Index channel, double level) const {
    require(channel >= 0 && channel < drawn_.size(), "quantile: channel ", channel,
            " is outside 0 to ", drawn_.size() - 1);
    detail::require_level(level);
    return at_score(channel, detail::normal_score(level));
  }

  /// Draws all channels together at the time of the last `predict`. It lasts until the next call.
  const Vector<double>& draw(Random& random) {
    std::array<double, detail::most_factors> factors{};
    const std::size_t count = std::min(parts_->errors.of(0).loadings.size(), factors.size());
    for (double& factor : std::span(factors).first(count)) factor = random.normal();
    for (Index channel = 0; channel < drawn_.size(); ++channel) {
      const std::vector<double>& loadings = parts_->errors.of(channel).loadings;
      double score = 0;
      double left = 1;
      for (std::size_t factor = 0; factor < std::min(count, loadings.size()); ++factor) {
        score += loadings[factor] * factors[factor];
        left -= loadings[factor] * loadings[factor];
      }
      drawn_[channel] = at_score(channel, score + std::sqrt(std::max(left, 0.0)) * random.normal());
    }
    return drawn_;
  }

 private:
  double at_score(Index channel, double score) const {
    const Forecast& last = this->last_forecast();
    const detail::Frame<float>& frame = this->frame(channel);
    if (last.deviation[channel] == 0) return last.mean[channel];
    const double value =
        last.mean[channel] +
        last.deviation[channel] * parts_->errors.of(channel).error(score, frame.age);
    return std::max(frame.whole ? std::round(value) + 0.0 : value, frame.lowest);
  }

  const detail::ForecasterParts* parts_;
  Vector<double> drawn_;
};

}  // namespace sigrep
