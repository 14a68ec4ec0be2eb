#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <sigrep/core/random.hpp>
#include <sigrep/data/series.hpp>
#include <sigrep/njode/shape.hpp>
#include <vector>

namespace sigrep {

/// The loss at one observation X, with the outputs Y- before the jump and Y after it.
/// Norms run over the observed channels. The first observation has no Y-, and a withheld one no Y;
/// each counts the squared error of the output that it has.
enum class Loss {
  talk,     ///< (|X - Y| + |Y - Y-|)^2, equation (2) of the talk.
  norms,    ///< (|X - Y| + |X - Y-|)^2, which produced the talk's Table 1.
  squared,  ///< |X - Y|^2 + |X - Y-|^2.
  noisy,    ///< |X - Y-|^2, for observations with noise: Y need not jump to X.
};

/// Which observations training hides from the model while still scoring them. That teaches
/// forecasts beyond the next observation. The choice is drawn anew in each epoch.
struct Withholding {
  double share = 0;  ///< The probability of hiding each single row.
  /// The probability of hiding all of a series after a random time. By default it is 0.1, and 0.5
  /// for feeds, whose windows overlap and so show each row anyway.
  std::optional<double> cut{};
  double earliest = 0;     ///< That time is uniform from this share of the series' span ...
  double latest = 1;       ///< ... to this one.
  double seen_weight = 1;  ///< The weight in the loss of a row that is not hidden.
  double decay = 1;        ///< The k-th hidden row in a run has the weight k^-decay.
};

/// How a PD-NJ-ODE is trained. The defaults suit data in any units.
struct FitOptions {
  Index epochs = 0;             ///< Passes over the data; 0 chooses by its size.
  Index batch = 0;              ///< Series or windows per update; 0 chooses by their length.
  double learning_rate = 5e-3;  ///< The peak of the one-cycle schedule.
  std::optional<double> weight_decay{};  ///< As in AdamW; by default up to 1, by the data.
  double clip = 1;                       ///< The largest norm of a gradient.
  Index patience = 0;           ///< Epochs without progress before a stop; 0 chooses 30 or more.
  double validation_share = 0;  ///< What `fit` holds out; 0 chooses a tenth, or a fifth of little.
  Index window = 0;             ///< The most rows read at once; 0 chooses by the data.
  Loss loss = Loss::squared;    ///< What is minimised at each observation.

  /// The factor of the score r^2 / sd + sd, which trains the standard deviation on the residual r.
  double variance_weight = 0.1;

  /// A factor per channel for squared errors in the user's units; 0 makes a channel input-only.
  /// Without them, each channel's errors are measured in its typical step, and count less after
  /// more than eight of its usual gaps.
  std::vector<double> channel_weights{};

  /// Averages within each channel of a series, so that rare channels count like frequent ones.
  bool per_channel_mean = false;

  Withholding withhold{};  ///< Which rows are scored but not read.

  /// Keeps a channel's mean at the baseline, or for a PdNjOde at the last observation, unless
  /// validation shows that the networks do better.
  bool fallback = true;

  std::uint64_t seed = 0;  ///< Draws the split, the batches, the hidden rows and the dropout.
  int threads = 0;         ///< 0 takes OpenMP's default. The result does not depend on it.

  /// For a PdNjOde with `last_value` or `summaries`: whether its inputs adapt to a drifting level
  /// and scale, and it trains on short windows. By default they do if `is_feed` holds.
  std::optional<bool> feed{};

  /// Called often in the long stages that have no callback: a Forecaster's set-up and its last run.
  /// Any thread may call it. To abandon the fit, let it throw.
  std::function<void()> poll{};
};

namespace detail {
/// Throws at the first option that a model of `dim` channels cannot be trained with.
inline void require_valid(const FitOptions& options, Index dim) {
  constexpr double large = 1e9;
  require_within("epochs", static_cast<double>(options.epochs), 0, large);
  require_within("batch", static_cast<double>(options.batch), 0, large);
  require_within("patience", static_cast<double>(options.patience), 0, large);
  require(options.window == 0 || options.window >= 2, "window: expected 2 rows or more, got ",
          options.window);
  require_within("learning_rate", options.learning_rate, 0, large);
  require_within("weight_decay", options.weight_decay.value_or(0), 0, large);
  require_within("clip", options.clip, 1 / large, large);
  require_within("variance_weight", options.variance_weight, 0, large);
  require_within("withhold.share", options.withhold.share, 0, 1);
  require_within("withhold.cut", options.withhold.cut.value_or(0), 0, 1);
  require_within("withhold.earliest", options.withhold.earliest, 0, 1);
  require_within("withhold.latest", options.withhold.latest, options.withhold.earliest, 1);
  require_within("withhold.seen_weight", options.withhold.seen_weight, 0, large);
  require_within("withhold.decay", options.withhold.decay, 0, 10);
  require(std::ssize(options.channel_weights) <= dim, "channel_weights: expected at most ", dim,
          " entries, got ", options.channel_weights.size());
  for (const double weight : options.channel_weights) {
    require(is_finite(weight) && weight >= 0, "channel_weights: expected 0 or more, got ", weight);
  }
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
  if (fit.feed) mix_into(hash, *fit.feed);
  return hash;
}
}  // namespace detail

}  // namespace sigrep
