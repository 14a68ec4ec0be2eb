#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>

namespace sigrep::detail {

/// Whether a cell is empty, punctuation alone such as "." or "***", or a word for "no value".
inline bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (is_digit(cell.back())) return false;
  static constexpr std::array<std::string_view, 24> words{
      "NA",           "N/A",          "N.A.",        "#N/A",   "#NA",     "#N/A N/A", "<NA>",
      "NaN",          "-NaN",         "NaT",         "null",   "(null)",  "<null>",   "None",
      "nil",          "missing",      "\\N",         "1.#IND", "-1.#IND", "1.#QNAN",  "-1.#QNAN",
      "\xE2\x80\x93", "\xE2\x80\x94", "\xE2\x80\xA6"};  // the last three: an en dash, an em dash
                                                        // and an ellipsis
  const auto spells = [&](std::string_view word) { return same_ignoring_case(cell, word); };
  return cell.find_first_not_of(".-*?:_/") == cell.npos || std::ranges::any_of(words, spells);
}

/// 1,234,567.8 and its kin: up to three digits, then groups of exactly three.
inline std::optional<double> parse_grouped(std::string_view text, char mark) {
  std::string digits;
  const auto take_digits = [&] {
    const std::string_view run = take_while(text, is_digit);
    digits += run;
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

/// Whether `text` is a number under either decimal mark.
inline bool is_number(std::string_view text) {
  return parse_number(text, '.') || parse_number(text, ',');
}

/// A number as one would type it: exactly, and a whole one without an exponent.
inline std::string number_as_word(double value) {
  const bool whole = std::abs(value) < 9e18 && value == std::floor(value);
  return whole ? std::to_string(static_cast<std::int64_t>(value)) : io::csv_cell(value);
}

inline bool has_mark(std::string_view text) {
  return std::ranges::any_of(text, [](char letter) { return letter == '.' || letter == ','; });
}

}  // namespace sigrep::detail
