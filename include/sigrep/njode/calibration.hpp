#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/core/fields.hpp>
#include <sigrep/data/scalers.hpp>
#include <sigrep/data/windows.hpp>
#include <sigrep/njode/rules.hpp>
#include <sigrep/njode/shape.hpp>

namespace sigrep {

/// What turns rows into the networks' inputs.
enum class ObserverKind {
  summaries,  ///< Despiked values and running means, as far as `NjodeInputs` asks for them.
  equation,   ///< The inputs of the talk's equation (1).
  baseline,   ///< A Forecaster's linear filters.
};

/// All that a PD-NJ-ODE takes from its data, apart from the weights. Times are in the user's unit.
struct Calibration {
  ChannelScales channels;      ///< The typical sizes of each channel.
  Vector<Index> follows_last;  ///< 1 where the mean stays the baseline or the last observation.
  bool feed = false;           ///< Whether summaries adapt, as `FitOptions::feed` says.
  Index window = 0;            ///< The most rows that the model reads before it re-anchors.
  double horizon = 0;          ///< The longest training window; 0 until the model is fitted.
  double span = 0;             ///< The median training window.
  double gap = 0;              ///< The median time between rows.
  double step = 0;             ///< The solver's first step after an observation.
  double step_growth = 1;      ///< The ratio of each step to the one before.
  double shortest_lead = 0;    ///< Nearer forecasts were not trained, and are taken from here.

  ObserverKind observer = ObserverKind::summaries;  ///< Format version 1 knew no other.
  NjodeRules rules;                                 ///< The constants of the networks.
  SummaryRules summary_rules;                       ///< Those of the summaries.

  /// The state of a model of `dim` channels that is not yet fitted.
  explicit Calibration(Index dim) : channels(dim), follows_last(Vector<Index>::Zero(dim)) {}

  /// The longest time that the model reads before it re-anchors.
  double window_span() const { return rules.window_slack * horizon; }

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
    detail::visit_added(visit, "observer", self.observer, ObserverKind::summaries);
    detail::visit_added(visit, "rules", self.rules, NjodeRules());
    detail::visit_added(visit, "summary_rules", self.summary_rules, SummaryRules());
  }
};

namespace detail {
/// The bound on the outputs of f and rho. It is far above the sizes that weights are drawn for.
inline constexpr double usual_latent_bound = 8;

/// Sets the time scales from the training windows' `spans`, the `gaps` between rows, and their
/// `usual` one.
inline void fit_time_scales(Calibration& result, std::vector<double> spans,
                            std::vector<double> gaps, double usual, const NjodeOptions& options,
                            bool noisy) {
  std::erase(spans, 0.0);
  require(!spans.empty() && result.channels.count.sum() > 0,
          "train: nothing to learn from; a series needs observations at two times or more");
  result.horizon = quantile(spans, 1);
  result.span = quantile(spans, 0.5);
  result.gap = usual;
  // The first step resolves nearly the shortest gaps, but bursts do not make it tiny.
  result.step =
      options.step > 0 ? options.step : std::max(quantile(std::move(gaps), 0.02), usual / 32);
  result.step_growth = options.step_growth;
  result.shortest_lead = noisy ? result.step : 0;
  for (double& gap : result.channels.gap) gap = gap > 0 ? gap : usual;
  result.require_fitted();
}
}  // namespace detail

}  // namespace sigrep
