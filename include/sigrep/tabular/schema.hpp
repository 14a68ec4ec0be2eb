#pragma once

#include <nlohmann/json.hpp>
#include <sigrep/io/safetensors.hpp>
#include <sigrep/io/static_coding.hpp>
#include <string>
#include <vector>

namespace sigrep::tabular {

/// The columns that a model reads. Its channels are those of the layout, and then those that the
/// coding makes of the static columns.
struct Schema {
  io::SeriesLayout layout;  ///< With the clock, and a date format if one was stated.
  io::StaticCoding coding;  ///< Of the layout's static columns.

  /// False for a model of sigrep 0.1.0, which took stamps such as 2024013109 for epoch times.
  bool reads_stamps = true;

  /// Whether times are seconds since 1970.
  bool calendar() const { return layout.format.clock == io::Clock::calendar; }

  /// The names of all channels, such as "diet is rich" for a static word.
  std::vector<std::string> channel_names() const {
    std::vector<std::string> names = layout.channels;
    for (std::size_t column = 0; column < layout.statics.size(); ++column) {
      if (coding.words[column].empty()) names.push_back(layout.statics[column]);
      for (const std::string& word : coding.words[column])
        names.push_back(layout.statics[column] + " is " + word);
    }
    return names;
  }

  /// As a model file keeps it.
  io::Metadata to_metadata() const {
    using nlohmann::json;
    try {
      const json columns{
          {"time", layout.time}, {"id", layout.id}, {"name", layout.name}, {"value", layout.value}};
      io::Metadata metadata{
          {"channels", json(layout.channels).dump()}, {"columns", columns.dump()},
          {"statics", json(layout.statics).dump()},   {"static_words", json(coding.words).dump()},
          {"date_format", layout.format.usual_dates}, {"clock", calendar() ? "calendar" : "plain"}};
      if (reads_stamps) metadata["compact_stamps"] = "dates";
      return metadata;
    } catch (const json::type_error&) {
      fail("a column's or a channel's name is not UTF-8; save the file as UTF-8");
    }
  }

  /// The schema in a model file.
  static Schema stored_in(const io::TensorFile& file) {
    using nlohmann::json;
    const io::Metadata& metadata = file.metadata();
    const auto value_or = [&](const char* key, const char* otherwise) {
      return metadata.contains(key) ? metadata.at(key) : otherwise;
    };
    Schema schema{{}, {}, metadata.contains("compact_stamps")};
    try {
      const io::Metadata columns = json::parse(metadata.at("columns"));
      const bool calendar = metadata.at("clock") == "calendar";
      schema.layout = {.time = columns.at("time"),
                       .id = columns.at("id"),
                       .channels = json::parse(metadata.at("channels")),
                       .name = columns.at("name"),
                       .value = columns.at("value"),
                       .format = {.usual_dates = value_or("date_format", ""),
                                  .clock = calendar ? io::Clock::calendar : io::Clock::plain},
                       .statics = json::parse(value_or("statics", "[]"))};
    } catch (const std::exception&) {
      fail(file.name(), ": not a model from `forecast fit`: it names no columns and channels");
    }
    try {
      json::parse(value_or("static_words", "[]")).get_to(schema.coding.words);
    } catch (const json::exception& error) {
      fail(file.name(), ": the file is corrupt: static_words: ", error.what());
    }
    require(schema.coding.words.size() == schema.layout.statics.size(), file.name(),
            ": the file is corrupt: static_words does not fit its static columns");
    return schema;
  }
};

}  // namespace sigrep::tabular
