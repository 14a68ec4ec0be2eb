#pragma once

#include <sigrep/forecaster/lead_scores.hpp>
#include <string>

#include "forecast/task.hpp"

namespace forecast {

/// Prints the errors and the coverage by lead beside those of the rivals, and sums them up in
/// words.
void print_scores(const Model& model, const sigrep::LeadReport& report, bool with_pinball);

/// A row for each forecast of the report.
std::string forecasts_as_csv(const Task& task, const sigrep::LeadReport& report);

}  // namespace forecast
