#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <sigrep/io/csv.hpp>
#include <sigrep/io/date_search.hpp>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/series_table.hpp>
#include <sigrep/io/time_cells.hpp>
#include <string>
#include <vector>

namespace sigrep::io {

/// Reads the times in one column of a Csv, or in several together. All rows settle their format.
class TimeColumn {
 public:
  /// Settles the format of `column`, and throws if it is ambiguous.
  TimeColumn(const Csv& csv, std::size_t column, const CsvFormat& format = {})
      : TimeColumn(csv, std::vector{column}, format) {}

  /// The same for a date and a time of day, or for the year, the month, the day, the hour and so
  /// on.
  TimeColumn(const Csv& csv, const std::vector<std::size_t>& columns, const CsvFormat& format = {})
      : csv_(csv),
        cells_(csv,
               format.date_format.empty() ? detail::largest_unit_first(csv, columns) : columns),
        format_(format),
        clock_(format.clock.value_or(Clock::plain)) {
    auto first = csv.rows();
    if (!first.next()) return;
    const bool epoch = (format.date_format.empty() ? format.usual_dates : format.date_format) ==
                       detail::epoch_format;
    const bool stated = !epoch && !format.date_format.empty();
    const detail::DateFormat likely(stated ? format.date_format : format.usual_dates);
    const bool dateless = !likely.has_date() && (stated || likely(cells_(first)));
    if (cells_.joined() || !detail::is_number(cells_(first)) || dateless ||
        (stated && format.clock != Clock::plain)) {
      dates_ = detail::find_date_format(csv, cells_, format);
    } else if (format.clock != Clock::plain) {
      if (!epoch) dates_ = detail::find_compact_format(csv, cells_, format);
      if (!dates_) settle_epoch(epoch || clock_ == Clock::calendar);
    }
    if (!dates_) return;
    clock_ = dates_->has_date() ? Clock::calendar : Clock::plain;
    if (format.clock && clock_ != format.clock) {
      first.reject(cells_.column(),
                   concat("expected ", clock_ == Clock::plain ? "a date" : "a number",
                          ", as in the other data, got ", detail::shown(cells_(first))));
    }
  }

  /// What the times count.
  Clock clock() const { return clock_; }

  /// How the dates are read; empty if there are none.
  std::string date_format() const { return dates_ ? dates_->text() : ""; }

  /// Whether the cells are times of day without a date.
  bool times_of_day() const { return dates_ && !dates_->has_date(); }

  /// The zones that the times read so far state, in seconds ahead of UTC.
  const std::set<int>& zones() const { return zones_; }

  /// The decimal mark of the numbers read so far, or 0 if none of them had a point or a comma.
  char decimal() const { return numbers_ ? numbers_->mark : '\0'; }

  /// The time in `row`. Throws if there is none.
  double operator()(const Csv::Row& row) {
    if (!dates_) return number(row) / unit_;
    const std::string_view cell = cells_(row);
    const auto stamp = (*dates_)(cell, &last_date_);
    if (!stamp) detail::reject_time(row, cells_.column(), cell, &*dates_);
    return stamp->utc(zone(row, stamp->zone));
  }

 private:
  // The search for the decimal mark may read the whole file, so it waits for a cell that needs it.
  double number(const Csv::Row& row) {
    const std::size_t column = cells_.column();
    if (!numbers_ && detail::has_mark(row[column])) {
      numbers_ = number_columns(csv_, {column}, format_.decimal, format_.usual_decimal)[0];
    }
    const auto value = numbers_.value_or(NumberColumn{column})(row);
    if (!value) row.reject(column, "the time is missing");
    return *value;
  }

  int zone(const Csv::Row& row, std::optional<int> stated) {
    const std::set<int>& usual = format_.usual_zones;
    if (stated) {
      zones_.insert(*stated);
      offsets_ = offsets_ || *stated != 0;
    } else if (usual.size() > 1) {
      row.reject(cells_.column(),
                 concat(detail::shown(cells_(row)), " has no zone, and the other data ",
                        "has several; add the time of day and its offset, as in 00:00+01:00"));
    }
    local_times_ = local_times_ || (!stated && usual.empty());
    if (local_times_ && offsets_) {
      row.reject(cells_.column(),
                 "times with and without a zone are mixed; give each one its zone");
    }
    return stated.value_or(usual.empty() ? 0 : *usual.begin());
  }

  // From 1973 to 2286, epoch seconds have 9 or 10 digits, and each finer unit has 3 more.
  static double epoch_unit(double value) {
    return value < 1e11 ? 1 : value < 1e14 ? 1e3 : value < 1e17 ? 1e6 : 1e9;
  }

  // Numbers are epoch times if all lie in those years in one unit, or if that is `known`.
  void settle_epoch(bool known) {
    auto first = csv_.rows();
    first.next();
    double least = number(first);
    if (!known && least < 1e8) return;
    double most = least;
    for (auto row = first; row.next();) {
      const double value = number(row);
      least = std::min(least, value);
      most = std::max(most, value);
    }
    const double unit = epoch_unit(std::max(most, -least));
    if (!known && (least < 1e8 * unit || most >= 1e10 * unit)) return;
    if (std::max(most, -least) < 1e7 && format_.date_format.empty()) {
      first.reject(cells_.column(), "expected a date or an epoch time, as in the other data, got " +
                                        detail::shown(cells_(first)));
    }
    if (least >= 1e8 && least < 1e7 * unit) require_one_unit(unit);
    clock_ = Clock::calendar;
    unit_ = unit;
  }

  // A column that really starts early in 1970 goes on through the next years.
  void require_one_unit(double unit) {
    std::optional<Csv::Row> early;
    for (auto row = csv_.rows(); row.next();) {
      const double seconds = number(row) / unit;
      if (seconds >= 1e7 && seconds < 1e8) return;
      if (seconds < 1e7 && !early) early = row;
    }
    if (!early) return;
    early->reject(cells_.column(),
                  detail::shown(cells_(*early)) +
                      " seems to be in another unit than the other epoch times; use one unit");
  }

  Csv csv_;
  detail::TimeCells cells_;
  CsvFormat format_;
  Clock clock_;
  std::optional<NumberColumn> numbers_;
  double unit_ = 1;
  std::optional<detail::DateFormat> dates_;
  detail::DateFormat::LastDate last_date_;
  std::set<int> zones_;
  bool local_times_ = false;
  bool offsets_ = false;
};

}  // namespace sigrep::io
