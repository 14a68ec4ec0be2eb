#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <sigrep/io/calendar.hpp>
#include <sigrep/io/column_names.hpp>
#include <sigrep/io/number_text.hpp>
#include <sigrep/io/records.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace sigrep::io {

/// The most columns that a CSV file may have, and the most channels of one in long form.
inline constexpr std::size_t max_columns = 16384;

/// The header must be among so many first rows, and within the first MiB.
inline constexpr int max_header_row = 100;

}  // namespace sigrep::io

namespace sigrep::detail {

/// The place, from 0, of the column that `name` gives by its number, among `width` columns.
inline std::optional<std::size_t> numbered_column(std::string_view name, std::size_t width) {
  name = trim(name);
  const double number = is_digits(name) ? parse_unsigned(name, '.').value_or(0) : 0;
  if (number < 1 || number > static_cast<double>(width)) return {};
  return static_cast<std::size_t>(number) - 1;
}

/// Where a table starts, and what its columns are called.
struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names{};
  Records body{"", ','};             ///< Before the first row under the header.
  Index line = 0;                    ///< Of the header, or else of the first row; 0 without a file.
  bool numbered = false;             ///< There is no header, and the names are 1, 2, ...
  std::vector<Index> upper_lines{};  ///< Further header rows, above `line`.
};

/// The first rows of a text under one separator, among which the header is sought.
class HeaderSearch {
 public:
  HeaderSearch(std::string_view start, char separator) : separator_(separator) {
    Records records(start, separator);
    std::vector<Cell> cells;
    for (Records before = records;
         std::ssize(rows_) < io::max_header_row && records.next(cells, io::max_columns);
         before = records) {
      rows_.push_back({cells, before, records});
    }
  }

  using Score = std::tuple<Index, Index, Index>;

