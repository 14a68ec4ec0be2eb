#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

/// Puts "day,month,year" and "time,date" in falling order, where their names show it.
inline std::vector<std::size_t> largest_unit_first(const io::Csv& csv,
                                                   std::vector<std::size_t> columns) {
  const auto name = [&](std::size_t column) { return lower(csv.name_of(column)); };
  const auto rank = [&](std::size_t column) {
    return std::string_view("ymd").find(name(column)[0]);
  };
  if (columns.size() == 2 && name(columns[1]) == "date") std::swap(columns[0], columns[1]);
  if (columns.size() >= 3 &&
      std::ranges::is_permutation(std::array{rank(columns[0]), rank(columns[1]), rank(columns[2])},
                                  std::array<std::size_t, 3>{0, 1, 2})) {
    std::ranges::sort(columns.begin(), columns.begin() + 3, {}, rank);
  }
  return columns;
}

/// The text of a row's time: one cell, or several joined as in "2024-1-31 9:05".
class TimeCells {
 public:
  TimeCells(const io::Csv& csv, std::vector<std::size_t> columns) : columns_(std::move(columns)) {
    require(!columns_.empty(), "time: expected at least one column");
    if (!joined()) return;
    // A bare number after the year is a month, unless its column says otherwise.
    const std::string second = lower(csv.header()[columns_[1]]);
    if (second.starts_with('q')) period_ = "Q";
    if (second.find("week") != second.npos) period_ = "W";
    if ((second == "doy" || second.starts_with("day")) &&
        lower(csv.header()[columns_[0]]).starts_with('y')) {
      period_ = "D";
    }
  }

  bool joined() const { return columns_.size() > 1; }

  /// The column that messages name.
  std::size_t column() const { return columns_[0]; }

  /// The result lasts until the next call.
  std::string_view operator()(const io::Csv::Row& row) {
    const std::string_view first = whole(row[columns_[0]]);
    if (!joined()) return ungrouped(first);
    text_ = first;
    const std::size_t date_parts = first.size() <= 4 || is_label(first) ? 3 : 1;
    for (std::size_t part = 1; part < columns_.size(); ++part) {
      const std::string_view cell = whole(row[columns_[part]]);
      if (part < date_parts) {
        text_ += '-';
        if (part == 1 && is_digits(cell)) text_ += period_;
      } else if (part == date_parts || !is_number(cell) || !is_digit(cell[0])) {
        text_ += ' ';
      } else {
        text_ += cell.size() == 1 ? ":0" : ":";
      }
      text_ += cell;
    }
    return text_;
  }

 private:
  // pandas writes whole numbers as 20240131.0 once their column has a gap.
  static std::string_view whole(std::string_view cell) {
    const std::string_view front = cell.substr(0, cell.size() - 2);
    return cell.ends_with(".0") && is_digits(front) ? front : cell;
  }

  // A spreadsheet may show the stamp 20240131 as 20,240,131. One group alone may be decimals.
  std::string_view ungrouped(std::string_view cell) {
    if (cell.size() < 10 || is_digit(cell.end()[-4]) || is_digits(cell.substr(0, 4))) return cell;
    for (const char mark : {'.', ','}) {
      if (cell.find(mark) != cell.npos || !parse_grouped(cell, mark)) continue;
      text_ = cell;
      std::erase_if(text_, [](char letter) { return !is_digit(letter); });
      return text_;
    }
    return cell;
  }

  std::vector<std::size_t> columns_;
  std::string_view period_;
  std::string text_;
};

}  // namespace sigrep::detail
