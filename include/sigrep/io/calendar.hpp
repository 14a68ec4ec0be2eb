#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <sigrep/io/text.hpp>
#include <sigrep/io/time_of_day.hpp>
#include <span>
#include <string_view>

// g++ 12 falsely reports an overflow and an uninitialised value in this header.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

namespace sigrep::detail {

inline constexpr std::array<std::string_view, 12> month_names{
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
inline constexpr std::array<std::string_view, 7> weekday_names{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

/// The place, from 1, of the name that starts with `word`, which has three letters or more.
inline int place_among(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) {
    return word.size() >= 3 && same_ignoring_case(word, name.substr(0, word.size()));
  });
  return found == names.end() ? no_number : static_cast<int>(found - names.begin()) + 1;
}

/// Whether a cell is words, such as a unit or a footer, and neither a time nor a slip for one.
inline bool is_label(std::string_view cell) {
  const auto digits = std::ranges::count_if(cell, is_digit);
  if (digits == 0 || cell[0] == '#') return true;
  std::string_view rest = cell;
  const std::string_view lead = take_while(rest, [](char letter) { return !is_letter(letter); });
  const std::string_view word = take_while(rest, is_letter);
  if (word.size() < 2 || place_among(month_names, word) != no_number ||
      place_among(weekday_names, word) != no_number) {
    return false;
  }
  return std::ranges::none_of(lead, is_digit) || std::ranges::count_if(cell, is_letter) > digits;
}

/// The fields of a date. A day of the year or an ISO week takes the place of the month and the day.
struct DateFields {
  int year = 1970, month = 1, day = 1;
  std::optional<int> day_of_year{}, week{};
  int weekday = 1;  ///< Monday is 1.

  /// The day's start in seconds since 1970, if there is such a day.
  std::optional<double> start() const {
    if (year < 1000 || year > 9999 || month > 12 || day > 31 || weekday < 1 || weekday > 7)
      return {};
    const date::year_month_day given{date::year(year), date::month(static_cast<unsigned>(month)),
                                     date::day(static_cast<unsigned>(day))};
    if (!given.ok()) return {};
    date::sys_days result = given;
    if (day_of_year || week) {
      // An ISO week belongs to the year of its Thursday.
      result = week
                   ? date::sys_days(given.year() / 1 / date::Thursday[1]) + date::weeks(*week - 1)
                   : date::sys_days(given.year() / 1 / 1) + date::days(day_of_year.value_or(1) - 1);
      if (date::year_month_day(result).year() != given.year()) return {};
      if (week) result += date::days(weekday - 4);
    }
    return 86400.0 * result.time_since_epoch().count();
  }
};

}  // namespace sigrep::detail
