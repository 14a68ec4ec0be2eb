#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/date_format.hpp>
#include <sigrep/io/series_table.hpp>
#include <sigrep/io/time_cells.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

/// The formats of 6, 8, 10, 12 and 14 digits.
inline constexpr std::array compact_formats{"%Y%m", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M",
                                            "%Y%m%d%H%M%S"};

/// The formats that are tried on what is not a number. The empty one is for a time of day alone.
inline const std::vector<DateFormat>& known_formats() {
  static const std::vector<DateFormat> formats = [] {
    std::vector<DateFormat> all;
    for (const char* text :
         {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
          "%d.%m.%Y", "%d/%m/%y",  "%m/%d/%y", "%y/%m/%d", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d",
          "%d.%m.%y", "%d %b %Y",  "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%Y-%m",
          "%Y/%m",    "%m/%Y",     "%m-%Y",    "%Y M%m",   "%b %Y",    "%Y %b",    "%b %y",
          "%y %b",    "%Y Q%q",    "Q%q %Y",   "%qQ %Y",   "Q%q %y",   "%qQ %y",   "%Y D%j",
          "%G W%V",   "%G W%V-%u", ""}) {
      all.emplace_back(text);
    }
    for (const char* text : compact_formats) all.emplace_back(text);
    return all;
  }();
  return formats;
}

/// Throws, because `cell` is not of the `expected` form.
[[noreturn]] inline void reject_time(const io::Csv::Row& row, std::size_t column,
                                     std::string_view cell, const DateFormat* expected) {
  if (is_missing(cell)) row.reject(column, "the time is missing");
  const std::size_t space = cell.rfind(' ');
  const std::string_view word = cell.substr(space + 1), before = cell.substr(0, space);
  const auto reads = [&](const DateFormat& format) { return format(before).has_value(); };
  Timestamp unused;
  if (starts_with_letter(word) && before.find(':') != before.npos &&
      !read_time_of_day(concat("1 ", word), true, unused) &&
      (expected ? reads(*expected) : std::ranges::any_of(known_formats(), reads))) {
    row.reject(column,
               concat(shown(cell), " ends in ", shown(word), ", and the name of a zone does ",
                      "not settle its offset; replace it by one such as +01:00, or remove it"));
  }
  if (expected == nullptr) {
    row.reject(column, concat("expected a number or a date, got ", shown(cell),
                              is_label(cell) ? "" : "; if it is one, state the date format"));
  }
  row.reject(column,
             concat("expected a time of the form ",
                    expected->text().empty() ? "h:mm" : expected->text(), ", got ", shown(cell)));
}

/// The format in which a column of numbers is meant as dates, if any. Most rows decide, so that one
/// slip among them is an error and does not turn them all into counts.
inline std::optional<DateFormat> find_compact_format(const io::Csv& csv, TimeCells cells,
                                                     const io::CsvFormat& stated) {
  const auto formats = known_formats().end() - compact_formats.size();
  std::array<int, compact_formats.size()> fits{};
  DateFormat usual(stated.usual_dates);
  int rows = 0;
  for (auto row = csv.rows(); rows < 1000 && row.next(); ++rows) {
    const std::string_view cell = cells(row);
    if (usual.has_date() && usual(cell) && is_digits(cell)) return usual;
    std::string_view rest = cell;
    const std::size_t digits = take_while(rest, is_digit).size();
    if (digits < 6 || digits > 14 || digits % 2 != 0) continue;
    const std::size_t which = digits / 2 - 3;
    const DateFormat& format = formats[static_cast<Index>(which)];
    if (format.text() == stated.usual_dates) return format;
    // Only in these years is a date likelier than a count. Ten digits up to 19... are epoch
    // seconds.
    const int year = take_number(rest = cell, 4, 4);
    if (year < (digits == 10 ? 1900 : 1700) || year >= 2100 || !format(cell)) continue;
    if (digits <= 8 && stated.clock == io::Clock::calendar) return format;
    ++fits[which];
  }
  const auto best = std::ranges::max_element(fits);
  if (*best <= rows * 3 / 4) return {};
  return formats[best - fits.begin()];
}

/// "Feb-22" is a month of 2022, unless the column runs "Feb-22", "Feb-23": those may be days.
inline void require_years(const io::Csv& csv, TimeCells& cells, const DateFormat& format) {
  const auto month_of = [](const Timestamp& stamp) {
    return date::year_month_day(date::sys_days(date::days(static_cast<int>(stamp.day / 86400))));
  };
  Index like_days = 0, like_months = 0;
  std::optional<date::year_month_day> last;
  for (auto row = csv.rows(); row.next();) {
    const auto stamp = format(cells(row));
    if (!stamp) return;
    const date::year_month_day now = month_of(*stamp);
    if (now.year() < date::year(2001) || now.year() > date::year(2031)) return;
    if (last && now != *last) ++(now.month() == last->month() ? like_days : like_months);
    last = now;
  }
  if (like_days <= like_months) return;
  auto first = csv.rows();
  first.next();
  first.reject(cells.column(),
               concat(shown(cells(first)), " is ambiguous: the number may be a day or ",
                      "a year; add the year, or state the date format"));
}

/// The format of a column of dates. Each row strikes out the formats that cannot read it.
inline DateFormat find_date_format(const io::Csv& csv, TimeCells cells,
                                   const io::CsvFormat& stated) {
  const DateFormat given(stated.date_format), usual(stated.usual_dates);
  std::vector<const DateFormat*> formats;
  if (given.text().empty()) {
    for (const DateFormat& format : known_formats()) formats.push_back(&format);
    if (!usual.text().empty()) formats.push_back(&usual);
  } else {
    formats = {&given, known_formats().data()};  // ISO dates are always welcome
  }
  const DateFormat* expected = given.text().empty() ? nullptr : &given;
  for (auto row = csv.rows(); formats.size() > 1 && row.next(); expected = formats[0]) {
    const std::string_view cell = cells(row);
    std::erase_if(formats, [&](const DateFormat* format) { return !(*format)(cell); });
    if (formats.empty()) reject_time(row, cells.column(), cell, expected);
  }
  for (const DateFormat* format : formats) {
    if (format == &given || format->text() == stated.usual_dates) return *format;
  }
  const DateFormat& chosen = *formats[0];
  for (auto row = csv.rows(); formats.size() > 1 && row.next();) {
    const std::string_view cell = cells(row);
    for (const DateFormat* other : formats) {
      if ((*other)(cell).value_or(Timestamp{}).day == chosen(cell).value_or(Timestamp{}).day)
        continue;
      row.reject(cells.column(),
                 concat(shown(cell), " is ambiguous: every date in the column fits both ",
                        chosen.text(), " and ", other->text(), ", so day and ",
                        other->text().starts_with("%y") ? "year" : "month",
                        " cannot be told apart; state the date format"));
    }
  }
  if (chosen.text() == "%b %y" || chosen.text() == "%y %b") require_years(csv, cells, chosen);
  return chosen;
}

}  // namespace sigrep::detail
