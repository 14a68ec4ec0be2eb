#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <sigrep/data/series.hpp>
#include <sigrep/io/column_source.hpp>
#include <sigrep/io/name_slips.hpp>
#include <sigrep/io/partial_times.hpp>
#include <sigrep/io/series_builder.hpp>
#include <sigrep/io/series_table.hpp>
#include <sigrep/io/static_columns.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace sigrep::detail {

void require_distinct(const io::ColumnSource auto& source, std::vector<std::size_t> columns) {
  std::ranges::sort(columns);
  const auto twice = std::ranges::adjacent_find(columns);
  if (twice != columns.end()) {
    fail(source.name(), ": the column ", shown(source.name_of(*twice)), " is used twice");
  }
}

template <io::ColumnSource Source>
class SeriesReader {
  using Row = typename Source::Row;
  using Times = TimeReader<Source>;
  using Numbers = NumberReader<Source>;

 public:
  SeriesReader(const Source& source, const io::SeriesLayout& layout)
      : time_(source.columns(layout.time)),
        source_(source.data_only(time_, layout.format.date_format)),
        layout_(layout),
        most_channels_(std::min(layout.most_channels, io::max_columns)),
        used_(time_) {
    table_.name = source.name();
    io::SeriesLayout& named = table_.layout = layout;
    if (time_.size() > 1 || is_digits(layout.time)) named.time = joined_names(time_);
    if (!layout.id.empty()) id_ = claim_column(named.id);
    if (!layout.name.empty()) name_ = claim_column(named.name);
    row_keys_ = used_;
    if (!layout.value.empty()) value_ = claim_column(named.value);
    for (std::string& name : named.statics) statics_.push_back(claim_column(name));
    require_distinct(source_, used_);
    require_channel_limit(layout.channels.size());
  }

  io::SeriesTable read() && {
    layout_.name.empty() ? read_wide() : read_long();
    require(!table_.channels.empty(), source_.name(), ": there is no channel with numbers");
    build();
    note_slip(case_twins(ids_), "id");
    note_slip(misspelt(ids_), "id");
    if (table_.clock == io::Clock::plain && lower(layout_.time).find("date") != std::string::npos &&
        !table_.ids.empty()) {
      note("the column ", shown(layout_.time),
           " holds numbers, not dates; they were used as they are");
    }
    table_.layout.channels = table_.channels;
    table_.layout.format = {.usual_dates = layout_.format.date_format, .clock = table_.clock};
    return std::move(table_);
  }

 private:
  void note(const auto&... parts) {
    table_.notes.push_back(concat(source_.name(), ": ", parts...));
  }

  /// The column that `name` gives. If it is a number, it becomes the column's own name.
  std::size_t claim_column(std::string& name) {
    const std::size_t column = used_.emplace_back(source_.column(name));
    if (is_digits(name)) name = unique_name(column);
    return column;
  }

  std::string unique_name(std::size_t column) const {
    const bool unique = std::ranges::count(source_.header(), source_.header()[column]) == 1;
    return unique ? source_.name_of(column) : std::to_string(column + 1);
  }

  std::string joined_names(const std::vector<std::size_t>& columns) const {
    std::string list;
    for (const std::size_t column : columns) list += unique_name(column) + ',';
    list.pop_back();
    return list;
  }

  void require_channel_limit(std::size_t channels) const {
    require(channels <= most_channels_, source_.name(), ": ", channels,
            " channels are more than the limit of ", most_channels_, "; choose among them");
  }

  /// Calls `visit(row, add)` for each row; `add(channel, column)` takes a reading from a column.
  template <class Visit>
  void for_each_row(Times& times, Visit&& visit) {
    const StaticColumns<Source> statics(source_, statics_, layout_.format.decimal);
    std::vector<TimedReading> in_row;
    auto row = source_.rows();
    while (row.next()) {
      const std::string id = id_ ? row.text(*id_) : std::string();
      ids_.prefetch(id);
      const double time = times(row);
      if (id_ && id.empty()) row.reject(*id_, "the id is missing");
      in_row.clear();
      visit(row, [&](std::size_t channel, const Numbers& column) {
        if (const auto value = column(row)) {
          in_row.push_back({time, *value, 0, static_cast<std::uint32_t>(channel)});
        }
      });
      const std::size_t series = ids_(id);
      readings_.add(series, in_row);
      if (series == static_values_.size()) static_values_.emplace_back();
      if (!statics_.empty()) statics.read(row, static_values_[series]);
    }
    if (!row.passed_over().empty()) table_.notes.push_back(row.passed_over());
    table_.clock = times.clock();
    table_.date_format = times.date_format();
    table_.zones = times.zones();
    if (times.decimal() != 0) table_.decimal = times.decimal();
    times_of_day_ = times.times_of_day();
  }

  /// The named columns that the layout has no other use for.
  std::vector<std::size_t> other_columns() const {
    std::vector<std::size_t> columns;
    std::set<std::string_view> names;
    const std::set<std::size_t> used(used_.begin(), used_.end());
    for (std::size_t column = 0; column < source_.header().size(); ++column) {
      const std::string& name = source_.header()[column];
      if (name.empty() || used.contains(column)) continue;
      columns.push_back(names.insert(name).second ? column : source_.column(name));  // that throws
    }
    require_channel_limit(columns.size());
    return columns;
  }

