#include "forecast/data.hpp"

#include <iostream>
#include <sigrep/io/read_series.hpp>

namespace forecast {

namespace io = sigrep::io;

io::SeriesTable read_data(const std::string& file, const io::SeriesLayout& layout) {
  io::SeriesTable table = io::read_series(file, layout);
  for (const std::string& note : table.notes) std::cerr << "note: " << note << '\n';
  return table;
}

std::vector<bool> observed_channels(const io::SeriesTable& table) {
  std::vector<bool> observed(table.channels.size());
  for (const sigrep::Series& series : table.series) {
    for (sigrep::Index row = 0; row < series.size(); ++row) {
      for (const sigrep::Reading& reading : series.readings(row)) observed[reading.channel] = true;
    }
  }
  return observed;
}

std::vector<Query> read_queries(const std::string& file, const io::SeriesLayout& layout) {
  const bool has_id = !layout.id.empty();
  const io::Csv csv(file, {layout.time, has_id ? layout.id : layout.time});
  const std::size_t time = csv.column(layout.time);
  const std::size_t id = has_id ? csv.column(layout.id) : time;
  io::TimeColumn times(csv, time, layout.format);
  std::vector<Query> queries;
  for (auto row = csv.rows(); row.next();) {
    if (has_id && row[id].empty()) row.reject(id, "the id is missing");
    Query& query =
        queries.emplace_back(Query{has_id ? row.text(id) : "", row.text(time), times(row)});
    // The answers have decimal points, so a number with a comma is written anew.
    if (row[time].find(',') != std::string::npos && times.clock() == io::Clock::plain) {
      query.time_text = io::csv_cell(query.time);
    }
  }
  return queries;
}

io::Metadata to_metadata(const io::SeriesLayout& layout) {
  using nlohmann::json;
  try {
    const json columns{
        {"time", layout.time}, {"id", layout.id}, {"name", layout.name}, {"value", layout.value}};
    return {{"channels", json(layout.channels).dump()},
            {"columns", columns.dump()},
            {"clock", layout.format.clock == io::Clock::calendar ? "calendar" : "plain"}};
  } catch (const json::type_error&) {
    sigrep::fail("a column's or a channel's name is not UTF-8; save the file as UTF-8");
  }
}

io::SeriesLayout stored_layout(const io::TensorFile& file) {
  using nlohmann::json;
  const io::Metadata& metadata = file.metadata();
  try {
    const io::Metadata columns = json::parse(metadata.at("columns"));
    const bool calendar = metadata.at("clock") == "calendar";
    return {.time = columns.at("time"),
            .id = columns.at("id"),
            .channels = json::parse(metadata.at("channels")),
            .name = columns.at("name"),
            .value = columns.at("value"),
            .format = {.clock = calendar ? io::Clock::calendar : io::Clock::plain}};
  } catch (const std::exception&) {
    sigrep::fail(file.name(),
                 ": not a model from `forecast fit`: it names no columns and channels");
  }
}

}  // namespace forecast
