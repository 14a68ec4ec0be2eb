#pragma once

#include <sigrep/baseline/trial.hpp>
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

/// Little data is drawn to this mild reaction, which is safe ...
inline constexpr Volatility usual_volatility{.memory = 0.9, .reaction = 0.04};

/// ... by a normal prior with these standard deviations; the factor's is of its logarithm.
inline constexpr Volatility volatility_prior_widths{
    .factor = 0.2, .memory = 0.1, .reaction = 0.04, .leverage = 0.03};

/// Whether the state stays positive, and returns to 1 within a few hundred steps.
inline bool is_stable(const Volatility& tried) {
  constexpr double longest_memory = 0.995;
  return std::min(tried.reaction, tried.leverage + tried.reaction / 2) >= 0 &&
         tried.memory <= longest_memory &&
         tried.reaction + std::abs(tried.leverage) <= tried.memory;
}

/// Minus twice the logarithm of the prior times the innovations' likelihood under a normal law.
inline double deviance_of(const Volatility& tried,
                          const std::vector<std::vector<double>>& innovations) {
  constexpr double huge = 1e100;  // a product of two is still a double
  const auto strain = [](double distance, double width) {
    return distance * distance / (width * width);
  };
  double sum = strain(std::log(tried.factor), volatility_prior_widths.factor);
  for (const auto number : {&Volatility::memory, &Volatility::reaction, &Volatility::leverage}) {
    sum += strain(tried.*number - usual_volatility.*number, volatility_prior_widths.*number);
  }
  const double root = std::sqrt(tried.factor);
  for (const std::vector<double>& trace : innovations) {
    double state = 1;
    double product = 1;  // of the variances, so that most need no logarithm
    for (const double z : trace) {
      // Clipped before it is divided, or a variance near 0 would win on rare moves.
      sum += std::min(z * z, tried.clip) / (tried.factor * state);
      product *= tried.factor * state;
      if (product > huge || product < 1 / huge) sum += std::log(std::exchange(product, 1));
      state = std::min(tried.next(state, z / root), huge);
    }
    sum += std::log(product);
  }
  return sum;
}

/// The volatility of the least deviance, by a search along each of its numbers in turn.
inline Volatility fit_volatility(const std::vector<std::vector<double>>& innovations) {
  constexpr std::array strides{0.04, 0.02, 0.01, 0.005};
  constexpr int most_rounds = 8;  // with each stride
  Volatility best = usual_volatility;
  double least = deviance_of(best, innovations);
  for (const double stride : strides) {
    bool moved = true;
    for (int round = 0; moved && round < most_rounds; ++round) {
      moved = false;
      for (const auto number : {&Volatility::factor, &Volatility::reaction, &Volatility::leverage,
                                &Volatility::memory}) {
        for (const double sign : {1, -1}) {
          Volatility tried = best;
          tried.*number += sign * stride * (number == &Volatility::factor ? 2 * best.factor : 1);
          const double own = is_stable(tried) ? deviance_of(tried, innovations) : least;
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
  constexpr double shortest = 1.5;      // leads are even in the logarithm from here, and round to 2
  constexpr int scoring_steps = 5;      // of Fisher's method
  struct Miss {
    double log_lead, size, weight;
  };
  std::vector<Miss> misses;
  const double longest = 2 * choices.horizon;
  Bank bank(choices, rules, traces[0].input_count());
  Random random(0);
  for (const Trace& trace : traces) {
    run_trace(bank, trace, [&](std::size_t at, Estimate /*expected*/) {
      const double lead = std::round(shortest * std::pow(longest / shortest, random.uniform()));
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
  for (int step = 0; step < scoring_steps; ++step) {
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
