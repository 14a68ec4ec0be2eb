#pragma once

#include <numeric>
#include <sigrep/baseline/catalogue.hpp>
#include <sigrep/baseline/trial.hpp>

namespace sigrep::detail {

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
  Vector<double> totals = Vector<double>::Zero(scores.cols());
  for (Index at = 0; at < scores.size(); ++at) totals[at % totals.size()] += scores(at);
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
