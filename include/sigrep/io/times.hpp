#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <sigrep/io/calendar.hpp>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/series_table.hpp>
#include <string>
#include <vector>

namespace sigrep::io {

/// Reads the times in one column of a Csv. The whole column settles their format.
class TimeColumn {
 public:
  /// Settles the format of `column`, and throws if it is ambiguous.
  TimeColumn(const Csv& csv, std::size_t column, const CsvFormat& format = {})
      : column_(column), clock_(format.clock.value_or(Clock::plain)) {
    auto first = csv.rows();
    if (!first.next()) return;
    const bool numeric =
        detail::parse_number(first[column], '.') || detail::parse_number(first[column], ',');
    if (!numeric || format.clock != Clock::plain) {
      const bool dates = !numeric || !format.date_format.empty() || has_compact_dates(csv);
      settle_dates(csv, format, dates);
    }
    if (!dates_) {
      numbers_ = number_columns(csv, {column}, format.decimal)[0];
      if (format.clock != Clock::plain) settle_epoch(csv);
      return;
    }
    const Clock found = dates_->format().empty() ? Clock::plain : Clock::calendar;
    if (format.clock && clock_ != found) {
      first.reject(column, concat("expected ", found == Clock::plain ? "a date" : "a number",
                                  ", as in the other data, got ", detail::shown(first[column])));
    }
    clock_ = found;
  }

  /// What the times count.
  Clock clock() const { return clock_; }

  /// How the dates are read; empty if there are none.
  std::string date_format() const { return dates_ ? dates_->format() : ""; }

  /// The time in `row`. Throws if there is none.
  double operator()(const Csv::Row& row) {
    if (!dates_) {
      const auto value = numbers_(row);
      if (!value) row.reject(column_, "the time is missing");
      return epoch_ ? *value / epoch_unit(*value) : *value;
    }
    const auto stamp = detail::split_timestamp(row[column_]);
    const auto day = stamp ? (*dates_)(stamp->date) : std::nullopt;
    if (!stamp || !day) reject_date(row, dates_->format());
    local_times_ = local_times_ || !stamp->zone;
    offsets_ = offsets_ || stamp->zone.value_or(0) != 0;
    if (local_times_ && offsets_) {
      row.reject(column_, "times with and without a zone are mixed; give each one its zone");
    }
    return (*day - stamp->zone.value_or(0)) + stamp->seconds;
  }

 private:
  [[noreturn]] void reject_date(const Csv::Row& row, const std::string& format) const {
    if (detail::is_missing(row[column_])) row.reject(column_, "the time is missing");
    row.reject(column_, concat("expected a time of the form ", format.empty() ? "h:mm" : format,
                               ", got ", detail::shown(row[column_])));
  }

  // Whether numbers are meant as YYYYMMDD, so that one slip among them is an error and does not
  // turn them all into counts.
  bool has_compact_dates(const Csv& csv) const {
    detail::DateParser parser("%Y%m%d");
    int rows = 0;
    int dates = 0;
    for (auto row = csv.rows(); rows < 1000 && row.next(); ++rows) {
      if (row[column_].size() == 8 && parser(row[column_])) ++dates;
    }
    return dates > (clock_ == Clock::calendar ? 0 : rows * 3 / 4);
  }

  // Each row strikes out the formats that cannot read it. Numbers must be dates in every row.
  void settle_dates(const Csv& csv, const CsvFormat& stated, bool must_be_dates) {
    const std::string& given = stated.date_format;
    std::vector<detail::DateParser> parsers;
    if (given.empty()) {
      for (const char* format : detail::date_formats) parsers.emplace_back(format);
    } else {
      parsers.emplace_back(given);
      parsers.emplace_back(detail::date_formats[0]);  // ISO dates are always welcome
    }
    bool first = true;
    for (auto row = csv.rows(); row.next(); first = false) {
      const auto stamp = detail::split_timestamp(row[column_]);
      const std::string before = parsers[0].format();
      std::erase_if(parsers, [&](auto& parser) {
        return !stamp || row[column_].empty() || !parser(stamp->date);
      });
      if (parsers.empty() && !must_be_dates) return;
      if (parsers.empty() && first && given.empty() && !detail::is_missing(row[column_])) {
        row.reject(column_, "expected a number or a date, got " + detail::shown(row[column_]));
      }
      if (parsers.empty()) reject_date(row, before);
      if (parsers.size() == 1 && must_be_dates) break;
    }
    if (std::ranges::count(parsers, stated.usual_dates, &detail::DateParser::format) > 0) {
      dates_.emplace(stated.usual_dates);
      return;
    }
    for (auto row = csv.rows(); parsers.size() > 1 && row.next();) {
      const auto date = detail::split_timestamp(row[column_]).value_or(detail::Timestamp{}).date;
      for (detail::DateParser& other : parsers) {
        if (other(date) == parsers[0](date)) continue;
        row.reject(column_,
                   concat(detail::shown(date), " is ambiguous: every date in the column ",
                          "fits both ", parsers[0].format(), " and ", other.format(),
                          ", so day and ", other.format().starts_with("%y") ? "year" : "month",
                          " cannot be told apart; state the date format"));
      }
    }
    dates_.emplace(parsers[0].format());
  }

  // From 1973 to 2286, epoch seconds have 9 or 10 digits, and each finer unit has 3 more.
  static double epoch_unit(double value) {
    return value < 1e11 ? 1 : value < 1e14 ? 1e3 : value < 1e17 ? 1e6 : 1e9;
  }

  // Numbers are epoch times if all lie in those years in one unit, or if the clock is known.
  void settle_epoch(const Csv& csv) {
    auto first = csv.rows();
    first.next();
    double least = (*this)(first);
    if (clock_ == Clock::plain && least < 1e8) return;
    double most = least;
    for (auto row = first; row.next();) {
      const double value = (*this)(row);
      least = std::min(least, value);
      most = std::max(most, value);
    }
    const double unit = epoch_unit(most);
    if (clock_ == Clock::plain && (least < 1e8 * unit || most >= 1e10 * unit)) return;
    if (std::max(most, -least) < 1e7) {
      first.reject(column_, "expected a date or an epoch time, as in the other data, got " +
                                detail::shown(first[column_]));
    }
    clock_ = Clock::calendar;
    epoch_ = true;
  }

  std::size_t column_;
  Clock clock_;
  NumberColumn numbers_;
  bool epoch_ = false;
  std::optional<detail::DateParser> dates_;
  bool local_times_ = false;
  bool offsets_ = false;
};

}  // namespace sigrep::io
