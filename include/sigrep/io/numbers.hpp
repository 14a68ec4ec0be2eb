#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <sigrep/core/finite.hpp>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

#include <fast_float/fast_float.h>

namespace sigrep::detail {

inline bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (is_digit(cell.back())) return false;
  const auto spells = [&](std::string_view word) { return same_ignoring_case(cell, word); };
  return std::ranges::any_of(std::array{"NA", "N/A", "#N/A", "NaN", "-NaN", "null"}, spells);
}

inline std::optional<double> parse_unsigned(std::string_view text, char mark) {
  if (text.empty() || (!is_digit(text[0]) && text[0] != mark)) return {};
  const char* first = text.data();
  const char* end = first + text.size();
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const auto result = fast_float::from_chars_advanced(first, end, value, options);
  if (result.ec != std::errc() || result.ptr != end || !is_finite(value)) return {};
  return value;
}

/// 1,234,567.8 and its kin: up to three digits, then groups of exactly three.
inline std::optional<double> parse_grouped(std::string_view text, char mark) {
  std::string digits;
  const auto take_digits = [&] {
    const std::string_view run = text.substr(0, text.find_first_not_of("0123456789"));
    digits += run;
    text.remove_prefix(run.size());
    return run.size();
  };
  if (const auto count = take_digits(); count < 1 || count > 3 || digits[0] == '0') return {};
  const auto starts_group = [&](std::string_view gap) { return consume(text, gap); };
  const std::array gaps{mark == '.' ? "," : ".", " ", "\xC2\xA0", "\xE2\x80\xAF"};
  while (std::ranges::any_of(gaps, starts_group)) {
    if (take_digits() != 3) return {};
  }
  if (text.find_first_of("eE") != text.npos) return {};
  return parse_unsigned(digits.append(text), mark);
}

/// A finite number whose decimal mark is `mark`.
inline std::optional<double> parse_number(std::string_view text, char mark) {
  const bool negative = consume(text, "-") || consume(text, "\xE2\x88\x92");
  if (!negative) consume(text, "+");
  std::optional<double> value = parse_unsigned(text, mark);
  if (!value) value = parse_grouped(text, mark);
  if (value && negative) value = -*value;
  return value;
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// Reads the numbers in one column of a Csv.
struct NumberColumn {
  std::size_t column = 0;  ///< Its place in the header.
  char mark = '.';         ///< Its decimal mark.
  bool is_text = false;    ///< Whether it holds words and no number at all.

  /// The number in `row`, or nothing if it is missing. Throws on any other text.
  std::optional<double> operator()(const Csv::Row& row) const {
    const std::string_view cell = row[column];
    if (detail::is_missing(cell)) return {};
    if (const auto value = detail::parse_number(cell, mark)) return value;
    const bool other_mark = detail::parse_number(cell, mark == '.' ? ',' : '.').has_value();
    row.reject(column, concat("expected a finite number",
                              other_mark ? concat(" with the decimal mark '", mark, "'") : "",
                              ", got ", detail::shown(cell)));
  }
};

/// Readers for the `columns`. Unless `decimal` gives the mark, a column takes it from its first
/// cell that can be read in one way only; failing that from the other columns, or the separator.
inline std::vector<NumberColumn> number_columns(const Csv& csv,
                                                const std::vector<std::size_t>& columns,
                                                char decimal = 0) {
  require(decimal == 0 || decimal == '.' || decimal == ',', "decimal: expected '.' or ','");
  struct Evidence {
    char mark = 0;
    bool words = false, others = false;
    bool marks = false;  // some cell may hold a decimal mark
  };
  std::vector<Evidence> evidence(columns.size());
  std::size_t open = columns.size();
  for (auto row = csv.rows(); open > 0 && row.next();) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string_view cell = row[columns[i]];
      if (evidence[i].mark != 0 || detail::is_missing(cell)) continue;
      const bool word = detail::starts_with_letter(cell) && !cell.starts_with("\u2212");  // a minus
      (word ? evidence[i].words : evidence[i].others) = true;
      if (std::ranges::none_of(cell, [](char letter) { return letter == '.' || letter == ','; }))
        continue;
      evidence[i].marks = true;
      const bool point = detail::parse_number(cell, '.').has_value();
      if (point == detail::parse_number(cell, ',').has_value()) continue;
      evidence[i].mark = point ? '.' : ',';
      --open;
    }
  }
  const bool points = std::ranges::count(evidence, '.', &Evidence::mark) > 0;
  const bool commas = std::ranges::count(evidence, ',', &Evidence::mark) > 0;
  const bool usually_comma = csv.separator() == ';' && csv.header().size() > 1;
  const char file_mark = (points != commas ? commas : usually_comma) ? ',' : '.';

  std::vector<NumberColumn> readers;
  std::vector<std::size_t> guessed;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const char known = decimal != 0 ? decimal : evidence[i].mark;
    readers.push_back(
        {columns[i], known != 0 ? known : file_mark, evidence[i].words && !evidence[i].others});
    if (known == 0 && evidence[i].marks && points == commas) guessed.push_back(columns[i]);
  }
  // The separator suggests a mark, but is too weak a reason to turn 1.234 into 1234.
  const char other_mark = file_mark == '.' ? ',' : '.';
  for (auto row = csv.rows(); !guessed.empty() && row.next();) {
    for (const std::size_t column : guessed) {
      const std::string_view cell = row[column];
      if (cell.find(other_mark) == cell.npos || !detail::parse_number(cell, file_mark)) continue;
      row.reject(column, concat(detail::shown(cell), " is ambiguous: '", other_mark,
                                "' may mark decimals or thousands; state the decimal mark"));
    }
  }
  return readers;
}

}  // namespace sigrep::io
