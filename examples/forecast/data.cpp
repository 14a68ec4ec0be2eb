#include "forecast/data.hpp"

#include <cstdio>
#include <iostream>
#include <sigrep/data/scalers.hpp>
#include <sigrep/io/read_series.hpp>

namespace forecast {

namespace io = sigrep::io;

namespace {

/// In the metadata of every model whose stamps such as 2024013109 were read as dates.
constexpr const char* stamps_key = "compact_stamps";

io::Csv open_csv(const std::string& file, const std::vector<std::string>& expected,
                 const std::string& encoding) {
  const std::string name = file == "-" ? "standard input" : file;
  return {file == "-" ? io::read_stream(stdin, name) : io::read_file(file), name, expected,
          encoding};
}

/// Calls `read`, and adds to the library's advice the option that follows it.
template <std::invocable Read>
auto with_option_names(const char* encoding_option, Read read) {
  try {
    return read();
  } catch (const sigrep::InvalidInput& error) {
    const std::string_view text = error.what();
    for (const auto& [advice, option] : {std::pair{"state the date format", "--date-format"},
                                         {"state the decimal mark", "--decimal-mark"},
                                         {"state the encoding", encoding_option},
                                         {"choose among them", "--columns"},
                                         {"name the id column", "--id"}}) {
      if (text.ends_with(advice)) sigrep::fail(text, " with ", option);
    }
    throw;
  }
}

/// For each name, the reader of its column if the file has one.
std::vector<std::optional<io::NumberColumn>> optional_columns(const io::Csv& csv,
                                                              const std::vector<std::string>& names,
                                                              const io::CsvFormat& format) {
  using sigrep::detail::lower;
  std::vector<std::optional<io::NumberColumn>> columns;
  for (const std::string& name : names) {
    columns.emplace_back();
    if (std::ranges::count(csv.header(), lower(name),
                           [](const std::string& one) { return lower(one); }) == 0)
      continue;
    columns.back() =
        number_columns(csv, {csv.column(name)}, format.decimal, format.usual_decimal)[0];
  }
  return columns;
}

/// The layout's channels are those that are known ahead.
Queries parse_queries(const io::Csv& whole, const io::SeriesLayout& layout) {
  const std::vector<std::size_t> time = whole.columns(layout.time);
  const io::Csv csv = whole.data_only(time, layout.format.date_format);
  const bool has_id = !layout.id.empty();
  const std::size_t id = has_id ? csv.column(layout.id) : 0;
  Queries queries;
  queries.header = has_id ? io::csv_cell(layout.id) + ',' : "";
  for (const std::size_t column : time) {
    queries.header += io::csv_cell(time.size() == 1 ? layout.time : csv.name_of(column)) + ',';
  }
  queries.header.pop_back();

  io::TimeColumn times(csv, time, layout.format);
  const auto known = optional_columns(csv, layout.channels, layout.format);
  auto row = csv.rows();
  while (row.next()) {
    if (has_id && row[id].empty()) row.reject(id, "the id is missing");
    Query& query = queries.rows.emplace_back(Query{has_id ? row.text(id) : "", "", times(row)});
    if (has_id) query.cells = io::csv_cell(query.id) + ',';
    for (const std::size_t column : time) {
      // The answers have decimal points and no thousands, so other numbers are written anew.
      const bool anew = time.size() == 1 && times.clock() == io::Clock::plain &&
                        (times.decimal() == ',' || row[column].find(',') != std::string::npos);
      query.cells += (anew ? io::csv_cell(query.time) : io::csv_cell(row.text(column))) + ',';
    }
    query.cells.pop_back();
    for (const auto& column : known) query.known.push_back(column ? (*column)(row) : std::nullopt);
  }
  if (!row.passed_over().empty()) std::cerr << "note: " << row.passed_over() << '\n';
  if (layout.format.usual_zones.empty() && !layout.format.usual_dates.empty() &&
      times.zones().size() > times.zones().count(0)) {
    std::cerr << "note: the queries have a zone and the data has none; it was taken as UTC\n";
  }
  return queries;
}

}  // namespace

io::SeriesTable read_data(const std::string& file, io::SeriesLayout layout,
                          std::span<std::string> also) {
  io::SeriesTable table = with_option_names("--encoding", [&] {
    const io::Csv csv = open_csv(file, layout.keys(), layout.format.encoding);
    const auto own_name = [&](const std::string& name) {
      return layout.name.empty() ? csv.name_of(csv.column(name)) : sigrep::detail::lower(name);
    };
    for (std::string& name : also) {
      name = own_name(name);
      const bool left_out =
          !layout.channels.empty() && std::ranges::count(layout.channels, name, own_name) == 0;
      if (left_out) layout.channels.push_back(name);
    }
    return io::read_series(csv, layout);
  });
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

Queries read_queries(const std::string& file, const io::SeriesTable& data,
                     const io::CsvFormat& format, const std::vector<std::string>& known) {
  const io::SeriesLayout layout{.time = data.layout.time,
                                .id = data.layout.id,
                                .channels = known,
                                .format = data.followed_by(format)};
  return with_option_names("--at-encoding", [&] {
    return parse_queries(open_csv(file, layout.keys(), format.encoding), layout);
  });
}

io::Metadata to_metadata(const io::SeriesLayout& layout, const io::StaticCoding& coding) {
  using nlohmann::json;
  try {
    const json columns{
        {"time", layout.time}, {"id", layout.id}, {"name", layout.name}, {"value", layout.value}};
    return {{"channels", json(layout.channels).dump()},
            {"columns", columns.dump()},
            {"statics", json(layout.statics).dump()},
            {"static_words", json(coding.words).dump()},
            {stamps_key, "dates"},
            {"date_format", layout.format.usual_dates},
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
            .format = {.usual_dates =
                           metadata.contains("date_format") ? metadata.at("date_format") : "",
                       .clock = calendar ? io::Clock::calendar : io::Clock::plain},
            .statics = json::parse(metadata.contains("statics") ? metadata.at("statics") : "[]")};
  } catch (const std::exception&) {
    sigrep::fail(file.name(),
                 ": not a model from `forecast fit`: it names no columns and channels");
  }
}

io::StaticCoding stored_coding(const io::TensorFile& file) {
  const auto words = file.metadata().find("static_words");
  try {
    io::StaticCoding coding{
        nlohmann::json::parse(words != file.metadata().end() ? words->second : "[]")};
    if (coding.words.size() == stored_layout(file).statics.size()) return coding;
  } catch (const nlohmann::json::exception& error) {
    sigrep::fail(file.name(), ": the file is corrupt: static_words: ", error.what());
  }
  sigrep::fail(file.name(), ": the file is corrupt: static_words does not fit its static columns");
}

void refuse_misread_stamps(const io::TensorFile& model, double model_gap,
                           const io::SeriesTable& data) {
  const bool like_epochs = data.date_format == "%Y%m%d%H" || data.date_format == "%Y%m%d%H%M";
  if (!like_epochs || model.metadata().contains(stamps_key)) return;
  std::vector<double> gaps = sigrep::detail::row_gaps(data.series);
  // Such a misreading shrinks the usual gap at least 30 times: an hour became a second.
  std::ranges::sort(gaps);
  sigrep::require(!gaps.empty() && model_gap > gaps[gaps.size() / 2] / 10, model.name(),
                  ": it was fitted by a version that misread stamps of the form ", data.date_format,
                  " as epoch times; refit it with `forecast fit`");
}

}  // namespace forecast
