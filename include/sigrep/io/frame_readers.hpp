#pragma once

// What NumberColumn and TimeColumn are to a Csv, for a Frame.

#include <cstddef>
#include <optional>
#include <set>
#include <sigrep/io/frame.hpp>
#include <sigrep/io/times.hpp>
#include <string>
#include <vector>

namespace sigrep::detail {

/// Reads the numbers in one column of a Frame. Words are read as in a file.
struct FrameNumbers {
  std::size_t column = 0;
  char mark = '.';
  bool is_text = false;
  bool is_empty = false;
  io::ColumnKind kind = io::ColumnKind::numbers;

  std::optional<double> operator()(const io::Frame::Row& row) const {
    if (kind != io::ColumnKind::words) {
      const std::optional<double> value = row.value(column);
      if (!value || is_finite(*value)) return value;
    } else {
      if (row.missing(column)) return {};
      if (const auto value = parse_number(trim(row.text(column)), mark)) return value;
    }
    row.reject(column, "expected a finite number, got " + shown(row.text(column)));
  }
};

inline std::vector<FrameNumbers> number_columns(const io::Frame& frame,
                                                const std::vector<std::size_t>& columns,
                                                char decimal = 0, char /*usual*/ = 0) {
  std::vector<FrameNumbers> readers;
  for (const std::size_t column : columns) {
    const io::ColumnKind kind = frame[column].kind;
    readers.push_back({.column = column,
                       .mark = decimal != 0 ? decimal : '.',
                       .is_text = kind != io::ColumnKind::numbers,
                       .kind = kind});
  }
  return readers;
}

/// Reads the times of a Frame. Words and numbers go through a TimeColumn, so that they mean what
/// they would in a file.
class FrameTimes {
 public:
  FrameTimes(const io::Frame& frame, const std::vector<std::size_t>& columns,
             const io::CsvFormat& format) {
    for (auto row = frame.rows(); row.next();) {
      for (const std::size_t column : columns) {
        const std::optional<double> value = row.value(column);
        if (!value || (frame[column].kind == io::ColumnKind::words && row.missing(column)))
          row.reject(column, "the time is missing");
        if (!is_finite(*value)) row.reject(column, "expected a finite time");
      }
    }
    const io::FrameColumn& first = frame[columns[0]];
    if (first.kind == io::ColumnKind::dates || first.kind == io::ColumnKind::durations) {
      require(columns.size() == 1, frame.name(), ": the column ", shown(first.name),
              " holds whole times, and cannot be joined with another");
      copy(first, format, concat(frame.name(), ", column ", shown(first.name)));
    } else {
      parse(frame, columns, format);
    }
  }

  io::Clock clock() const { return clock_; }
  std::string date_format() const { return date_format_; }
  bool times_of_day() const { return times_of_day_; }
  const std::set<int>& zones() const { return zones_; }
  static char decimal() { return 0; }

  double operator()(const io::Frame::Row& row) const { return times_[row.place()]; }

 private:
  void copy(const io::FrameColumn& column, const io::CsvFormat& format, const std::string& place) {
    const bool dates = column.kind == io::ColumnKind::dates;
    clock_ = dates ? io::Clock::calendar : io::Clock::plain;
    require(format.clock.value_or(clock_) == clock_, place, ": expected ",
            dates ? "numbers" : "dates", ", as in the other data");
    times_.assign(column.values.begin(), column.values.end());
    if (column.zone) zones_ = {*column.zone};
    if (!dates || column.zone || format.usual_zones.empty()) return;
    require(format.usual_zones.size() == 1, place,
            ": the dates have no zone, and the other data has several");
    for (double& time : times_) time -= *format.usual_zones.begin();
  }

  void parse(const io::Frame& frame, const std::vector<std::size_t>& columns,
             io::CsvFormat format) {
    std::string text;
    for (auto row = frame.rows(); row.next(); text.back() = '\n') {
      for (const std::size_t column : columns) {
        const std::string cell = row.text(column);
        if (trim(cell).empty()) row.reject(column, "the time is missing");
        text.append(io::csv_cell(cell)) += ',';
      }
    }
    std::vector<std::string> names;
    std::vector<std::size_t> places;
    for (const std::size_t column : columns) {
      places.push_back(names.size());
      names.push_back(frame.name_of(column));
    }
    if (frame[columns[0]].kind == io::ColumnKind::numbers) format.decimal = '.';
    const io::Csv csv = io::Csv::of_rows(std::move(text), frame.name(), std::move(names));
    io::TimeColumn reader(csv, places, format);
    for (auto row = csv.rows(); row.next();) times_.push_back(reader(row));
    clock_ = reader.clock();
    date_format_ = reader.date_format();
    times_of_day_ = reader.times_of_day();
    zones_ = reader.zones();
  }

  std::vector<double> times_;
  io::Clock clock_ = io::Clock::plain;
  std::string date_format_;
  bool times_of_day_ = false;
  std::set<int> zones_;
};

}  // namespace sigrep::detail
