#pragma once

#include <sigrep/baseline/selection.hpp>
#include <vector>

namespace sigrep::detail {

/// The standardised innovations of each trace.
inline std::vector<std::vector<double>> innovations_of(const ChannelChoices& choices,
                                                       const Traces& traces,
                                                       const BaselineRules& rules) {
  std::vector<std::vector<double>> result;
  Bank bank(choices, rules, traces[0].input_count());
  for (const Trace& trace : traces) {
    std::vector<double>& own = result.emplace_back();
    run_trace(bank, trace, [&](std::size_t at, Estimate expected) {
      own.push_back((trace.values[at] - expected.mean) / expected.deviation);
    });
  }
  return result;
}

/// The volatility that makes the innovations likeliest under a normal law, by a search along each
/// of its numbers in turn. A prior draws it to a mild reaction, which is safe on little data.
inline Volatility fit_volatility(const std::vector<std::vector<double>>& innovations) {
  const Volatility usual{.memory = 0.9, .reaction = 0.04};
  const auto cost = [&](const Volatility& tried) {
    if (std::min(tried.reaction, tried.leverage + tried.reaction / 2) < 0 || tried.memory > 0.995 ||
        tried.reaction + std::abs(tried.leverage) > tried.memory) {
      return std::numeric_limits<double>::max();
    }
    const auto strain = [](double distance, double width) {
      return distance * distance / (width * width);
    };
    double sum = strain(std::log(tried.factor), 0.2) + strain(tried.memory - usual.memory, 0.1) +
                 strain(tried.reaction - usual.reaction, 0.04) + strain(tried.leverage, 0.03);
    const double root = std::sqrt(tried.factor);
    for (const std::vector<double>& trace : innovations) {
      double state = 1;
      double product = 1;  // of the variances, so that most need no logarithm
      for (const double z : trace) {
        // Clipped before it is divided, or a variance near 0 would win on rare moves.
        sum += std::min(z * z, tried.clip) / (tried.factor * state);
        product *= tried.factor * state;
        if (product > 1e100 || product < 1e-100) sum += std::log(std::exchange(product, 1));
        state = std::min(tried.next(state, z / root), 1e100);
      }
      sum += std::log(product);
    }
    return sum;
  };
  Volatility best = usual;
  double least = cost(best);
  for (const double stride : {0.04, 0.02, 0.01, 0.005}) {
    constexpr int most_rounds = 8;
    bool moved = true;
    for (int round = 0; moved && round < most_rounds; ++round) {
      moved = false;
      for (const auto number : {&Volatility::factor, &Volatility::reaction, &Volatility::leverage,
                                &Volatility::memory}) {
        for (const double sign : {1, -1}) {
          Volatility tried = best;
          tried.*number += sign * stride * (number == &Volatility::factor ? 2 * best.factor : 1);
          const double own = cost(tried);
          if (own >= least) continue;
          std::tie(best, least, moved) = std::tuple(tried, own, true);
          break;
        }
      }
    }
  }
  return best;
}

/// Sets how standard deviations are corrected with the lead, so that the errors of training have
/// their variance at leads of up to two horizons.
inline void fit_lead_power(ChannelChoices& choices, const Traces& traces,
                           const BaselineRules& rules) {
  constexpr double prior_weight = 100;  // of the power 0, which it holds to about a tenth
  struct Miss {
    double log_lead, size, weight;
  };
  std::vector<Miss> misses;
  const double longest = 2 * choices.horizon;
  Bank bank(choices, rules, traces[0].input_count());
  Random random(0);
  for (const Trace& trace : traces) {
    run_trace(bank, trace, [&](std::size_t at, Estimate /*expected*/) {
      const double lead = std::round(1.5 * std::pow(longest / 1.5, random.uniform()));
      const std::size_t later = at + static_cast<std::size_t>(lead);
      if (later >= trace.size()) return;
      const auto [mean, deviation] = bank.forecast(trace.times[later], trace.inputs_at(later));
      const double steps = std::clamp(bank.steps_until(trace.times[later]), 1.0, longest);
      // Errors at a long lead overlap, so each counts less.
      misses.push_back(
          {std::log(steps), std::abs(trace.values[later] - mean) / deviation, 2 / lead});
    });
  }
  double power = 0;
  for (int step = 0; step < 5; ++step) {  // Fisher scoring
    double slope = -prior_weight * power;
    double curvature = prior_weight;
    for (const auto [log_lead, size, weight] : misses) {
      const double square =
          std::min(size * size * std::exp(-2 * power * log_lead), choices.volatility.clip);
      slope += weight * log_lead * (square - 1);
      curvature += 2 * weight * log_lead * log_lead;
    }
    power += slope / curvature;
  }
  choices.volatility.lead_power = power;
  choices.volatility.longest = longest;
}

}  // namespace sigrep::detail
