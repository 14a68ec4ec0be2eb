#pragma once

#include <vector>

#include "forecast/commands.hpp"
#include "forecast/model.hpp"

namespace forecast {

/// What `fit` and `backtest` start from: the data, and a model that is set up but not fitted.
struct Task {
  Model model;
  std::vector<sigrep::Series> series;
  std::vector<std::string> ids;
  sigrep::FitOptions options;
  std::set<int> zones;  ///< As in the table.
};

/// Reads the data, and turns the command line's columns and periods into the library's options.
Task read_task(const Arguments& arguments);

}  // namespace forecast
