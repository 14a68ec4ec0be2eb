#pragma once

#include <sigrep/forecaster/answers.hpp>
#include <sigrep/forecaster/course.hpp>
#include <sigrep/forecaster/encoder.hpp>
#include <sigrep/forecaster/filter.hpp>

namespace sigrep {

/// The general forecaster for up to `Channels` channels: a Baseline for each series, whose means
/// and standard deviations a PD-NJ-ODE corrects. `Forecaster<>` takes its size from the data or the
/// file. A fitted model is not changed by use, so threads can share it.
template <int Channels = Eigen::Dynamic>
class Forecaster {
  static constexpr bool sized = Channels != Eigen::Dynamic;
  static_assert(!sized || (Channels >= 1 && Channels <= most_forecast_channels),
                "sigrep: a Forecaster has from 1 to 2000 channels");
  using Encoder = std::conditional_t<sized, DefaultEncoder<float, std::max(Channels, 1)>,
                                     detail::SizedEncoder<float>>;
  using Adapter = detail::EncoderAdapter<float, Encoder>;

 public:
  using Scalar = float;  ///< Of the weights.

  /// The structure of the networks for so many channels.
  static constexpr NjodeShape shape_for(Index channels) {
    const bool few = channels <= 8;
    return {.dim = static_cast<int>(channels), .latent = few ? 32 : 64, .hidden = few ? 64 : 96};
  }

  static constexpr NjodeShape shape = shape_for(Channels);  ///< That for `Channels`.

  /// A model with freshly drawn weights. Fit it, or load its fields, before it forecasts.
  explicit Forecaster(const NjodeOptions& options = {}, BaselineOptions wishes = {})
      : wishes_(std::move(wishes)),
        networks_(untrained(std::max(Channels, 1), true, options)),
        encoder_(encoder_for(networks_.shape.dim)) {}

  /// The number of channels.
  Index channels() const { return networks_.shape.dim; }

  /// The linear filters and all that was chosen for them. A model of format version 1 has none.
  const Baseline& baseline() const { return parts_.baseline; }

  /// The networks' scales, their window, and the channels whose means they leave to the baseline.
  const Calibration& calibration() const { return networks_.calibration; }

  /// Whether the networks are untrained, so that the forecasts are the baseline's.
  bool is_baseline() const { return networks_.silent(); }

  /// The same model with untrained networks, so that it forecasts by its baseline alone.
  Forecaster baseline_alone() const {
    Forecaster result = *this;
    result.parameters().setZero();
    return result;
  }

  ///@{
  /// All weights as one vector, in which each layer's rows are padded with zeros.
  auto parameters() { return networks_.weights.array(0).matrix(); }
  auto parameters() const { return networks_.weights.array(0).matrix(); }
  ///@}

  /// The number of weights, without that padding.
  Index parameter_count() const { return networks_.parameter_count(); }

  /// An online filter that has seen nothing. The model must outlive it, and not change meanwhile.
  ForecastFilter<Encoder> filter() const& { return {networks_, encoder_, parts_}; }
  void filter() const&& = delete;

  ///@{
  /// For the library's own training and prediction.
  std::unique_ptr<detail::Course<float>> course(const detail::TrainingData& data,
                                                const FitOptions& options, detail::Setup setup) {
    if (setup == detail::Setup::calibrated) {
      calibration().require_fitted();
      return baseline().channels() > 0 ? baseline_course(networks_, &parts_, data, options)
                                       : window_course(networks_, setup, data, options);
    }
    const Index dim = sized ? Channels : std::max<Index>(detail::most_channels(data.series), 1);
    detail::require_valid(wishes_, dim);
    return setup == detail::Setup::fresh
               ? baseline_course(networks_for(dim, true), nullptr, data, options)
               : window_course(networks_for(dim, false), setup, data, options);
  }

