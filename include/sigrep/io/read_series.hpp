#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <sigrep/data/series.hpp>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/series_builder.hpp>
#include <sigrep/io/series_table.hpp>
#include <sigrep/io/times.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace sigrep::detail {

/// The columns that a layout names, without the channels.
inline std::vector<std::string> key_columns(const io::SeriesLayout& layout) {
  std::vector<std::string> names{layout.time, layout.id, layout.name, layout.value};
  std::erase(names, "");
  return names;
}

inline void require_distinct(const io::Csv& csv, std::vector<std::size_t> columns) {
  std::ranges::sort(columns);
  const auto twice = std::ranges::adjacent_find(columns);
  if (twice != columns.end()) {
    fail(csv.name(), ": the column ", shown(csv.header()[*twice]), " is used twice");
  }
}

class SeriesReader {
 public:
  SeriesReader(const io::Csv& csv, const io::SeriesLayout& layout) : csv_(csv), layout_(layout) {
    require(!layout.time.empty(), "layout: no time column is named");
    require(layout.name.empty() == layout.value.empty(), "layout: long form needs name and value");
    for (const std::string& name : key_columns(layout)) keys_.push_back(csv.column(name));
    require_distinct(csv, keys_);
  }

  io::SeriesTable read() && {
    if (layout_.name.empty()) {
      read_wide();
    } else {
      read_long();
    }
    require(!table_.channels.empty(), csv_.name(), ": there is no channel with numbers");
    Index merged = 0;
    for (const std::size_t id : ids_.sorted()) {
      table_.ids.push_back(ids_.names()[id]);
      table_.series.push_back(
          build_series(std::move(readings_[id]), std::ssize(table_.channels), merged));
    }
    if (merged > 0) {
      note(merged, " readings repeat a time and a channel; repeats were averaged",
           layout_.id.empty() ? ". If they belong to several series, name the id column" : "");
    }
    note_suspect(ids_, "id");
    if (table_.clock == io::Clock::plain && lower(layout_.time).find("date") != std::string::npos &&
        !table_.ids.empty()) {
      note("the column ", shown(layout_.time),
           " holds numbers, not dates; they were used as they are");
    }
    return std::move(table_);
  }

 private:
  void note(const auto&... parts) { table_.notes.push_back(concat(csv_.name(), ": ", parts...)); }

  /// Calls `use(row, add)` for each row; `add(channel, column)` takes a reading from a column.
  template <class Use>
  void for_each_row(Use&& use) {
    io::TimeColumn times(csv_, keys_[0], layout_.format);
    table_.clock = times.clock();
    table_.date_format = times.date_format();
    for (auto row = csv_.rows(); row.next();) {
      const double time = times(row);
      if (!layout_.id.empty() && row[keys_[1]].empty()) row.reject(keys_[1], "the id is missing");
      const std::size_t id = ids_(layout_.id.empty() ? "" : row.text(keys_[1]));
      if (id == readings_.size()) readings_.emplace_back();
      use(row, [&](std::size_t channel, const io::NumberColumn& column) {
        if (const auto value = column(row)) {
          readings_[id].push_back({time, {static_cast<Index>(channel), *value}});
        }
      });
    }
  }

  void read_wide() {
    const std::vector<std::string>& header = csv_.header();
    const bool all = layout_.channels.empty();
    std::vector<std::size_t> wanted;
    wanted.reserve(header.size());
    for (const std::string& name : layout_.channels) wanted.push_back(csv_.column(name));
    for (std::size_t column = 0; all && column < header.size(); ++column) {
      if (header[column].empty() || std::ranges::count(keys_, column) > 0) continue;
      wanted.push_back(csv_.column(header[column]));
    }
    std::vector<std::size_t> used = keys_;
    used.insert(used.end(), wanted.begin(), wanted.end());
    require_distinct(csv_, used);

    std::vector<io::NumberColumn> columns;
    table_.channels = layout_.channels;
    for (const io::NumberColumn& column : number_columns(csv_, wanted, layout_.format.decimal)) {
      if (all && column.is_text) {
        note("the column ", shown(header[column.column]), " holds text and was left out");
        continue;
      }
      if (all) table_.channels.push_back(header[column.column]);
      columns.push_back(column);
    }
    for_each_row([&](const io::Csv::Row&, auto add) {
      for (std::size_t channel = 0; channel < columns.size(); ++channel) {
        add(channel, columns[channel]);
      }
    });
  }

  /// Every name that has a value, once, in alphabetical order and in its least spelling.
  std::vector<std::string> names_in(std::size_t name_column, std::size_t value_column) const {
    std::map<std::string, std::string> spellings;
    for (auto row = csv_.rows(); row.next();) {
      if (row[name_column].empty() || is_missing(row[value_column])) continue;
      const std::string name = row.text(name_column);
      std::string& spelling = spellings.try_emplace(lower(name), name).first->second;
      if (name < spelling) spelling = name;
      if (spellings.size() > io::max_columns) {
        row.reject(name_column, concat("more than the limit of ", io::max_columns, " channels"));
      }
    }
    std::vector<std::string> names;
    names.reserve(spellings.size());
    for (const auto& [key, spelling] : spellings) names.push_back(spelling);
    return names;
  }

  void read_long() {
    const std::size_t names = keys_[keys_.size() - 2];
    const io::NumberColumn values = number_columns(csv_, {keys_.back()}, layout_.format.decimal)[0];
    const bool all = layout_.channels.empty();
    table_.channels = all ? names_in(names, values.column) : layout_.channels;
    std::unordered_map<std::string, std::size_t> channels;
    for (const std::string& name : table_.channels) {
      require(channels.emplace(lower(name), channels.size()).second, "layout: the channel ",
              shown(name), " is named twice");
    }
    NameIndex seen;
    for_each_row([&](const io::Csv::Row& row, auto add) {
      if (all && row[names].empty() && values(row)) row.reject(names, "the name is missing");
      const std::string name = lower(row.text(names));
      seen(name);
      if (const auto found = channels.find(name); found != channels.end())
        add(found->second, values);
    });
    if (all) note_suspect(seen, "name");
  }

  void note_suspect(const NameIndex& index, const char* kind) {
    if (const std::string* name = index.suspect()) {
      note("the ", kind, ' ', shown(*name), " is rare or like another; it was kept apart, ",
           "so check its spelling");
    }
  }

  const io::Csv& csv_;
  const io::SeriesLayout& layout_;
  std::vector<std::size_t> keys_;  // time, then those of id, name and value that the layout has
  NameIndex ids_;
  std::vector<std::vector<TimedReading>> readings_;
  io::SeriesTable table_;
};

}  // namespace sigrep::detail

namespace sigrep::io {

/// Reads time series from CSV text. Readings that share an id, a time and a channel are averaged.
inline SeriesTable read_series(const Csv& csv, const SeriesLayout& layout) {
  return detail::SeriesReader(csv, layout).read();
}

/// The same for a file.
inline SeriesTable read_series(const std::filesystem::path& file, const SeriesLayout& layout) {
  return read_series(Csv(file, detail::key_columns(layout)), layout);
}

}  // namespace sigrep::io
