#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/data/scalers.hpp>
#include <sigrep/data/windows.hpp>
#include <sigrep/njode/shape.hpp>

namespace sigrep {

/// All that a PD-NJ-ODE takes from its data, apart from the weights. Times are in the user's unit.
struct Calibration {
  ChannelScales channels;      ///< The typical sizes of each channel.
  Vector<Index> follows_last;  ///< 1 where the mean forecast is simply the last observation.
  bool feed = false;           ///< Whether the data was a few or long series, as `is_feed` says.
  Index window = 0;            ///< The most rows that the model reads before it re-anchors.
  double horizon = 0;          ///< The longest training window; 0 until the model is fitted.
  double span = 0;             ///< The median training window.
  double gap = 0;              ///< The median time between rows.
  double step = 0;             ///< The solver's first step after an observation.
  double step_growth = 1;      ///< The ratio of each step to the one before.
  double shortest_lead = 0;    ///< Nearer forecasts were not trained, and are taken from here.

  /// The state of a model of `dim` channels that is not yet fitted.
  explicit Calibration(Index dim) : channels(dim), follows_last(Vector<Index>::Zero(dim)) {}

  /// The longest time that the model reads before it re-anchors.
  double window_span() const { return 1.05 * horizon; }

  /// Throws unless the numbers come from a fit.
  void require_fitted() const {
    require(horizon > 0, "model: not fitted; call fit, or load a saved model");
    require(window >= 2 && span > 0 && gap > 0 && step > 0 && step_growth >= 1,
            "model: its time scales are corrupt");
    constexpr double most_steps = 10'000;
    const double steps =
        step_growth > 1 ? std::log1p(horizon / step * (step_growth - 1)) / std::log(step_growth)
                        : horizon / step;
    require(steps <= most_steps, "step: crossing the longest series (", horizon, ") would take ",
            steps, " steps, and the limit is ", most_steps, "; raise step or step_growth");
  }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("channels", self.channels);
    visit("follows_last", self.follows_last);
    visit("feed", self.feed);
    visit("window", self.window);
    visit("horizon", self.horizon);
    visit("span", self.span);
    visit("gap", self.gap);
    visit("step", self.step);
    visit("step_growth", self.step_growth);
    visit("shortest_lead", self.shortest_lead);
  }
};

namespace detail {
/// Measures the channels of `train`, and the times of its windows of `rows` rows.
inline Calibration fit_calibration(SeriesSpan train, std::span<const Window> windows, Index rows,
                                   Index dim, const NjodeOptions& options) {
  Calibration result(dim);
  result.channels = fit_channel_scales(train, dim);
  std::vector<double> gaps;
  for (const Series& series : train) {
    for (Index row = 1; row < series.size(); ++row) {
      gaps.push_back(series.time(row) - series.time(row - 1));
    }
  }
  std::vector<double> spans;
  for (const Window& window : windows) {
    if (window.span() > 0) spans.push_back(window.span());
  }
  require(!spans.empty() && result.channels.count.sum() > 0,
          "train: nothing to learn from; a series needs observations at two times or more");
  result.feed = is_feed(train);
  result.window = rows;
  result.horizon = quantile(spans, 1);
  result.span = quantile(spans, 0.5);
  result.gap = quantile(gaps, 0.5);
  // The first step resolves nearly the shortest gaps, but bursts do not make it tiny.
  result.step = options.step > 0 ? options.step : std::max(quantile(gaps, 0.02), result.gap / 32);
  result.step_growth = options.step_growth;
  for (double& gap : result.channels.gap) gap = gap > 0 ? gap : result.gap;
  result.require_fitted();
  return result;
}
}  // namespace detail

}  // namespace sigrep
