#pragma once

#include <numeric>
#include <sigrep/core/storage.hpp>
#include <sigrep/forecaster/error_laws.hpp>
#include <vector>

namespace sigrep::detail {

/// The error of one forecast in training, in its standard deviations.
struct SeenError {
  Index row = -1;  // the same for the channels of one next row, and -1 for a longer lead
  float steps = 1;
  float error = 0;
};

/// Draws `errors` at the table's scores towards the quantiles of `sample`, which holds `count`
/// independent values: each by as much as there are values beyond it.
inline void blend_quantiles(std::span<double> errors, std::vector<float>& sample, double count) {
  constexpr double prior_count = 3;
  if (sample.empty()) return;
  std::ranges::sort(sample);
  const auto size = static_cast<double>(sample.size());
  for (std::size_t at = 0; at < errors.size(); ++at) {
    const double score = ErrorLaw::score_at(at);
    // Training flatters a model's tails, so they are read one standard error further out.
    const double nominal = normal_share(score);
    const double share = nominal + std::tanh(score) * std::sqrt(nominal * (1 - nominal) / count);
    const double beyond = count * nominal * (1 - nominal);
    const double seen =
        sample[static_cast<std::size_t>(std::clamp((size + 1) * share - 0.5, 0.0, size - 1))];
    errors[at] = std::lerp(errors[at], seen, beyond / (beyond + prior_count));
  }
  std::ranges::sort(errors);
}

/// One channel's table. The law at one step is drawn towards one with mildly heavy tails, and that
/// of each other lead towards its neighbour's. Errors at a lead of k steps overlap, so about
/// 2 `readings` / k of them are independent.
inline std::vector<double> fit_error_table(std::span<const SeenError> seen, double readings) {
  std::array<std::vector<float>, ErrorLaw::leads> by_lead;
  for (const SeenError& one : seen)
    by_lead[static_cast<std::size_t>(std::lround(ErrorLaw::row_of(one.steps)))].push_back(
        one.error);
  std::vector<double> table(ErrorLaw::leads * ErrorLaw::scores);
  const auto row = [&](std::size_t lead) {
    return std::span(table).subspan(lead * ErrorLaw::scores, ErrorLaw::scores);
  };
  const auto fit_row = [&](std::size_t lead, std::size_t neighbour) {
    if (lead != neighbour) std::ranges::copy(row(neighbour), row(lead).begin());
    const double steps = std::exp2(ErrorLaw::first_octave + static_cast<double>(lead));
    blend_quantiles(row(lead), by_lead[lead],
                    std::min(static_cast<double>(by_lead[lead].size()), 2 * readings / steps));
  };
  const auto one_step = static_cast<std::size_t>(ErrorLaw::row_of(1));
  for (std::size_t at = 0; at < ErrorLaw::scores; ++at) {
    const double score = ErrorLaw::score_at(at);
    row(one_step)[at] =
        score * (0.9 + score * score / 30);  // of variance 1, like Student's t with 9
  }
  fit_row(one_step, one_step);
  for (std::size_t lead = one_step + 1; lead < ErrorLaw::leads; ++lead) fit_row(lead, lead - 1);
  for (std::size_t lead = one_step; lead-- > 0;) fit_row(lead, lead + 1);
  return table;
}

/// A channel's normal scores in the rows that have it, in their order.
using RowScores = std::vector<std::pair<Index, double>>;

inline RowScores row_scores(std::span<const SeenError> seen) {
  RowScores scores;
  for (const SeenError& one : seen) {
    if (one.row >= 0) scores.emplace_back(one.row, one.error);
  }
  std::ranges::sort(scores, {}, &RowScores::value_type::second);
  const auto size = static_cast<double>(scores.size());
  for (auto first = scores.begin(); first != scores.end();) {
    const auto last =
        std::find_if(first, scores.end(), [&](auto& one) { return one.second != first->second; });
    const auto ranks = static_cast<double>((first - scores.begin()) + (last - scores.begin()));
    for (const double score = normal_score(ranks / 2 / size); first != last; ++first)
      first->second = score;
  }
  std::ranges::sort(scores);
  return scores;
}

/// The correlation of two channels over the rows that have both, shrunk where those are few.
inline double correlation(const RowScores& a, const RowScores& b) {
  constexpr double prior_count = 3;
  double product = 0, a_squares = prior_count, b_squares = prior_count;
  auto other = b.begin();
  for (const auto& [row, score] : a) {
    while (other != b.end() && other->first < row) ++other;
    if (other == b.end() || other->first != row) continue;
    product += score * other->second;
    a_squares += score * score;
    b_squares += other->second * other->second;
  }
  return product / std::sqrt(a_squares * b_squares);
}

/// Sets the loadings by a Cholesky factorisation of the correlations, which takes the channel with
/// the most variance left as each next factor. It costs the channels times the factors.
inline void fit_loadings(ErrorLaws& laws, const std::vector<RowScores>& scores) {
  std::vector<double> left(scores.size(), 1);
  for (std::size_t factor = 0; scores.size() > 1 && factor < std::min(scores.size(), most_factors);
       ++factor) {
    const auto pivot = static_cast<std::size_t>(std::ranges::max_element(left) - left.begin());
    const double root = std::sqrt(left[pivot]);
    if (root < 1e-3) return;
    const std::vector<double> earlier = laws.channels[pivot].loadings;
    for (std::size_t at = 0; at < scores.size(); ++at) {
      std::vector<double>& loadings = laws.channels[at].loadings;
      const double explained =
          std::inner_product(earlier.begin(), earlier.end(), loadings.begin(), 0.0);
      const double whole = at == pivot ? 1 : correlation(scores[at], scores[pivot]);
      // Correlations from different rows may contradict each other, so no loading passes what is
      // left.
      const double room = std::sqrt(left[at]);
      loadings.push_back(std::clamp((whole - explained) / root, -room, room));
      left[at] = std::max(left[at] - loadings.back() * loadings.back(), 0.0);
    }
  }
}

/// From each channel's errors, and its number of `readings` in training.
inline ErrorLaws fit_error_laws(const std::vector<std::vector<SeenError>>& seen,
                                const Vector<Index>& readings) {
  ErrorLaws laws;
  std::vector<RowScores> scores;
  for (Index channel = 0; channel < readings.size(); ++channel) {
    const std::vector<SeenError>& own = seen[static_cast<std::size_t>(channel)];
    laws.channels.push_back({fit_error_table(own, static_cast<double>(readings[channel]))});
    if (readings.size() > 1) scores.push_back(row_scores(own));
  }
  fit_loadings(laws, scores);
  return laws;
}

}  // namespace sigrep::detail
