#pragma once

#include <numeric>
#include <sigrep/njode/model.hpp>
#include <sigrep/njode/preparation.hpp>
#include <vector>

namespace sigrep {

/// How well one channel's readings were forecast from the rows before them, in the user's units.
struct ChannelScore {
  Index count = 0;                  ///< The scored readings. Without any, the rest is 0.
  double mse = 0;                   ///< The model's mean squared error.
  double last_observation_mse = 0;  ///< That of repeating the channel's last reading.
  double coverage = 0;              ///< The share of readings within one standard deviation.
};

/// Scores each channel of the data on every scored row after a series' first.
template <Real T, NjodeShape Shape, class Encoder>
std::vector<ChannelScore> evaluate(const PdNjOde<T, Shape, Encoder>& model, SeriesSpan data,
                                   const Execution& execution = {}) {
  const std::vector<Window> windows = detail::scoring_windows(data, model.calibration());
  const FitOptions options{.loss = Loss::noisy, .threads = execution.threads};
  const auto [loss, tally] =
      detail::Objective<T>(model.networks(), model.encoder(), options).score(windows);
  if (!is_finite(loss)) fail<Divergence>("evaluate: a forecast is not finite; fit the model again");
  std::vector<ChannelScore> scores;
  for (const Series& series : data) {
    for (Index channel = std::ssize(scores); channel < series.channels(); ++channel) {
      const double count = tally(channel, detail::tally_count);
      const Eigen::RowVectorXd means = tally.row(channel) / std::max(count, 1.0);
      scores.push_back({static_cast<Index>(count), means[detail::tally_error],
                        means[detail::tally_last_error], means[detail::tally_covered]});
    }
  }
  return scores;
}

/// Fits the model's scales and time steps to `data`, as training does first, and keeps its weights.
template <Real T, NjodeShape Shape, class Encoder>
void calibrate(PdNjOde<T, Shape, Encoder>& model, SeriesSpan data, const FitOptions& options = {}) {
  detail::Networks<T> fitted = model.networks();
  detail::calibrate(fitted, model.encoder(), data, options);
  model.networks() = std::move(fitted);
}

/// A training loss with its gradient by `model.parameters()`.
template <Real T>
struct LossGradient {
  double loss = 0;     ///< The mean over the batch.
  Vector<T> gradient;  ///< Laid out like `model.parameters()`.
};

/// The mean training loss of one batch, for a calibrated model and an optimiser of your own.
/// The withheld rows and the dropout are drawn from `options.seed`.
template <Real T, NjodeShape Shape, class Encoder>
LossGradient<T> loss_gradient(const PdNjOde<T, Shape, Encoder>& model, SeriesSpan batch,
                              const FitOptions& options = {}) {
  detail::require_valid(options, Shape.dim);
  const std::vector<Window> windows = detail::scoring_windows(batch, model.calibration());
  require(!windows.empty(), "batch: no observation to score");
  std::vector<Index> all(windows.size());
  std::iota(all.begin(), all.end(), Index{0});
  detail::Objective<T> objective(model.networks(), model.encoder(), options);
  const double loss = objective.differentiate(windows, all, options.seed);
  return {loss / static_cast<double>(all.size()),
          objective.gradient() / static_cast<T>(all.size())};
}

}  // namespace sigrep
