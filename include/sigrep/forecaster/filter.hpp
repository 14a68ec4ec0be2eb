#pragma once

#include <sigrep/forecaster/baseline_readers.hpp>
#include <sigrep/njode/filter.hpp>
#include <variant>

namespace sigrep {
namespace detail {

/// A Forecaster of format version 1 has no baseline, and reads windows.
using ForecasterReaders = std::variant<BaselineReaders, WindowReaders>;

inline ForecasterReaders readers_for(const Networks<float>& networks,
                                     const ForecasterParts& parts) {
  networks.calibration.require_fitted();
  if (networks.calibration.observer == ObserverKind::baseline)
    return BaselineReaders(parts, networks.calibration);
  return WindowReaders(networks.shape, networks.calibration);
}

}  // namespace detail

/// A Forecaster's Filter, which also gives the whole distribution of its last forecast.
template <class Encoder>
class ForecastFilter : public Filter<float, Encoder, detail::ForecasterReaders> {
 public:
  /// A filter that has seen nothing.
  ForecastFilter(const detail::Networks<float>& networks,
                 const detail::EncoderAdapter<float, Encoder>& encoder,
                 const detail::ForecasterParts& parts)
      : ForecastFilter::Filter(networks, encoder, detail::readers_for(networks, parts)),
        parts_(&parts),
        drawn_(Vector<double>::Zero(networks.shape.dim)) {}

  /// The value that a channel stays below with the probability `level`, at the time of the last
  /// `predict`. It is whole if the channel always was.
  double quantile(Index channel, double level) const {
    require(channel >= 0 && channel < drawn_.size(), "quantile: channel ", channel,
            " is outside 0 to ", drawn_.size() - 1);
    return at_score(channel, detail::score_of_level(level));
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

  /// Lists the state, so that a live process can restart with a new filter of the same model.
  static void visit_fields(auto& self, auto&& visit) {
    ForecastFilter::visit_state(self, visit, detail::fingerprint(*self.parts_));
  }

 private:
  double at_score(Index channel, double score) const {
    const Forecast& last = this->last_forecast();
    return parts_->errors.of(channel).quantile(score, last.mean[channel], last.deviation[channel],
                                               this->frame(channel));
  }

  const detail::ForecasterParts* parts_;
  Vector<double> drawn_;
};

}  // namespace sigrep
