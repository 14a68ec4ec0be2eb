#pragma once

#include <cstdint>
#include <sigrep/io/series_table.hpp>
#include <string>
#include <vector>

namespace forecast {

/// The command line of all three commands.
struct Arguments {
  std::string data;
  std::string model;
  std::string queries;
  std::string queries_encoding;
  std::string plot;
  sigrep::io::SeriesLayout layout;
  std::uint64_t seed = 1;
  int epochs = 0;
  int threads = 0;
  bool before = false;
};

/// Trains on the data, writes the model and its plot, and prints the held-out errors.
void run_fit(const Arguments& arguments);

/// Prints the model's answers to the queries as CSV.
void run_predict(const Arguments& arguments);

/// Prints what a model file holds, and the C++ that loads it.
void run_info(const Arguments& arguments);

}  // namespace forecast
