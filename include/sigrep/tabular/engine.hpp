#pragma once

#include <functional>
#include <memory>
#include <sigrep/forecaster/backtest.hpp>
#include <sigrep/forecaster/distribution.hpp>
#include <sigrep/io/model_file.hpp>
#include <utility>
#include <vector>

namespace sigrep::tabular {

/// Called as training goes on. It returns false to stop, which keeps the best model so far.
using Proceed = std::function<bool(const FitStatus&)>;

/// The Proceed that never stops.
inline bool to_the_end(const FitStatus& /*status*/) { return true; }

/// A fitted Forecaster, which copies share. Nothing else in this folder touches the networks or the
/// filters, so `extern template class Engine<>` keeps their long compilation in one unit.
template <int Channels = Eigen::Dynamic>
class Engine {
 public:
  /// As `sigrep::fit`, from the seed in `options`.
  static std::pair<Engine, FitReport> fit(const BaselineOptions& wishes, SeriesSpan data,
                                          const FitOptions& options, const Proceed& proceed);

  /// As `sigrep::backtest`.
  static std::pair<Engine, LeadReport> backtest(const BaselineOptions& wishes, SeriesSpan data,
                                                const BacktestOptions& origins,
                                                const FitOptions& options, const Proceed& proceed);

  /// As `io::load`.
  static Engine load(io::TensorFile& file);

  /// The tensors that `io::save` would write.
  detail::PackedFields fields() const;

  /// The model itself, for its online filter.
  const Forecaster<Channels>& forecaster() const { return *forecaster_; }

  ///@{
  /// As in the Forecaster. A model of format version 1 has no choices.
  std::span<const ChannelChoices> choices() const;
  const Calibration& calibration() const;
  Index channels() const;
  Index parameter_count() const;
  bool is_baseline() const;
  ///@}

  ///@{
  /// As the functions of these names.
  std::vector<QuantileForecasts> predict_quantiles(SeriesSpan data,
                                                   const std::vector<std::vector<double>>& times,
                                                   const std::vector<double>& levels,
                                                   const PredictOptions& options) const;
  std::vector<RowMatrix<double>> sample_paths(const Series& series, std::span<const double> times,
                                              const SampleOptions& options) const;
  LeadReport score_by_lead(SeriesSpan data, const std::vector<std::vector<Index>>& origins,
                           Index horizon, const Execution& execution) const;
  ///@}

 private:
  explicit Engine(std::shared_ptr<const Forecaster<Channels>> model)
      : forecaster_(std::move(model)) {}

  std::shared_ptr<const Forecaster<Channels>> forecaster_;
};

// These stand outside the class because `extern template` does not hold back inline members.

template <int Channels>
std::pair<Engine<Channels>, FitReport> Engine<Channels>::fit(const BaselineOptions& wishes,
                                                             SeriesSpan data,
                                                             const FitOptions& options,
                                                             const Proceed& proceed) {
  const auto model =
      std::make_shared<Forecaster<Channels>>(NjodeOptions{.seed = options.seed}, wishes);
  const FitReport report = sigrep::fit(*model, data, options, proceed);
  return {Engine(model), report};
}

template <int Channels>
std::pair<Engine<Channels>, LeadReport> Engine<Channels>::backtest(const BaselineOptions& wishes,
                                                                   SeriesSpan data,
                                                                   const BacktestOptions& origins,
                                                                   const FitOptions& options,
                                                                   const Proceed& proceed) {
  const auto model =
      std::make_shared<Forecaster<Channels>>(NjodeOptions{.seed = options.seed}, wishes);
  LeadReport report = sigrep::backtest(*model, data, origins, options, proceed);
  return {Engine(model), std::move(report)};
}

template <int Channels>
Engine<Channels> Engine<Channels>::load(io::TensorFile& file) {
  const auto model = std::make_shared<Forecaster<Channels>>();
  io::load(file, *model);
  return Engine(model);
}

template <int Channels>
detail::PackedFields Engine<Channels>::fields() const {
  return detail::PackedFields(*forecaster_);
}

template <int Channels>
std::span<const ChannelChoices> Engine<Channels>::choices() const {
  return forecaster_->baseline().choices();
}

template <int Channels>
const Calibration& Engine<Channels>::calibration() const {
  return forecaster_->calibration();
}

template <int Channels>
Index Engine<Channels>::channels() const {
  return forecaster_->channels();
}

template <int Channels>
Index Engine<Channels>::parameter_count() const {
  return forecaster_->parameter_count();
}

template <int Channels>
bool Engine<Channels>::is_baseline() const {
  return forecaster_->is_baseline();
}

template <int Channels>
std::vector<QuantileForecasts> Engine<Channels>::predict_quantiles(
    SeriesSpan data, const std::vector<std::vector<double>>& times,
    const std::vector<double>& levels, const PredictOptions& options) const {
  return sigrep::predict_quantiles(*forecaster_, data, times, levels, options);
}

template <int Channels>
std::vector<RowMatrix<double>> Engine<Channels>::sample_paths(const Series& series,
                                                              std::span<const double> times,
                                                              const SampleOptions& options) const {
  return sigrep::sample_paths(*forecaster_, series, times, options);
}

template <int Channels>
LeadReport Engine<Channels>::score_by_lead(SeriesSpan data,
                                           const std::vector<std::vector<Index>>& origins,
                                           Index horizon, const Execution& execution) const {
  return sigrep::score_by_lead(*forecaster_, data, origins, horizon, execution);
}

}  // namespace sigrep::tabular
