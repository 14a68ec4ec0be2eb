#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

namespace sigrep::detail {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool starts_with_letter(std::string_view text) {
  return !text.empty() && ((lower(text[0]) >= 'a' && lower(text[0]) <= 'z') || (text[0] & 0x80));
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
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (text.empty() || text[0] != prefix[0] || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Text from a file as a message shows it: in quotes, short, and without control characters.
inline std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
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
  const bool formula =
      text.find_first_of("=+-@") == 0 && text.find_first_not_of("+-0123456789.eE") != text.npos;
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
