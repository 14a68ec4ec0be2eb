#pragma once

#include <sigrep/io/safetensors.hpp>
#include <sigrep/io/series_table.hpp>
#include <string>
#include <vector>

namespace forecast {

/// The series in a CSV file. The reader's notes go to standard error.
sigrep::io::SeriesTable read_data(const std::string& file, const sigrep::io::SeriesLayout& layout);

/// For each channel, whether it has any reading.
std::vector<bool> observed_channels(const sigrep::io::SeriesTable& table);

/// A query as the file has it, and its time on the model's clock.
struct Query {
  std::string id, time_text;
  double time;
};

/// The rows of a file that has the layout's id and time columns.
std::vector<Query> read_queries(const std::string& file, const sigrep::io::SeriesLayout& layout);

/// The column names, the channels and the clock, as a model file keeps them.
sigrep::io::Metadata to_metadata(const sigrep::io::SeriesLayout& layout);

/// The layout that a model was fitted on.
sigrep::io::SeriesLayout stored_layout(const sigrep::io::TensorFile& file);

}  // namespace forecast
