#pragma once

#include <optional>
#include <sigrep/baseline/choices.hpp>
#include <sigrep/baseline/rules.hpp>
#include <vector>

namespace sigrep {

/// The most channels of a baseline or a Forecaster.
inline constexpr Index most_forecast_channels = 2000;

/// What you know of your data. Whatever is left open is chosen from the training series.
struct BaselineOptions {
  std::vector<Role> roles{};  ///< Of the leading channels; the others are targets.

  /// The periods of the seasons, in your unit of time. None are then sought in the data.
  std::optional<std::vector<double>> periods{};

  Index horizon = 0;            ///< The leads that matter, in steps; 0 takes a season, or 6.
  bool allow_negative = false;  ///< Lifts the bound at 0 from channels that were never negative.

  /// Whether times are seconds since 1970. By default they are if all lie between 1e8 and 1e10.
  std::optional<bool> calendar{};

  /// The choices of an earlier fit, as they are or edited. They are then not made again.
  std::vector<ChannelChoices> choices{};

  BaselineRules rules{};  ///< The constants of the filters.
};

}  // namespace sigrep
