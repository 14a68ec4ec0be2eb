#pragma once

#include <sigrep/baseline/survey.hpp>
#include <vector>

namespace sigrep {

/// How series go on.
struct TimetableOptions {
  bool calendar = false;  ///< Whether times are seconds since 1970.
  double zone = 0;        ///< The seconds by which their local time is ahead of UTC.
  double step = 1;        ///< For a series of one row, if no other has two.
};

/// Continues series by their usual steps. With dates, a step can be whole months, and weekdays or
/// times of day that the data does not use are passed over.
class Timetable {
 public:
  /// Learns from `data` which times are used.
  Timetable(SeriesSpan data, const TimetableOptions& options) : options_(options) {
    detail::Traces traces;
    double longest = 0;
    for (const Series& series : data) {
      if (series.empty()) continue;
      traces.push_back(local(series.times()));
      longest = std::max(longest, series.times().back() - series.time(0));
    }
    common_ = detail::fit_clock(traces, options.calendar, options.step);
    if (!options.calendar || common_.months) return;
    // Only a few weeks, or days, can show that a weekday or a time of day is left out.
    const double slots = std::round(detail::day_seconds / common_.step);
    if (slots >= 1 && longest >= 2 * detail::week_seconds) weekdays_.resize(7);
    if (slots >= 2 && slots <= 24 * 60 && longest >= 3 * detail::day_seconds)
      times_of_day_.resize(static_cast<std::size_t>(slots));
    for (const detail::Trace& trace : traces) {
      for (const double time : trace.times) {
        if (!weekdays_.empty()) ++weekdays_[slot(time, detail::week_seconds, 7)];
        if (!times_of_day_.empty())
          ++times_of_day_[slot(time, detail::day_seconds, times_of_day_.size())];
      }
    }
    for (std::vector<double>* counts : {&weekdays_, &times_of_day_}) {
      const double rare = counts->empty() ? 0 : detail::rare_count(*counts);
      for (double& count : *counts) count = count > rare ? 1 : 0;
    }
  }

  /// The usual step of all series, in their unit of time.
  double step() const { return common_.duration(); }

  /// The `count` times after the given ones, which increase.
  std::vector<double> after(std::span<const double> times, Index count) const {
    require(!times.empty(), "timetable: there is no time to go on from");
    detail::require_within("count", static_cast<double>(count), 0, 1e7);
    const detail::Traces own{local(times)};
    const StepClock clock =
        times.size() > 2 ? detail::fit_clock(own, options_.calendar, common_.step) : common_;
    const double last = own[0].times.back();
    const bool by_months = clock.months && clock.step == std::round(clock.step);
    std::vector<double> result;
    const double longest_pause = detail::week_seconds / clock.duration();  // in steps
    for (double steps = 1, passed = 0; std::ssize(result) < count; ++steps) {
      const double time = by_months ? months_later(own[0].times, steps * clock.step)
                                    : last + steps * clock.duration();
      if (!is_used(time) && ++passed < longest_pause) continue;
      result.push_back(time - options_.zone);
      passed = 0;
    }
    return result;
  }

 private:
  detail::Trace local(std::span<const double> times) const {
    detail::Trace trace{{times.begin(), times.end()}, {}, {}};
    for (double& time : trace.times) time += options_.zone;
    return trace;
  }

  static std::size_t slot(double time, double cycle, std::size_t slots) {
    const double turns = (time + 0.5) / cycle;  // half a second keeps rounding from changing it
    return std::min(
        static_cast<std::size_t>((turns - std::floor(turns)) * static_cast<double>(slots)),
        slots - 1);
  }

  bool is_used(double time) const {
    return (weekdays_.empty() || weekdays_[slot(time, detail::week_seconds, 7)] > 0) &&
           (times_of_day_.empty() ||
            times_of_day_[slot(time, detail::day_seconds, times_of_day_.size())] > 0);
  }

  /// The same day so many months after the last time. That is a month's last day if the recent
  /// ones all were, and otherwise their latest day of the month, as far as the month has it.
  static double months_later(std::span<const double> times, double months) {
    namespace chrono = std::chrono;
    const auto date_of = [](double time) {
      return chrono::year_month_day(
          chrono::sys_days(chrono::days(std::lround(std::floor(time / detail::day_seconds)))));
    };
    const auto last_day = [](chrono::year_month month) { return (month / chrono::last).day(); };
    const chrono::year_month_day last = date_of(times.back());
    require(std::abs(times.back()) / detail::year_seconds + months / 12 < 30'000,
            "timetable: the dates would pass the year 30,000");
    const chrono::year_month_day before = date_of(times[times.size() > 1 ? times.size() - 2 : 0]);
    const auto ends = [&](chrono::year_month_day date) {
      return date.day() == last_day(date.year() / date.month());
    };
    const chrono::day day = !ends(last)    ? last.day()
                            : ends(before) ? chrono::day(31)
                                           : std::max(last.day(), before.day());
    const chrono::year_month month =
        last.year() / last.month() + chrono::months(std::lround(months));
    const chrono::days moved =
        chrono::sys_days(month / std::min(day, last_day(month))) - chrono::sys_days(last);
    return times.back() + static_cast<double>(moved.count()) * detail::day_seconds;
  }

  TimetableOptions options_;
  StepClock common_;
  std::vector<double> weekdays_, times_of_day_;  // 1 where used; empty if that is not known
};

}  // namespace sigrep
