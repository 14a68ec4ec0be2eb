#pragma once

#include <sigrep/io/safetensors.hpp>
#include <sigrep/io/static_coding.hpp>
#include <string>
#include <vector>

namespace forecast {

/// The series in a CSV file, or in standard input for "-". The reader's notes go to standard error.
/// The channels `also` are read too, and get the names that the file has for them.
sigrep::io::SeriesTable read_data(const std::string& file, sigrep::io::SeriesLayout layout,
                                  std::span<std::string> also = {});

/// For each channel, whether it has any reading.
std::vector<bool> observed_channels(const sigrep::io::SeriesTable& table);

/// One row of a file of queries.
struct Query {
  std::string id;
  std::string cells;  ///< Its id and time as the answer repeats them: CSV cells, joined by commas.
  double time;        ///< On the model's clock.
  std::vector<std::optional<double>> known{};  ///< Its values of the channels that are known ahead.
};

/// A file of queries.
struct Queries {
  std::string header;  ///< The names of the columns in each row's `cells`.
  std::vector<Query> rows;
};

/// The rows of a file that has the id and time columns of `data`. What neither the file nor
/// `format` says about its times, such as their zone, is as in `data`.
Queries read_queries(const std::string& file, const sigrep::io::SeriesTable& data,
                     const sigrep::io::CsvFormat& format, const std::vector<std::string>& known);

/// The column names, the channels, the clock and a stated date format, as a model file keeps them.
sigrep::io::Metadata to_metadata(const sigrep::io::SeriesLayout& layout,
                                 const sigrep::io::StaticCoding& coding);

/// The layout that a model was fitted on.
sigrep::io::SeriesLayout stored_layout(const sigrep::io::TensorFile& file);

/// The coding of its static columns.
sigrep::io::StaticCoding stored_coding(const sigrep::io::TensorFile& file);

/// Throws if `model` was fitted on stamps like those of `data` by a version that took them for
/// epoch times. `model_gap` is the median time between its training rows.
void refuse_misread_stamps(const sigrep::io::TensorFile& model, double model_gap,
                           const sigrep::io::SeriesTable& data);

}  // namespace forecast
