#pragma once

#include <sigrep/baseline/filter.hpp>
#include <sigrep/learn/product.hpp>
#include <vector>

namespace sigrep::detail {

/// The revisions of all channels, summed over spans of time, a row for each; and each channel's
/// memory.
struct JointRevisions {
  RowMatrix<float> sums;
  Vector<double> memories;
};

/// With V(s) the variance s steps after a reading, V(2s) - V(s) is memory^2s times V(s) - V(0).
inline double measure_memory(Bank bank, double step, std::span<const double> inputs) {
  constexpr double steps = 4;
  const double first = bank.forecast(bank.time(), inputs).deviation;
  const auto variance = [&](double lead) {
    return std::pow(bank.forecast(bank.time() + lead * step, inputs).deviation / first, 2);
  };
  const double early = variance(steps) - 1;
  return early > 0
             ? std::pow(std::clamp((variance(2 * steps) - 1) / early - 1, 0.0, 1.0), 0.5 / steps)
             : 0;
}

inline JointRevisions joint_revisions(SeriesSpan data, const Baseline& baseline, double span) {
  constexpr Index most_spans = 4000;  // they measure a correlation to 0.02
  const Index channels = baseline.channels();
  BaselineFilter filter(baseline);
  const KnownInputs usual(baseline.choices());
  std::vector<float> sums;
  Vector<double> memories = Vector<double>::Zero(channels);
  Vector<double> counts = memories;
  for (const Series& series : data) {
    if (std::ssize(sums) >= most_spans * channels) break;
    filter.reset();
    std::vector<float> open(static_cast<std::size_t>(channels));
    const Index first = std::max<Index>(series.size() - 3 * most_spans, 0);
    for (Index row = first, start = first; row < series.size(); ++row) {
      filter.observe(series.time(row), series.readings(row));
      for (const Reading& reading : series.readings(row)) {
        if (baseline.choices(reading.channel).filtered())
          open[static_cast<std::size_t>(reading.channel)] +=
              float(filter.revision(reading.channel));
      }
      if (series.time(row) - series.time(start) < span) continue;
      sums.insert(sums.end(), open.begin(), open.end());
      std::fill(open.begin(), open.end(), 0.0F);
      start = row;
    }
    constexpr double enough = 50;  // series
    for (Index channel = 0; channel < channels; ++channel) {
      if (filter.bank(channel).readings() < 2 || counts[channel] == enough) continue;
      memories[channel] += measure_memory(
          filter.bank(channel), baseline.choices(channel).clock.duration(), usual.values());
      ++counts[channel];
    }
  }
  return {RowMatrix<float>::Map(sums.data(), std::ssize(sums) / channels, channels),
          memories.cwiseQuotient(counts.cwiseMax(1))};
}

/// The same for a group of channels at a time, whose banks then stay in the cache from row to row.
inline JointRevisions grouped_revisions(SeriesSpan data, const std::vector<ChannelChoices>& all,
                                        const BaselineRules& rules, double span) {
  constexpr Index per_group = 128;
  const auto of_group = [&](Index group) {
    std::vector<ChannelChoices> own;
    for (Index channel = 0; const ChannelChoices& one : all) {
      const bool needed = channel++ / per_group == group || !one.filtered();
      own.push_back(needed ? one : ChannelChoices{.role = Role::attribute});
    }
    return joint_revisions(data, Baseline(std::move(own), rules), span);
  };
  JointRevisions result = of_group(0);
  for (Index group = 1; group < ceil_div(std::ssize(all), per_group); ++group) {
    const JointRevisions part = of_group(group);  // it is 0 outside the group
    result.sums += part.sums;
    result.memories += part.memories;
  }
  return result;
}

/// Chooses one channel's companions one by one, each by its partial correlation given the earlier.
/// `products` holds the sums of products of `count` revisions.
inline Companions choose_companions(const RowMatrix<float>& products, Index channel, double count) {
  constexpr Index most = 4;
  constexpr double least_share = 0.03;  // of the variance left, that a companion must explain
  const double needed =
      std::max(least_share, 4 * std::log(2.0 * static_cast<double>(products.rows())) / count);
  // A Cholesky factorisation: each column is a companion's part that the earlier ones lack.
  Eigen::MatrixXd parts = Eigen::MatrixXd::Zero(products.rows(), most);
  Vector<double> variances = products.diagonal().cast<double>();
  Vector<double> shared = products.row(channel).transpose().cast<double>();
  Companions result;
  for (Index taken = 0; taken < most; ++taken) {
    Index best = -1;
    double best_gain =
        needed * std::max(variances[channel], least_share * products(channel, channel));
    for (Index other = 0; other < products.rows(); ++other) {
      if (other == channel || variances[other] <= least_share * products(other, other)) continue;
      const double gain = shared[other] * shared[other] / variances[other];
      if (gain > best_gain) std::tie(best, best_gain) = std::pair(other, gain);
    }
    if (best < 0) break;
    auto part = parts.col(taken);
    part = products.row(best).transpose().cast<double>();
    for (Index earlier = 0; earlier < taken; ++earlier)
      part -= parts(best, earlier) * parts.col(earlier);
    part /= std::sqrt(variances[best]);
    variances -= part.cwiseAbs2();
    shared -= part[channel] * part;
    result.channels.push_back(best);
  }
  if (!result.channels.empty())
    result.explained = 1 - variances[channel] / products(channel, channel);
  result.factors.resize(result.channels.size());
  for (std::size_t at = result.channels.size(); at-- > 0;) {
    const auto column = parts.col(static_cast<Index>(at));
    double rest = column[channel];
    for (std::size_t later = at + 1; later < result.channels.size(); ++later)
      rest -= column[result.channels[later]] * result.factors[later];
    result.factors[at] = rest / column[result.channels[at]];
  }
  return result;
}

/// Sets each channel's companions, from revisions over a few usual gaps, in which noise counts
/// less.
inline void fit_companions(SeriesSpan data, std::vector<ChannelChoices>& all,
                           const BaselineRules& rules, double usual_gap, int threads) {
  if (std::ranges::count_if(all, [](const auto& one) { return one.filtered() && one.count > 0; }) <
      2)
    return;
  constexpr double gaps_per_span = 2.5;
  const auto [sums, memories] = grouped_revisions(data, all, rules, gaps_per_span * usual_gap);
  if (sums.rows() == 0) return;
  const RowMatrix<float> products = product<float>(sums.transpose(), sums, threads);
  for (Index channel = 0; ChannelChoices & own : all) {
    own.companions = choose_companions(products, channel, static_cast<double>(sums.rows()));
    own.companions.memory = memories[channel++];
  }
}

}  // namespace sigrep::detail
