#pragma once

#include <sigrep/baseline/bank.hpp>
#include <sigrep/baseline/survey.hpp>
#include <sigrep/core/parallel.hpp>
#include <vector>

namespace sigrep::detail {

/// The states of a member with a season. A reading costs their square.
inline double state_count(const ChannelChoices& choices) {
  return static_cast<double>(moving_states + 2 * choices.harmonics.size());
}

/// Runs a bank over a trace, and calls `use(reading's place, forecast)` from the second reading on.
inline void run_trace(Bank& bank, const Trace& trace, auto&& use) {
  bank.reset();
  for (std::size_t at = 0; at < trace.size(); ++at) {
    const Estimate expected = bank.observe(trace.times[at], trace.values[at], trace.inputs_at(at));
    if (at > 0) use(at, expected);
  }
}

/// The members with what is known before a trial: a scale like that of the changes, held loosely.
inline std::vector<Member> untried(std::vector<Member> members, double log_change) {
  for (Member& member : members) {
    member.log_scale = 2 * member.logarithm * log_change;
    member.scale_count = 1;
    member.shift_share = 0.5;
  }
  return members;
}

/// Tries members on training traces. It sets what they learn across series, their scale and their
/// share of shifts, and returns their log weights, a row for each trace.
inline RowMatrix<double> try_members(ChannelChoices& choices, const Traces& traces,
                                     const BaselineRules& rules, int threads) {
  using Record = MemberLanes::Record;
  // Members do not depend on each other, so a few at a time stay in the cache.
  const std::size_t per_task = choices.harmonics.size() > 16 ? 8 : 32;
  const std::vector<Member> members = std::exchange(choices.members, {});
  std::vector<Member> tried = members;
  RowMatrix<double> scores(std::ssize(traces), std::ssize(members));
  const auto tasks = static_cast<Index>((members.size() + per_task - 1) / per_task);
  parallel_for(tasks, threads, [&](Index task, int /*worker*/) {
    const std::size_t first = static_cast<std::size_t>(task) * per_task;
    const auto own = std::span(tried).subspan(first, std::min(per_task, members.size() - first));
    ChannelChoices part = choices;
    part.members.assign(own.begin(), own.end());
    Bank bank(part, rules, traces[0].input_count());
    struct Sums {
      RunningMean log_scales;
      double chance = 0;  // the variance that equal scales would show
      double shifts = 0.5, surprises = 1;
    };
    std::vector<Sums> sums(own.size());
    for (Index row = 0; const Trace& trace : traces) {
      run_trace(bank, trace, [](std::size_t /*at*/, Estimate /*expected*/) {});
      const double count = std::min(static_cast<double>(trace.size() - 1), rules.scale_rows);
      for (std::size_t at = 0; at < own.size(); ++at) {
        scores(row, static_cast<Index>(first + at)) = bank.log_weight(at);
        if (own[at].logarithm > 0 && !is_positive(trace)) continue;
        // The logarithm of a mean of n squares is low by about 1 / n, with the variance 2 / n.
        sums[at].log_scales.add(std::log(bank.measured(at, &Record::squares)) + 1.1 / count);
        sums[at].chance += (2 + 2.5 / count) / count;
        sums[at].shifts += bank.measured(at, &Record::shifts);
        sums[at].surprises += bank.measured(at, &Record::surprises);
      }
      ++row;
    }
    for (std::size_t at = 0; at < own.size(); ++at) {
      const auto& [scales, chance, shifts, surprises] = sums[at];
      if (scales.count == 0) continue;
      // One series says nothing of how series differ, so the prior is a factor of 4 in variance.
      const double between =
          std::max(scales.variance() - chance / scales.count, 0.0) + 2 / scales.count;
      own[at].log_scale = scales.mean;
      own[at].scale_count = 2 / between;
      own[at].shift_share = shifts / surprises;
    }
  });
  choices.members = std::move(tried);
  return scores;
}

}  // namespace sigrep::detail
