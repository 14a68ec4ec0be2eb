#pragma once

#include <sigrep/forecaster/lead_scores.hpp>
#include <string>
#include <vector>

#include "forecast/model.hpp"

namespace forecast {

/// The most panels of a chart.
inline constexpr std::size_t most_panels = 6;

/// The levels of a fan chart's quantiles.
inline const std::vector<double> fan_levels{0.025, 0.1, 0.25, 0.75, 0.9, 0.975};

/// An SVG chart of the report's forecasts of one series, from origins a horizon apart.
std::string chart_past_forecasts(const Model& model, sigrep::SeriesSpan data,
                                 const sigrep::LeadReport& report);

/// An SVG fan chart of each series' forecasts at its increasing `times`, after its latest readings.
/// The quantiles are at `fan_levels`.
std::string chart_fans(const Model& model, sigrep::SeriesSpan data,
                       const std::vector<std::string>& ids,
                       const std::vector<std::vector<double>>& times,
                       const std::vector<sigrep::QuantileForecasts>& forecasts);

}  // namespace forecast
