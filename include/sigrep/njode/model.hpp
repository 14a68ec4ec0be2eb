#pragma once

#include <sigrep/njode/filter.hpp>
#include <sigrep/njode/window_course.hpp>
#include <sigrep/njode/window_forecasts.hpp>
#include <sigrep/signature/stream.hpp>
#include <type_traits>

namespace sigrep {

namespace detail {
constexpr int default_depth(Index channels) { return channels <= 3 ? 3 : channels <= 8 ? 2 : 0; }
}  // namespace detail

/// The signature of time and `Channels` channels, as deep as keeps it below 100 terms: depth 3 up
/// to 3 channels, depth 2 up to 8, and none beyond, where summaries and recurrence carry the
/// history.
template <Real T, int Channels>
using DefaultEncoder =
    std::conditional_t<detail::default_depth(Channels) == 0, NoEncoder,
                       SignatureStream<T, Channels + 1, detail::default_depth(Channels)>>;

/// The path-dependent neural jump ODE, which learns E[X_t | the observations so far]:
///
///     dH = f(H, t, tau, S, X_0) dt   between observations,
///     H  = rho(H-, t, S, X_0)        at one,
///     Y  = g(H),
///
/// where tau is the time of the last observation and S the encoder's features of the path through
/// the observations, with time as its channel 0. `Shape.inputs` says what is added to this.
/// A fitted model is not changed by use, so threads can share it.
template <Real T, NjodeShape Shape, class Encoder = DefaultEncoder<T, Shape.dim>>
class PdNjOde {
  static constexpr bool encodes = !std::same_as<Encoder, NoEncoder>;
  static_assert(Shape.dim >= 1 && Shape.latent >= 1 && Shape.hidden >= 1 && Shape.layers >= 1 &&
                    Shape.readout_layers >= 0,
                "sigrep: a PD-NJ-ODE's dim, latent, hidden and layers must be at least 1");
  static_assert(!encodes || PathEncoder<Encoder>,
                "sigrep: a PD-NJ-ODE's encoder must be a PathEncoder, or NoEncoder");
  static_assert(
      !PathEncoder<Encoder> || requires { requires Encoder::dim == Shape.dim + 1; },
      "sigrep: the encoder reads time and the channels, so its dimension is dim + 1");
  static_assert(encodes || Shape.inputs != NjodeInputs::equation,
                "sigrep: in equation (1) observations arrive through the encoder, so it needs one");

 public:
  using Scalar = T;                           ///< Of the weights.
  static constexpr NjodeShape shape = Shape;  ///< The structure of the networks.

  /// A model with freshly drawn weights. Fit it, or load its fields, before it forecasts.
  explicit PdNjOde(const NjodeOptions& options = {}, Encoder encoder = Encoder())
      : networks_(Shape, detail::SummaryObserver::wiring(Shape), Encoder::feature_count, options),
        encoder_(std::move(encoder)) {}

  /// The scales, the window and the horizon that the fit found.
  const Calibration& calibration() const { return networks_.calibration; }

  ///@{
  /// All weights as one vector, in which each layer's rows are padded with zeros.
  auto parameters() { return networks_.weights.array(0).matrix(); }
  auto parameters() const { return networks_.weights.array(0).matrix(); }
  ///@}

  /// The number of weights, without that padding.
  Index parameter_count() const { return networks_.parameter_count(); }

  /// An online filter that has seen nothing. The model must outlive it, and not change meanwhile.
  Filter<T, Encoder> filter() const& {
    return {networks_, encoder_, detail::WindowReaders(Shape, calibration())};
  }
  void filter() const&& = delete;

  ///@{
  /// For the library's own training and prediction.
  std::unique_ptr<detail::Course<T>> course(const detail::TrainingData& data,
                                            const FitOptions& options, detail::Setup setup) {
    return std::make_unique<detail::WindowCourse<T>>(
        networks_, encoder_.clone(), data, options, setup,
        [this](const detail::Networks<T>& chosen) { networks_ = chosen; });
  }
  std::vector<Forecasts> forecast(SeriesSpan data, detail::TimeLists times,
                                  const PredictOptions& options, bool hides) const {
    return detail::forecast_windows<T>(networks_, encoder_, data, times, options, hides);
  }
  const detail::Networks<T>& networks() const { return networks_; }
  const detail::AnyEncoder<T>& encoder() const { return encoder_; }
  ///@}

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    detail::Networks<T>::visit_fields(self.networks_, visit);
    if constexpr (HasFields<Encoder>) visit("encoder", self.encoder_.encoder);
  }

 private:
  detail::Networks<T> networks_;
  detail::EncoderAdapter<T, Encoder> encoder_;
};

}  // namespace sigrep
