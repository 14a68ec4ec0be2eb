#pragma once

#include <sigrep/baseline/catalogue.hpp>
#include <sigrep/baseline/trial.hpp>
#include <vector>

namespace sigrep::detail {

/// `clock`, standing still in the slots of the week that hardly have a reading. Below a day, a slot
/// is an hour; otherwise a week is seven steps. The result has no slots if all are open.
inline StepClock with_closed_slots(StepClock clock, const Traces& traces, bool calendar) {
  const auto weeks = [&](const Trace& trace) {
    return clock.elapsed(trace.times[0], trace.times.back()) /
           (calendar ? std::max(week_seconds / clock.step, 7.0) : 7);
  };
  if (clock.months ||
      std::ranges::none_of(traces, [&](const Trace& one) { return weeks(one) > 2; }))
    return clock;
  const bool hourly = calendar && clock.step < day_seconds;
  const double slot = hourly ? hour_seconds : clock.step;
  std::vector<double> counts(hourly ? 7 * 24 : 7);
  const auto slots = static_cast<double>(counts.size());
  for (const Trace& trace : traces) {
    for (const double time : trace.times) {
      const double place = std::floor(time / slot + 1e-6);  // rounding must not change the slot
      ++counts[static_cast<std::size_t>(
          std::clamp(place - slots * std::floor(place / slots), 0.0, slots - 1))];
    }
  }
  const double rare = rare_count(counts);
  if (*std::ranges::min_element(counts) > rare) return clock;
  constexpr double closed_pace = 0.01;  // so that two readings in a closed slot stay apart
  clock.slot = slot;
  clock.open_steps = {0};
  for (const double count : counts) {
    clock.open_steps.push_back(clock.open_steps.back() +
                               slot / clock.step * (count > rare ? 1 : closed_pace));
  }
  return clock;
}

/// Lets the clock stand still while nothing is open, if simple members then do clearly better.
inline void choose_closed_slots(ChannelChoices& choices, const Traces& traces, bool calendar,
                                const BaselineRules& rules) {
  ChannelChoices trial = choices;
  const StepClock closing = with_closed_slots(choices.clock, traces, calendar);
  if (closing.open_steps.empty()) return;
  const auto likelihood = [&](const StepClock& clock) {
    trial.clock = clock;
    trial.members = untried(catalogue(false, false), 0);
    std::erase_if(trial.members, [](const Member& member) { return !is_reserve(member); });
    Bank bank(trial, rules, traces[0].input_count());
    double sum = 0;
    for (const Trace& trace : traces) {
      run_trace(bank, trace, [&](std::size_t at, Estimate expected) {
        const double z = (trace.values[at] - expected.mean) / expected.deviation;
        sum -= std::log(expected.deviation) +
               (rules.freedom + 1) / 2 * std::log1p(z * z / (rules.freedom - 2));
      });
    }
    return sum;
  };
  constexpr double clear_gain = 2;
  if (likelihood(closing) > likelihood(choices.clock) + clear_gain) choices.clock = closing;
}

}  // namespace sigrep::detail
