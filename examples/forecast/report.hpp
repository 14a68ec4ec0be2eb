#pragma once

#include <sigrep/data/splits.hpp>
#include <sigrep/io/series_table.hpp>
#include <string>

#include "forecast/model.hpp"

namespace forecast {

/// Prints each channel's held-out error beside those of two baselines.
void print_errors(const Model& model, const sigrep::Split& split,
                  const sigrep::io::SeriesLayout& layout, int threads);

/// An SVG plot of the forecasts along the end of one held-out series.
std::string plot_forecasts(const Model& model, const sigrep::Split& split,
                           const sigrep::io::SeriesLayout& layout, int threads);

}  // namespace forecast
