#include "forecast/questions.hpp"

#include <iostream>
#include <map>
#include <sigrep/baseline/timetable.hpp>
#include <unordered_map>

#include "forecast/time_writer.hpp"

namespace forecast {
namespace {

namespace io = sigrep::io;
using sigrep::Index;
using sigrep::Series;

/// A channel without any reading is more often a slip, such as another spelling, than a wish.
void note_unread_channels(const io::SeriesTable& table, const sigrep::Calibration& calibration,
                          const std::string& file) {
  const std::vector<bool> observed = observed_channels(table);
  if (std::ranges::count(observed, true) == 0) return;  // every answer will be empty
  for (Index channel = 0; const std::string& name : table.channels) {
    if (!observed[channel] && calibration.channels.count[channel] > 0) {
      std::cerr << "note: " << file << " has no reading of \"" << name
                << "\", which is forecast from the other channels alone\n";
    }
    ++channel;
  }
}

/// The rows up to the last that has more than values known ahead.
Index past_rows(const Series& series, const std::vector<Index>& known) {
  const auto is_known = [&](const sigrep::Reading& one) {
    return std::ranges::binary_search(known, one.channel);
  };
  Index rows = series.size();
  while (rows > 0 && std::ranges::all_of(series.readings(rows - 1), is_known)) --rows;
  return rows;
}

Queries next_queries(const io::SeriesTable& table, const Model& model, Index count) {
  constexpr double most_rows = 1e7;
  sigrep::require(
      static_cast<double>(count) * static_cast<double>(table.series.size()) <= most_rows,
      "--next: that is past the limit of 10 million rows in all");
  const sigrep::Timetable timetable(
      table.series,
      {model.calendar(), TimeWriter::zone_of(table.zones), model.forecaster.calibration().gap});
  const std::vector<Index> known = model.channels(sigrep::Role::known);
  const bool has_id = !model.layout.id.empty();
  Queries queries{
      (has_id ? io::csv_cell(model.layout.id) + ',' : "") + io::csv_cell(model.layout.time), {}};
  std::vector<double> all;
  for (std::size_t at = 0; const Series& series : table.series) {
    const std::string& id = table.ids[at++];
    const auto past = series.times().first(static_cast<std::size_t>(past_rows(series, known)));
    for (const double time : past.empty() ? std::vector<double>() : timetable.after(past, count)) {
      queries.rows.push_back({id, has_id ? io::csv_cell(id) + ',' : "", time});
      all.push_back(time);
    }
  }
  const TimeWriter write(model.calendar(), table.zones, all);
  for (Query& query : queries.rows) query.cells += write(query.time);
  return queries;
}

using Additions = std::map<double, std::map<Index, double>>;

Series with_readings(const Series& series, Additions rows) {
  for (Index row = 0; row < series.size(); ++row) {
    std::map<Index, double>& own = rows[series.time(row)];
    for (const auto& [channel, value] : series.readings(row)) own.emplace(channel, value);
  }
  Series result(series.channels());
  for (const auto& [time, values] : rows) {
    std::vector<sigrep::Reading> readings;
    for (const auto& [channel, value] : values) readings.push_back({channel, value});
    result.push_back(time, readings);
  }
  return result;
}

/// Puts the queries' values of the known channels into their series, and notes those that lack.
void add_known_values(Questions& questions, const Model& model) {
  const std::vector<Index> known = model.channels(sigrep::Role::known);
  std::map<std::size_t, Additions> additions;
  std::vector<Index> lacking(known.size());
  for (std::size_t at = 0; at < questions.series_of.size() && !known.empty(); ++at) {
    const Query& query = questions.queries.rows[at];
    const Series& series = questions.series[questions.series_of[at]];
    const Index rows = series.rows_until(query.time);
    for (std::size_t input = 0; input < known.size() && rows > 0; ++input) {
      if (const auto value = input < query.known.size() ? query.known[input] : std::nullopt) {
        additions[questions.series_of[at]][query.time][known[input]] = *value;
      } else if (query.time > series.times().back()) {
        ++lacking[input];
      }
    }
  }
  for (auto& [at, rows] : additions)
    questions.series[at] = with_readings(questions.series[at], std::move(rows));
  for (std::size_t input = 0; input < known.size(); ++input) {
    if (lacking[input] == 0) continue;
    std::cerr << "note: " << lacking[input] << " queries have no value of \""
              << model.layout.channels[known[input]] << "\", so its last one was held\n";
  }
}

}  // namespace

Questions read_questions(const Arguments& arguments, const io::TensorFile& file,
                         const Model& model) {
  sigrep::require(arguments.data != "-" || arguments.queries != "-",
                  "standard input can hold the data or the queries, not both");
  io::SeriesLayout layout = model.layout;
  io::CsvFormat format = arguments.layout.format;
  format.clock = layout.format.clock;
  format.usual_dates = layout.format.usual_dates;
  layout.format = format;
  io::SeriesTable table = read_data(arguments.data, layout);
  refuse_misread_stamps(file, model.forecaster.calibration().gap, table);

  Questions questions;
  if (arguments.queries.empty()) {
    questions.queries = next_queries(table, model, arguments.next);
  } else {
    if (arguments.queries != arguments.data) format.encoding = arguments.queries_encoding;
    std::vector<std::string> known;
    for (const Index channel : model.channels(sigrep::Role::known))
      known.push_back(layout.channels[channel]);
    questions.queries = read_queries(arguments.queries, table, format, known);
  }
  note_unread_channels(table, model.forecaster.calibration(), arguments.data);
  for (const std::string& note : model.coding.apply(table)) std::cerr << "note: " << note << '\n';

  std::unordered_map<std::string, std::size_t> numbers;
  for (const std::string& id : table.ids) numbers.emplace(id, numbers.size());
  questions.ids = std::move(table.ids);
  questions.series = std::move(table.series);
  questions.series.emplace_back(std::ssize(layout.channels));
  questions.times.resize(questions.series.size());
  for (const Query& query : questions.queries.rows) {
    const auto found = numbers.find(query.id);
    questions.series_of.push_back(found == numbers.end() ? numbers.size() : found->second);
    questions.times[questions.series_of.back()].push_back(query.time);
  }
  add_known_values(questions, model);
  return questions;
}

}  // namespace forecast
