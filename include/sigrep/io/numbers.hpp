#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/number_text.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

/// What a column holds, up to its first cell that shows the decimal mark.
struct ColumnEvidence {
  char mark = 0;
  bool has_words = false, has_numbers = false;
  bool has_marks = false;  ///< Some number may hold a decimal mark.
};

inline std::vector<ColumnEvidence> gather_evidence(const io::Csv& csv,
                                                   const std::vector<std::size_t>& columns) {
  std::vector<ColumnEvidence> evidence(columns.size());
  std::size_t unsettled = columns.size();
  for (auto row = csv.rows(); unsettled > 0 && row.next();) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string_view cell = row[columns[i]];
      if (evidence[i].mark != 0 || is_missing(cell)) continue;
      const bool word = (starts_with_letter(cell) && !cell.starts_with("\u2212")) ||  // a minus
                        std::ranges::count(cell, ':') > 0;
      (word ? evidence[i].has_words : evidence[i].has_numbers) = true;
      if (word || !has_mark(cell)) continue;
      evidence[i].has_marks = true;
      const bool point = parse_number(cell, '.').has_value();
      if (point == parse_number(cell, ',').has_value()) continue;
      evidence[i].mark = point ? '.' : ',';
      --unsettled;
    }
  }
  return evidence;
}

/// The decimal mark that the columns show, or 0 if they show both or none.
inline char common_mark(const std::vector<ColumnEvidence>& evidence) {
  const bool points = std::ranges::count(evidence, '.', &ColumnEvidence::mark) > 0;
  const bool commas = std::ranges::count(evidence, ',', &ColumnEvidence::mark) > 0;
  return points == commas ? '\0' : points ? '.' : ',';
}

/// The same for all columns of a file that hold no words.
inline char common_mark(const io::Csv& csv) {
  std::vector<std::size_t> all(csv.header().size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<ColumnEvidence> evidence = gather_evidence(csv, all);
  std::erase_if(evidence, [](const ColumnEvidence& column) { return column.has_words; });
  return common_mark(evidence);
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// Reads the numbers in one column of a Csv.
struct NumberColumn {
  std::size_t column = 0;  ///< Its place in the header.
  char mark = '.';         ///< Its decimal mark.
  bool is_text = false;    ///< Whether it holds words or times of day, and no number at all.
  bool is_empty = false;   ///< Whether all its cells are missing.

  /// The number in `row`, or nothing if it is missing. Throws on any other text.
  std::optional<double> operator()(const Csv::Row& row) const {
    const std::string_view cell = row[column];
    if (detail::is_missing(cell)) return {};
    if (const auto value = detail::parse_number(cell, mark)) return value;
    row.reject(column,
               concat("expected a finite number",
                      detail::is_number(cell) ? concat(" with the decimal mark '", mark, "'") : "",
                      ", got ", detail::shown(cell)));
  }
};

/// Readers for the `columns`. Unless `decimal` gives the mark, a column takes it from its first
/// cell that can be read in one way only; failing that from the other `columns`, or the rest of the
/// file. Without such evidence, thousands are refused under the `usual` mark, or the separator's.
inline std::vector<NumberColumn> number_columns(const Csv& csv,
                                                const std::vector<std::size_t>& columns,
                                                char decimal = 0, char usual = 0) {
  require(decimal == 0 || decimal == '.' || decimal == ',', "decimal: expected '.' or ','");
  const std::vector<detail::ColumnEvidence> evidence = detail::gather_evidence(csv, columns);
  std::vector<std::size_t> unsettled;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (decimal == 0 && evidence[i].mark == 0 && evidence[i].has_marks)
      unsettled.push_back(columns[i]);
  }
  char shown_mark = detail::common_mark(evidence);
  if (shown_mark == 0 && !unsettled.empty()) shown_mark = detail::common_mark(csv);
  const bool usually_comma = usual == ',' || (csv.separator() == ';' && csv.header().size() > 1);
  const char file_mark = shown_mark != 0 ? shown_mark : usually_comma ? ',' : '.';

  // The separator suggests a mark, but is too weak a reason to turn 1.234 into 1234.
  const char other_mark = file_mark == '.' ? ',' : '.';
  for (auto row = csv.rows(); shown_mark == 0 && !unsettled.empty() && row.next();) {
    for (const std::size_t column : unsettled) {
      const std::string_view cell = row[column];
      if (cell.find(other_mark) == cell.npos || !detail::parse_number(cell, file_mark)) continue;
      row.reject(column, concat(detail::shown(cell), " is ambiguous: '", other_mark,
                                "' may mark decimals or thousands; state the decimal mark"));
    }
  }
  std::vector<NumberColumn> readers;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [mark, has_words, has_numbers, has_marks] = evidence[i];
    const char known = decimal != 0 ? decimal : mark;
    readers.push_back({columns[i], known != 0 ? known : file_mark, has_words && !has_numbers,
                       !has_words && !has_numbers});
  }
  return readers;
}

}  // namespace sigrep::io
