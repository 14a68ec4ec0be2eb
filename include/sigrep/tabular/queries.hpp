#pragma once

#include <optional>
#include <sigrep/baseline/timetable.hpp>
#include <sigrep/data/scalers.hpp>
#include <sigrep/io/read_series.hpp>
#include <sigrep/tabular/model.hpp>
#include <sigrep/tabular/notes.hpp>
#include <string>
#include <vector>

namespace sigrep::tabular {

/// One time at which a series is to be forecast.
struct Query {
  std::string id;                              ///< Of the series; empty if the data is one series.
  double time = 0;                             ///< On the model's clock.
  std::vector<std::optional<double>> known{};  ///< Its values of the channels that are known ahead.
};

/// The most queries that `next_queries` makes.
inline constexpr double most_next_queries = 1e7;

}  // namespace sigrep::tabular

namespace sigrep::detail {

/// Throws if `model` took stamps like those of `data` for epoch times. That shrinks the usual gap
/// at least 30 times: an hour became a second.
inline void refuse_misread_stamps(const tabular::Model& model, const io::SeriesTable& data) {
  const bool like_epochs = data.date_format == "%Y%m%d%H" || data.date_format == "%Y%m%d%H%M";
  if (!like_epochs || model.schema.reads_stamps) return;
  std::vector<double> gaps = row_gaps(data.series);
  std::ranges::sort(gaps);
  require(!gaps.empty() && model.engine.calibration().gap > gaps[gaps.size() / 2] / 10, model.name,
          ": it was fitted by a version that misread stamps of the form ", data.date_format,
          " as epoch times; refit it");
}

/// The rows up to the last that has more than the values of the sorted `known` channels.
inline std::size_t past_rows(const Series& series, const std::vector<Index>& known) {
  const auto is_known = [&](const Reading& one) {
    return std::ranges::binary_search(known, one.channel);
  };
  Index rows = series.size();
  while (rows > 0 && std::ranges::all_of(series.readings(rows - 1), is_known)) --rows;
  return static_cast<std::size_t>(rows);
}

}  // namespace sigrep::detail

namespace sigrep::tabular {

/// The series to forecast from, under the names that `model` was fitted on. They may be new ones.
template <io::ColumnSource Source>
io::SeriesTable read_history(const Model& model, const Source& source,
                             const io::CsvFormat& format = {},
                             const Notify& notify = ignore_notes) {
  io::SeriesLayout layout = model.schema.layout;
  layout.format = format;
  layout.format.clock = model.schema.layout.format.clock;
  layout.format.usual_dates = model.schema.layout.format.usual_dates;
  io::SeriesTable history = io::read_series(source, layout);
  for (const std::string& note : history.notes) notify(note);
  detail::refuse_misread_stamps(model, history);
  return history;
}

/// A query for each row of a table with the id and time columns of `history`, and any of those that
/// are known ahead. What it leaves open about its times, such as their zone, is as in `history`.
template <io::ColumnSource Source>
std::vector<Query> read_queries(const Model& model, const io::SeriesTable& history,
                                const Source& source, io::CsvFormat format = {},
                                const Notify& notify = ignore_notes) {
  using detail::number_columns;
  format.usual_dates = model.schema.layout.format.usual_dates;
  format = history.followed_by(format);
  const std::vector<std::size_t> time = source.columns(history.layout.time);
  const Source data = source.data_only(time, format.date_format);
  const bool has_id = !history.layout.id.empty();
  const std::size_t id = has_id ? data.column(history.layout.id) : 0;
  detail::TimeReader<Source> times(data, time, format);
  std::vector<std::optional<detail::NumberReader<Source>>> known;
  for (const std::string& name : model.names(Role::known)) {
    known.emplace_back();
    if (const auto column = detail::named_column(data.header(), name, data.name()))
      known.back() = number_columns(data, {*column}, format.decimal, format.usual_decimal)[0];
  }

  std::vector<Query> queries;
  auto row = data.rows();
  while (row.next()) {
    Query& query = queries.emplace_back(Query{has_id ? row.text(id) : ""});
    if (has_id && query.id.empty()) row.reject(id, "the id is missing");
    query.time = times(row);
    for (const auto& column : known) query.known.push_back(column ? (*column)(row) : std::nullopt);
  }
  if (!row.passed_over().empty()) notify(row.passed_over());
  if (history.zones.empty() && history.clock == io::Clock::calendar &&
      times.zones().size() > times.zones().count(0)) {
    notify("the queries have a zone and the data has none; it was taken as UTC");
  }
  return queries;
}

/// The `count` usual steps after the last reading of each series. A step may be a month or a
/// business day.
inline std::vector<Query> next_queries(const Model& model, const io::SeriesTable& history,
                                       Index count) {
  require(count >= 1, "next: expected a positive number, got ", count);
  require(
      static_cast<double>(count) * static_cast<double>(history.series.size()) <= most_next_queries,
      "next: that is past the limit of 10 million rows in all");
  const Timetable timetable(history.series,
                            {model.schema.calendar(), static_cast<double>(history.zone()),
                             model.engine.calibration().gap});
  const std::vector<Index> known = model.channels(Role::known);
  std::vector<Query> queries;
  for (std::size_t at = 0; at < history.series.size(); ++at) {
    const Series& series = history.series[at];
    const auto past = series.times().first(detail::past_rows(series, known));
    if (past.empty()) continue;
    for (const double time : timetable.after(past, count))
      queries.push_back({history.ids[at], time});
  }
  return queries;
}

}  // namespace sigrep::tabular