  void read_wide() {
    const bool all = layout_.channels.empty();
    std::vector<std::size_t> wanted = all ? other_columns() : std::vector<std::size_t>{};
    table_.channels = layout_.channels;
    for (std::string& name : table_.channels) wanted.push_back(claim_column(name));
    require_distinct(source_, used_);

    Times times(source_, time_, layout_.format);
    std::vector<Numbers> columns;
    for (const Numbers& column : number_columns(source_, wanted, layout_.format.decimal)) {
      const std::string& name = source_.header()[column.column];
      if (all && column.is_empty && !source_.has_header()) continue;  // a trailing separator
      if (all && column.is_text) {
        note("the column ", shown(name), " holds text and was left out");
        continue;
      }
      if (all) table_.channels.push_back(name);
      columns.push_back(column);
    }
    if (!columns.empty()) table_.decimal = columns[0].mark;
    for_each_row(times, [&](const Row&, auto add) {
      for (std::size_t channel = 0; channel < columns.size(); ++channel) {
        add(channel, columns[channel]);
      }
    });
  }

  /// Every name that has a value, once, in alphabetical order and in its least spelling.
  std::vector<std::string> names_in_rows() const {
    std::map<std::string, std::string> spellings;
    for (auto row = source_.rows(); row.next();) {
      const std::string name = row.text(name_);
      if (name.empty() || row.missing(value_)) continue;
      std::string& spelling = spellings.try_emplace(lower(name), name).first->second;
      if (name < spelling) spelling = name;
      if (spellings.size() > most_channels_) {
        row.reject(name_, concat("more than the limit of ", most_channels_,
                                 " channels; choose among them"));
      }
    }
    std::vector<std::string> names;
    names.reserve(spellings.size());
    for (const auto& [key, spelling] : spellings) names.push_back(spelling);
    return names;
  }

  void read_long() {
    const bool all = layout_.channels.empty();
    table_.channels = all ? names_in_rows() : layout_.channels;
    std::unordered_map<std::string, std::size_t> channels;
    for (const std::string& name : table_.channels) {
      require(channels.emplace(lower(name), channels.size()).second, "layout: the channel ",
              shown(name), " is named twice");
    }
    Times times(source_, time_, layout_.format);
    const Numbers values = number_columns(source_, {value_}, layout_.format.decimal)[0];
    table_.decimal = values.mark;
    NameIndex seen;
    std::vector<std::optional<std::size_t>> channel_of;  // for each spelling that has been seen
    for_each_row(times, [&](const Row& row, auto add) {
      const std::string name = row.text(name_);
      if (all && name.empty() && values(row)) row.reject(name_, "the name is missing");
      const std::size_t spelling = seen(name);
      if (spelling == channel_of.size()) {
        const auto found = channels.find(lower(seen.name(spelling)));
        channel_of.push_back(found == channels.end() ? std::nullopt : std::optional(found->second));
      }
      if (const auto channel = channel_of[spelling]) add(*channel, values);
    });
    if (all) note_slip(misspelt(seen), "name");
  }

  void build() {
    const Index channels = std::ssize(table_.channels);
    std::vector<std::size_t> places(ids_.size());
    for (const std::size_t id : ids_.sorted()) {
      places[id] = table_.ids.size();
      table_.ids.push_back(ids_.name(id));
      table_.statics.push_back(std::move(static_values_[id]));
    }
    table_.series.assign(ids_.size(), Series(channels));
    Index merged = 0;
    readings_.drain([&](ReadingRange auto readings) {
      if (times_of_day_ && passes_midnight(readings)) {
        fail(source_.name(), ", column ", shown(table_.layout.time),
             ": the times of day pass midnight, ",
             "so they need a date; add it to each cell, or name both columns, as in \"date,time\"",
             id_ ? "" : ". If the rows belong to several series, name the id column");
      }
      Series& series = table_.series[places[readings[0].series]];
      series = build_series(readings, channels, merged);
    });
    if (merged == 0) return;
    if (const auto finer = finer_time_columns(source_, row_keys_); !finer.empty()) {
      fail(source_.name(), ": rows repeat a time, and the rest of it seems to be in ",
           shown(joined_names(finer)), "; name the time as ",
           shown(joined_names(time_) + ',' + joined_names(finer)));
    }
    note(merged, " readings repeat a time and a channel; repeats were averaged",
         id_ ? "" : ". If they belong to several series, name the id column");
  }

  void note_slip(const Slip& names, const char* kind) {
    if (!names) return;
    note("the ", kind, ' ', shown(names->first), " is like ", shown(names->second),
         "; they were kept apart, so check the spelling");
  }

  std::vector<std::size_t> time_;
  Source source_;
  const io::SeriesLayout& layout_;
  std::size_t most_channels_;
  std::vector<std::size_t> used_, statics_;
  std::vector<std::size_t> row_keys_;  // time, id and name: together they should occur once
  std::optional<std::size_t> id_;
  std::size_t name_ = 0, value_ = 0;
  bool times_of_day_ = false;
  NameIndex ids_;
  ReadingBins readings_;
  std::vector<std::vector<io::StaticValue>> static_values_;
  io::SeriesTable table_;
};

}  // namespace sigrep::detail

namespace sigrep::io {

/// Reads time series from CSV text or a frame. Readings that share an id, a time and a channel are
/// averaged.
template <ColumnSource Source>
SeriesTable read_series(const Source& source, const SeriesLayout& layout) {
  require(!layout.time.empty(), "layout: no time column is named");
  require(layout.name.empty() == layout.value.empty(), "layout: long form needs name and value");
  return detail::SeriesReader<Source>(source, layout).read();
}

/// The same for a file.
inline SeriesTable read_series(const std::filesystem::path& file, const SeriesLayout& layout) {
  return read_series(Csv(read_file(file), file.string(), layout.keys(), layout.format.encoding),
                     layout);
}

}  // namespace sigrep::io
