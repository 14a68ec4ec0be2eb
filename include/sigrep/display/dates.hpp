#pragma once

#include <cmath>
#include <sigrep/baseline/clock.hpp>
#include <sigrep/display/scale.hpp>
#include <sigrep/io/calendar.hpp>
#include <string>
#include <vector>

namespace sigrep::display {

/// Seconds since 1970 as text in a format of strftime, to the millisecond.
inline std::string format_date(double seconds, const char* format) {
  namespace chrono = std::chrono;
  require(std::abs(seconds) < 2.5e11, "a date is past the year 9999");
  const date::sys_time<chrono::milliseconds> time(
      chrono::milliseconds(std::llround(1000 * seconds)));
  const auto whole = chrono::floor<chrono::seconds>(time);
  const std::locale& plain = std::locale::classic();
  return whole == time ? date::format(plain, format, whole) : date::format(plain, format, time);
}

namespace detail {

/// A handful of round dates or times of day between two such times.
inline std::vector<Tick> date_ticks(double low, double high) {
  using sigrep::detail::day_seconds;
  using sigrep::detail::hour_seconds;
  const double least_step = (high - low) / 6;
  std::vector<Tick> ticks;
  for (const double step :
       {1.0, 5.0, 15.0, 60.0, 300.0, 900.0, hour_seconds, 3 * hour_seconds, 6 * hour_seconds,
        12 * hour_seconds, day_seconds, 2 * day_seconds, 7 * day_seconds, 14 * day_seconds}) {
    if (step < least_step) continue;
    const char* format = step < 60 ? "%T" : step < day_seconds ? "%m-%d %R" : "%F";
    for (long i = std::lround(std::ceil(low / step)); static_cast<double>(i) * step <= high; ++i) {
      ticks.push_back(
          {static_cast<double>(i) * step, format_date(static_cast<double>(i) * step, format)});
    }
    return ticks;
  }
  const double first = sigrep::detail::months_at(low);
  const double last = sigrep::detail::months_at(high);
  for (const int step : {1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24'000}) {
    if (step < (last - first) / 6) continue;
    constexpr int months_to_1970 = 1970 * 12;
    for (int i = static_cast<int>(std::ceil((first + months_to_1970) / step));
         i * step <= last + months_to_1970; ++i) {
      const date::sys_days day = (date::year(0) / 1 + date::months(i * step)) / 1;
      const double time = day.time_since_epoch().count() * day_seconds;
      ticks.push_back({time, format_date(time, step < 12 ? "%Y-%m" : "%Y")});
    }
    break;
  }
  return ticks;
}

}  // namespace detail

}  // namespace sigrep::display
