#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sigrep/core/field_lists.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/njode/frame.hpp>
#include <vector>

namespace sigrep::detail {

/// The standard normal distribution function.
inline double normal_share(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

/// Its inverse, by Newton's method on the logarithm, which is concave.
inline double normal_score(double share) {
  if (share > 0.5) return -normal_score(1 - share);
  double score = -std::sqrt(-2 * std::log(2 * share));
  for (int step = 0; step < 6; ++step) {
    const double reached = normal_share(score);
    const double density =
        std::exp(-score * score / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    score -= std::log(reached / share) * reached / density;
  }
  return score;
}

/// The same for a level that a user gave.
inline double score_of_level(double level) {
  constexpr double least = 1e-12;
  require(is_finite(level) && level >= least && level <= 1 - least,
          "quantile: expected a level between 0 and 1, got ", level);
  return normal_score(level);
}

/// The most factors that channels share. Up to so many channels, their correlations are exact.
inline constexpr std::size_t most_factors = 32;

/// The law of one channel's errors in standard deviations, as a map from normal scores: a table
/// with a row for each doubling of the lead. Rows rise, so quantiles never cross.
struct ErrorLaw {
  static constexpr std::size_t leads = 11;  // from an eighth of a step to 128
  static constexpr double first_octave = -3;
  static constexpr std::size_t scores = 25;  // from -3 to 3
  static constexpr double score_step = 0.25;

  std::vector<double> table{};     // empty for a normal law
  std::vector<double> loadings{};  // of the normal score on factors that channels share

  static double score_at(std::size_t place) {
    return (static_cast<double>(place) - (scores - 1) / 2.0) * score_step;
  }
  static double row_of(double steps) {
    return std::clamp(std::log2(steps) - first_octave, 0.0, leads - 1.0);
  }

  /// The error at a normal score, so many `steps` ahead. Tails go on along their last unit of
  /// score.
  double error(double score, double steps) const {
    if (table.size() != leads * scores) return score;
    const auto in_row = [&](std::size_t row) {
      const double* errors = &table[row * scores];
      constexpr auto last = static_cast<double>(scores - 1);
      constexpr auto tail = static_cast<std::size_t>(1 / score_step);
      const double place = score / score_step + last / 2;
      if (place <= 0) return std::lerp(errors[0], errors[tail], place / tail);
      if (place >= last)
        return std::lerp(errors[scores - 1], errors[scores - 1 - tail], (last - place) / tail);
      const auto below = static_cast<std::size_t>(place);
      return std::lerp(errors[below], errors[below + 1], place - static_cast<double>(below));
    };
    const double row = row_of(steps);
    const auto below = std::min(static_cast<std::size_t>(row), leads - 2);
    const double share = row - static_cast<double>(below);
    return (1 - share) * in_row(below) + share * in_row(below + 1);
  }

  /// The value at a normal score, for a forecast that was made in `frame`.
  double quantile(double score, double mean, double deviation, const Frame<float>& frame) const {
    if (deviation == 0) return mean;
    const double value = mean + deviation * error(score, frame.age);
    return std::max(frame.whole ? std::round(value) + 0.0 : value, frame.lowest);
  }

  static void visit_fields(auto& self, auto&& visit) {
    visit_numbers(visit, "table", self.table);
    visit_numbers(visit, "loadings", self.loadings);
  }
};

/// The joint law of a row's errors: each channel's own, joined by a normal copula.
struct ErrorLaws {
  std::vector<ErrorLaw> channels{};

  const ErrorLaw& of(Index channel) const {
    static const ErrorLaw normal;
    return channel < std::ssize(channels) ? channels[static_cast<std::size_t>(channel)] : normal;
  }

  static void visit_fields(auto& self, auto&& visit) {
    visit_columns(visit, "channels", self.channels);
  }
};

}  // namespace sigrep::detail
