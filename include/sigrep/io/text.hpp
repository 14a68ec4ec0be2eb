#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <sigrep/core/finite.hpp>
#include <string>
#include <string_view>

#include <fast_float/fast_float.h>

namespace sigrep::detail {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Every byte beyond ASCII counts as a letter.
constexpr bool is_letter(char letter) {
  return (lower(letter) >= 'a' && lower(letter) <= 'z') || (letter & 0x80) != 0;
}

constexpr bool starts_with_letter(std::string_view text) {
  return !text.empty() && is_letter(text[0]);
}

constexpr bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = lower(letter);
  return result;
}

constexpr bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

/// Drops `prefix`, which is not empty, from the front of `text` if it is there.
[[gnu::always_inline]] constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (text.empty() || text[0] != prefix[0]) return false;
  if (prefix.size() > 1 && !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes and returns the run at the front of `text` for which `belongs` holds.
template <std::predicate<char> Belongs>
constexpr std::string_view take_while(std::string_view& text, Belongs belongs) {
  const std::string_view run{text.begin(), std::ranges::find_if_not(text, belongs)};
  text.remove_prefix(run.size());
  return run;
}

/// Removes and returns what stands before the first of the `separators`.
inline std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view part{text.begin(), std::ranges::find_first_of(text, separators)};
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return trim(part);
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

/// Text from a file as a message shows it: in quotes, short, and without control characters.
inline std::string shown(std::string_view text) {
  std::size_t longest = 60;
  while (longest < text.size() && longest < 63 && (text[longest] & 0xC0) == 0x80) ++longest;
  std::string result(text.substr(0, longest));
  std::ranges::replace_if(result, [](unsigned char letter) { return letter < ' '; }, '?');
  return '"' + result + (text.size() > longest ? "...\"" : "\"");
}

/// The first few names, for a message.
template <class Names>
std::string shown_list(const Names& names) {
  std::string list;
  int count = 0;
  for (const auto& name : names) {
    if (++count > 50) return list + ", ...";
    list += (count == 1 ? "" : ", ") + shown(name);
  }
  return list;
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// `text` as one cell of a comma-separated file, in quotes if it needs them. Text that a
/// spreadsheet would run as a formula gets an apostrophe in front.
inline std::string csv_cell(std::string_view text) {
  const std::string_view start =
      text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const bool has_sign = start.starts_with('+') || start.starts_with('-');
  const bool formula = has_sign ? !detail::parse_unsigned(start.substr(1), '.')
                                : start.starts_with('=') || start.starts_with('@');
  const std::string_view quote = text.find_first_of(",;\t\"\r\n") == text.npos ? "" : "\"";
  std::string cell(quote);
  if (formula) cell += '\'';
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.append(quote);
}

/// The shortest text that reads back as exactly `value`, in any locale.
template <std::floating_point T>
std::string csv_cell(T value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

}  // namespace sigrep::io
