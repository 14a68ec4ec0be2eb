#pragma once

#include <algorithm>
#include <numeric>
#include <sigrep/njode/objective.hpp>

namespace sigrep::detail {

inline Index total_rows(SeriesSpan data) {
  Index rows = 0;
  for (const Series& series : data) rows += series.size();
  return rows;
}

/// The split that `fit` makes when it is given no validation data.
inline Split validation_split(SeriesSpan data, const FitOptions& options) {
  const double usual = total_rows(data) < 20'000 ? 0.2 : 0.1;
  return hold_out(data, options.validation_share == 0 ? usual : options.validation_share,
                  options.seed);
}

/// Identifies the data of a run, by its raw readings: fitted scales round with the vector width.
inline std::uint64_t hash_of(const Split& split) {
  std::uint64_t hash = 0;
  for (const std::vector<Series>* part : {&split.train, &split.held_out}) {
    for (const Series& series : *part) {
      mix_into(hash, series.size(), series.first_scored(), series.first_hidden());
      for (Index row = 0; row < series.size(); ++row) {
        for (const auto& [channel, value] : series.readings(row)) {
          mix_into(hash, series.time(row), channel, value);
        }
      }
    }
  }
  return hash;
}

/// Identifies the options that shape a run. The number of threads does not.
inline std::uint64_t hash_of(const FitOptions& fit, const NjodeOptions& model) {
  std::uint64_t hash = 0;
  const Withholding& hide = fit.withhold;
  mix_into(hash, fit.weight_decay.value_or(0), fit.clip, fit.patience, fit.window,
           fit.variance_weight, fit.per_channel_mean, fit.fallback, hide.share,
           hide.cut.value_or(-1), hide.earliest, hide.latest, hide.seen_weight, hide.decay,
           model.dropout, model.step, model.step_growth);
  for (const double weight : fit.channel_weights) mix_into(hash, weight);
  return hash;
}

/// Fits all of the model but its weights to `train`, and returns the windows to train on.
template <Real T>
std::vector<Window> calibrate(Networks<T>& networks, const AnyEncoder<T>& encoder, SeriesSpan train,
                              const FitOptions& options) {
  require_valid(options, networks.shape.dim);
  require_channels(train, networks.shape.dim);
  for (const Series& series : train) {
    require(
        options.channel_weights.empty() || std::ssize(options.channel_weights) >= series.channels(),
        "channel_weights: expected ", series.channels(), " entries, got ",
        options.channel_weights.size());
  }
  const Index rows = total_rows(train);
  const bool feed = is_feed(train);
  Index window = feed ? std::clamp<Index>(rows / 8, 16, 128) : longest_whole_series;
  if (options.window > 0) window = options.window;
  // The windows of a short feed overlap more, so that there are enough of them for batches.
  const Index stride = feed ? std::clamp<Index>(rows / 256, 1, window / 2) : window / 2;
  std::vector<Window> windows = sliding_windows(train, window, stride);
  networks.calibration =
      fit_calibration(train, windows, window, networks.shape.dim, networks.options);
  if (options.loss == Loss::noisy) networks.calibration.shortest_lead = networks.calibration.step;
  fit_context_scales<T>(networks, encoder, windows);
  return windows;
}

/// The options with the batch, the epochs, the decay and the patience chosen where left open.
inline FitOptions with_sizes(FitOptions options, std::span<const Window> windows,
                             NjodeInputs inputs) {
  const Index count = std::ssize(windows);
  Index rows = 0;
  for (const Window& window : windows) rows += window.last - window.first;
  if (options.batch == 0) {
    // About 1,500 rows make a steady gradient, but an epoch should have several updates.
    options.batch = std::min(std::clamp<Index>(1500 * count / rows, 32, 256), ceil_div(count, 8));
  }
  if (options.epochs == 0) {
    const Index enough = std::clamp<Index>(1500 / ceil_div(count, options.batch), 30, 200);
    options.epochs = std::clamp<Index>(20'000'000 / rows, 2, enough);
  }
  // Like a prior, the decay gives way to the data. Without summaries the weights must build the
  // model's memory, and need more freedom.
  const double decay = inputs == NjodeInputs::summaries ? 1 : 0.2;
  if (!options.weight_decay)
    options.weight_decay = decay * std::min(1.0, 2e5 / static_cast<double>(rows));
  if (options.patience == 0) options.patience = std::max<Index>(30, options.epochs / 4);
  return options;
}

}  // namespace sigrep::detail
