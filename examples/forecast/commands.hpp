#pragma once

#include <cstdint>
#include <sigrep/io/series_table.hpp>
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
  std::vector<std::string> known, inputs, periods, quantiles;
  std::uint64_t seed = 1;
  long horizon = 0;
  long origins = 5;
  long next = 0;
  long samples = 0;
  int epochs = 0;
  int threads = 0;
  bool before = false;
  bool allow_negative = false;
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
