#pragma once

#include <sigrep/io/series_table.hpp>
#include <sigrep/tabular/options.hpp>
#include <string>
#include <vector>

namespace forecast {

/// The command line of all commands.
struct Arguments {
  std::string data;
  std::string model;
  std::string queries;
  std::string queries_encoding;
  std::string plot;
  std::string forecasts;
  sigrep::io::SeriesLayout layout;
  sigrep::tabular::Options options;
  std::vector<std::string> quantiles;
  long origins = 5;
  long next = 0;
  long samples = 0;
  bool before = false;
};

/// Trains on the data, writes the model and its plot, and prints the held-out errors.
void run_fit(const Arguments& arguments);

/// Prints the errors of forecasts from rolling origins.
void run_backtest(const Arguments& arguments);

/// Prints the model's answers to the queries as CSV.
void run_predict(const Arguments& arguments);

/// Prints what a model file holds, and the C++ that loads it.
void run_info(const Arguments& arguments);

}  // namespace forecast
