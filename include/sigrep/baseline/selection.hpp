#pragma once

#include <numeric>
#include <sigrep/baseline/bank.hpp>
#include <sigrep/baseline/catalogue.hpp>
#include <sigrep/baseline/survey.hpp>
#include <sigrep/core/parallel.hpp>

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

/// An even prior over the members counts like so many series.
inline constexpr double even_count = 10;

/// The prior weights that make the traces likeliest, by expectation and maximisation.
inline Vector<double> prior_weights(RowMatrix<double> scores) {
  constexpr int rounds = 60;
  constexpr double negligible = -200;  // far from subnormal numbers
  for (Index row = 0; row < scores.rows(); ++row) {
    const double best = scores.row(row).maxCoeff();
    for (double& score : scores.row(row)) score = std::exp(std::max(score - best, negligible));
  }
  const auto members = static_cast<double>(scores.cols());
  Vector<double> weights = Vector<double>::Constant(scores.cols(), 1 / members);
  Vector<double> claims = weights;
  for (int round = 0; round < (scores.rows() > 1 ? rounds : 1); ++round) {
    claims.setZero();
    for (Index row = 0; row < scores.rows(); ++row) {
      claims += scores.row(row).transpose() / scores.row(row).dot(weights);
    }
    weights = (claims.array() * weights.array() + even_count / members) /
              (static_cast<double>(scores.rows()) + even_count);
  }
  return weights;
}

/// Keeps the `most` likeliest members and the reserve, with their prior weights.
inline void keep_best(ChannelChoices& choices, const RowMatrix<double>& scores, std::size_t most) {
  std::vector<Member>& members = choices.members;
  const Vector<double> weights = prior_weights(scores);
  const auto series = static_cast<double>(scores.rows());
  for (Index at = 0; const Member& member : members) {
    const double earned =
        (weights[at++] * (series + even_count) - even_count / static_cast<double>(members.size())) /
        series;
    choices.shares.logarithm += earned * member.logarithm;
    choices.shares.slope += member.slope_prior > 0 ? earned : 0;
    choices.shares.season += member.season_prior > 0 ? earned : 0;
    choices.shares.cycle += earned * member.cycles;
  }
  std::vector<Index> order(members.size());
  std::iota(order.begin(), order.end(), Index{0});
  // Where the weights are all the even prior's, the scores still tell members apart.
  const Vector<double> totals = scores.colwise().sum();
  std::ranges::sort(order, std::greater(),
                    [&](Index at) { return std::tuple(weights[at], totals[at], -at); });
  std::vector<bool> kept(members.size());
  for (std::size_t rank = 0; rank < std::min(most, order.size()); ++rank)
    kept[static_cast<std::size_t>(order[rank])] = true;
  std::vector<Member> result;
  for (std::size_t at = 0; at < members.size(); ++at) {
    if (!kept[at] && !is_reserve(members[at])) continue;
    result.push_back(members[at]);
    result.back().log_prior = std::log(weights[static_cast<Index>(at)]);
  }
  members = std::move(result);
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

/// Lets the clock stand still while nothing is open, if simple members then do clearly better.
inline void choose_clock(ChannelChoices& choices, const Traces& traces, bool calendar,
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

/// The mean of the traces' slopes from end to end, in values or logarithms, or 0 unless they agree
/// on it by three standard errors.
inline double shared_drift(const ChannelChoices& choices, const Traces& traces, bool logarithms) {
  constexpr double fewest = 5;
  RunningMean slopes;
  for (const Trace& trace : traces) {
    if (logarithms && !is_positive(trace)) continue;
    const double first = trace.values[0];
    const double last = trace.values.back();
    const double change =
        logarithms ? std::log(last) - std::log(first) : (last - first) / choices.unit_for(first);
    slopes.add(change / std::max(choices.clock.open(trace.times[0], trace.times.back()), 1.0));
  }
  return slopes.count >= fewest && slopes.mean * slopes.mean * slopes.count > 9 * slopes.variance()
             ? slopes.mean
             : 0;
}

/// Chooses the bank from the catalogue.
inline void choose_members(ChannelChoices& choices, const Traces& traces,
                           const BaselineRules& rules, int threads) {
  RunningMean log_changes;
  for (const Trace& trace : traces) {
    const double change = is_positive(trace) ? usual_change(trace, choices.clock, true) : 0;
    if (change > 0) log_changes.add(std::log(change));
  }
  choices.members = untried(
      catalogue(!choices.harmonics.empty(), log_changes.count > 0,
                {shared_drift(choices, traces, false), shared_drift(choices, traces, true)}),
      log_changes.mean);
  // More members gain nothing that shows. Each costs the square of its states, so a rich season
  // leaves room for fewer: a reading then takes some 10 microseconds.
  constexpr double most_with_season = 58, most_without = 26, fewest = 8, work_per_reading = 1.5e5;
  const double states = state_count(choices);
  const auto most = static_cast<std::size_t>(
      std::clamp(work_per_reading / (states * states), fewest,
                 choices.harmonics.empty() ? most_without : most_with_season));
  const RowMatrix<double> scores = traces.empty()
                                       ? RowMatrix<double>::Zero(1, std::ssize(choices.members))
                                       : try_members(choices, traces, rules, threads);
  keep_best(choices, scores, most);
}

}  // namespace sigrep::detail