  /// The row with the most `expected` names; among equals, the most words, then the most cells.
  std::pair<Score, std::size_t> best_match(const std::vector<std::string>& expected) const {
    std::pair<Score, std::size_t> best{};
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::vector<Cell>& cells = rows_[row].cells;
      // A number does not mark a header, because data holds numbers too.
      const Score score{std::ranges::count_if(expected,
                                              [&](const std::string& name) {
                                                return !is_digits(name) && holds(row, name);
                                              }),
                        std::ranges::count_if(cells, starts_with_letter, &Cell::text), filled(row)};
      if (score > best.first) best = {score, row};
    }
    return best;
  }

  /// How many rows have a number or a date among several cells, which shows the right separator.
  Index split_rows() const {
    const auto is_datum = [](std::string_view text) {
      return is_number(text) || (!is_label(text) && text.find_first_of(",;\t") == text.npos);
    };
    return std::ranges::count_if(rows_, [&](const Row& row) {
      return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_datum, &Cell::text);
    });
  }

  /// The header in `row`. If that names only `expected` columns, the rows above name the others.
  CsvHeader header_at(std::size_t row, const std::vector<std::string>& expected) const {
    if (row >= rows_.size()) return {};
    CsvHeader header{
        .separator = separator_, .body = rows_[row].after, .line = rows_[row].after.line()};
    for (const Cell& cell : rows_[row].cells) header.names.push_back(cell.unescaped());
    const auto named =
        std::ranges::count_if(expected, [&](const auto& name) { return holds(row, name); });
    if (named >= filled(row) && row + 1 < rows_.size()) name_from_above(row, header);
    return header;
  }

  /// The header of a table whose times are in the column with the number `time`. It is the fullest
  /// row above the data, if there is one.
  std::optional<CsvHeader> header_above_data(const std::string& time) const {
    const std::size_t fewest = split_rows() > 0 ? 2 : 1;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::vector<Cell>& cells = rows_[row].cells;
      const auto column = numbered_column(time, cells.size());
      if (!column && holds(row, time)) return header_at(row, {});
      if (!column || cells.size() < fewest || is_label(cells[*column].text)) continue;
      // Numbers above dates are names.
      const std::string_view below = cell(row + 1, *column);
      if (is_digits(cells[*column].text) && !is_label(below) && !is_number(below)) {
        return header_at(row, {});
      }
      std::optional<std::size_t> best;
      Index most = cells.size() > 1 ? 0 : -1;
      for (std::size_t above = 0; above < row; ++above) {
        const Index names = filled(above) - Index{!cell(above, *column).empty()};
        // Of equals the first wins, unless an empty line parts it from the table.
        const bool after_gap =
            best && rows_[above].after.line() > rows_[above - 1].after.line() + 1;
        if (std::ssize(rows_[above].cells) < filled(row) || names + Index{after_gap} <= most)
          continue;
        best = above;
        most = names;
      }
      return best ? header_at(*best, {}) : numbered_from(row);
    }
    return {};
  }

 private:
  struct Row {
    std::vector<Cell> cells;
    Records before, after;
  };

  std::string_view cell(std::size_t row, std::size_t column) const {
    return row < rows_.size() && column < rows_[row].cells.size() ? rows_[row].cells[column].text
                                                                  : "";
  }

  Index filled(std::size_t row) const {
    return std::ranges::count_if(rows_[row].cells,
                                 [](const Cell& one) { return !one.text.empty(); });
  }

  bool holds(std::size_t row, const std::string& name) const {
    return std::ranges::any_of(rows_[row].cells, [&](const Cell& one) {
      return same_ignoring_case(one.unescaped(), trim(name));
    });
  }

  CsvHeader numbered_from(std::size_t row) const {
    CsvHeader header{.separator = separator_,
                     .body = rows_[row].before,
                     .line = rows_[row].after.line(),
                     .numbered = true};
    while (header.names.size() < rows_[row].cells.size()) {
      header.names.push_back(std::to_string(header.names.size() + 1));
    }
    return header;
  }

  // pandas writes the levels of the column names above the row that names the index. The top level
  // gives the names, and lower ones are added until they tell the columns apart.
  void name_from_above(std::size_t row, CsvHeader& header) const {
    const std::size_t width = rows_[row + 1].cells.size();
    std::vector<std::size_t> open;
    for (std::size_t column = 0; column < width; ++column) {
      if (cell(row, column).empty()) open.push_back(column);
    }
    const auto is_level = [&](std::size_t level) {
      return rows_[level].cells.size() == width &&
             std::ranges::none_of(open,
                                  [&](std::size_t column) { return cell(level, column).empty(); });
    };
    std::size_t top = row;
    while (!open.empty() && top > 0 && is_level(top - 1)) --top;
    std::set<std::string> distinct;
    for (std::size_t level = top; level < row; ++level) {
      header.upper_lines.push_back(rows_[level].after.line());
      if (distinct.size() == open.size()) continue;
      distinct.clear();
      header.names.resize(width);
      for (const std::size_t column : open) {
        if (level > top) header.names[column] += ' ';
        header.names[column] += rows_[level].cells[column].unescaped();
        distinct.insert(header.names[column]);
      }
    }
  }

  char separator_;
  std::vector<Row> rows_;
};

/// Finds the separator and the header in the `start` of a text. `expected` may hold lists such as
/// "A,B", and numbers; if no name is found and the first is a number, that column has the times.
inline CsvHeader find_header(std::string_view start, const std::vector<std::string>& expected) {
  std::vector<std::string> names;
  for (const std::string& name : expected) {
    for (const std::string& part : split_names(name)) names.push_back(part);
    if (name.find(',') != name.npos) names.push_back(name);
  }
  CsvHeader header;
  HeaderSearch::Score best{};
  std::optional<CsvHeader> by_number;
  Index most_split = -1;
  // The comma is tried last, so that in a file of one column it can be a decimal mark.
  for (const char separator : {';', '\t', ','}) {
    const HeaderSearch search(start, separator);
    if (const auto [score, row] = search.best_match(names); score > best) {
      best = score;
      header = search.header_at(row, names);
    }
    if (names.empty() || !is_digits(names[0]) || search.split_rows() <= most_split) continue;
    if (auto found = search.header_above_data(names[0])) {
      most_split = search.split_rows();
      by_number = std::move(found);
    }
  }
  return std::get<0>(best) == 0 && by_number ? *by_number : header;
}

}  // namespace sigrep::detail