  std::vector<QuantileForecasts> forecast(SeriesSpan data, detail::TimeLists times,
                                          std::span<const double> levels,
                                          const PredictOptions& options, bool hides) const {
    return detail::answer_all(networks_, encoder_, parts_, data, times, levels, options, hides);
  }

  std::vector<Forecasts> forecast(SeriesSpan data, detail::TimeLists times,
                                  const PredictOptions& options, bool hides) const {
    auto all = forecast(data, times, {}, options, hides);
    return {std::make_move_iterator(all.begin()), std::make_move_iterator(all.end())};
  }
  ///@}

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    detail::ForecasterParts::visit_fields(self.parts_, visit);
    int dim = self.networks_.shape.dim;
    bool with_baseline = self.calibration().observer == ObserverKind::baseline;
    if constexpr (!sized) {
      if (visit.version < 2) visit("dim", dim);
    }
    detail::visit_added(visit, "channels", dim, dim);
    detail::visit_added(visit, "with_baseline", with_baseline, false);
    if constexpr (Writable<decltype(self)>) self.resize(sized ? Channels : dim, with_baseline);
    detail::Networks<float>::visit_fields(self.networks_, visit);
    visit("encoder", self.encoder_.encoder);
  }

 private:
  static Adapter encoder_for([[maybe_unused]] Index dim) {
    if constexpr (sized) {
      return Adapter(Encoder());
    } else {
      return Adapter(Encoder(dim));
    }
  }

  static detail::Wiring wiring_for(Index dim, bool with_baseline) {
    return with_baseline ? detail::BaselineObserver::wiring(dim)
                         : detail::SummaryObserver::wiring(shape_for(dim));
  }

  static detail::Networks<float> untrained(Index dim, bool with_baseline,
                                           const NjodeOptions& options) {
    detail::Networks<float> result(shape_for(dim), wiring_for(dim, with_baseline),
                                   encoder_for(dim).feature_count(), options);
    if (with_baseline) result.calibration.observer = ObserverKind::baseline;
    return result;
  }

  /// The present networks if they have these sizes, and else untrained ones.
  detail::Networks<float> networks_for(Index dim, bool with_baseline) const {
    return networks_.wiring == wiring_for(dim, with_baseline)
               ? networks_
               : untrained(dim, with_baseline, networks_.options);
  }

  void adopt(const detail::Networks<float>& networks) {
    networks_ = networks;
    encoder_ = encoder_for(networks.shape.dim);
  }

  /// Gives the networks the sizes of those that are about to be loaded.
  void resize(int dim, bool with_baseline) {
    require(dim >= 1 && dim <= most_forecast_channels, "the stored channels are corrupt: ", dim);
    adopt(networks_for(dim, with_baseline));
  }

  /// With `fitted` parts, the course keeps them and the calibration.
  std::unique_ptr<detail::Course<float>> baseline_course(const detail::Networks<float>& start,
                                                         const detail::ForecasterParts* fitted,
                                                         const detail::TrainingData& data,
                                                         const FitOptions& options) {
    return std::make_unique<detail::ForecasterCourse>(
        start, encoder_for(start.shape.dim).clone(), fitted, wishes_, data, options,
        [this](const detail::Networks<float>& chosen, const detail::ForecasterParts& parts) {
          adopt(chosen);
          parts_ = parts;
        });
  }

  /// The course of a model of format version 1, which has no baseline.
  std::unique_ptr<detail::Course<float>> window_course(const detail::Networks<float>& start,
                                                       detail::Setup setup,
                                                       const detail::TrainingData& data,
                                                       const FitOptions& options) {
    return std::make_unique<detail::WindowCourse<float>>(
        start, encoder_for(start.shape.dim).clone(), data, options, setup,
        [this](const detail::Networks<float>& chosen) {
          adopt(chosen);
          parts_ = {};
        });
  }

  BaselineOptions wishes_;
  detail::ForecasterParts parts_;
  detail::Networks<float> networks_;
  Adapter encoder_;
};

}  // namespace sigrep
