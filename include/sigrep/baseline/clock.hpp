#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sigrep/core/field_lists.hpp>
#include <vector>

namespace sigrep {

namespace detail {
inline constexpr double hour_seconds = 3600;
inline constexpr double day_seconds = 24 * hour_seconds;
inline constexpr double week_seconds = 7 * day_seconds;
inline constexpr double year_seconds = 365.2425 * day_seconds;

/// Seconds since 1970 as months since then, with the part of the month as a fraction.
inline double months_at(double seconds) {
  namespace chrono = std::chrono;
  constexpr double era_days = 146'097;  // after 400 years the calendar repeats
  const double eras = std::floor(seconds / day_seconds / era_days);
  const double days = std::clamp(seconds / day_seconds - eras * era_days, 0.0, era_days);
  const chrono::year_month_day date{chrono::sys_days(chrono::days(static_cast<int>(days)))};
  const double length = unsigned((date.year() / date.month() / chrono::last).day());
  return 4800 * eras + 12 * (int(date.year()) - 1970) + (unsigned(date.month()) - 1) +
         (unsigned(date.day()) - 1 + days - std::floor(days)) / length;
}
}  // namespace detail

/// Measures a channel's time in *steps*, which are its usual gaps.
struct StepClock {
  bool months = false;  ///< Whether times are dates, which count in months of unequal length.
  double step = 1;      ///< The usual gap, in months or else in the user's unit.

  /// If nothing moves while a market or a shop is closed: the length of a slot of the week ...
  double slot = 0;

  /// ... and the steps from the week's start to that of each slot, and to the week's end.
  std::vector<double> open_steps{};

  /// The steps from one time to another, by which seasons turn.
  double elapsed(double from, double to) const {
    return (months ? detail::months_at(to) - detail::months_at(from) : to - from) / step;
  }

  /// Those of them that were open, by which everything else moves.
  double open(double from, double to) const {
    if (open_steps.size() < 2) return elapsed(from, to);
    const auto slots = static_cast<double>(open_steps.size() - 1);
    const double start = std::floor(from / slot / slots) * slots;
    const auto steps_until = [&](double time) {
      const double weeks = std::floor((time / slot - start) / slots);
      const double place = std::clamp(time / slot - start - weeks * slots, 0.0, slots);
      const double whole = std::min(std::floor(place), slots - 1);
      const double* steps = &open_steps[static_cast<std::size_t>(whole)];
      return weeks * open_steps.back() + std::lerp(steps[0], steps[1], place - whole);
    };
    return steps_until(to) - steps_until(from);
  }

  /// A step in the user's unit; months have their mean length.
  double duration() const { return months ? step * detail::year_seconds / 12 : step; }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("months", self.months);
    visit("step", self.step);
    visit("slot", self.slot);
    detail::visit_numbers(visit, "open_steps", self.open_steps);
  }
};

}  // namespace sigrep
