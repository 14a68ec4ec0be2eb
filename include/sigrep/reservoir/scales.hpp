#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <map>
#include <sigrep/reservoir/states.hpp>
#include <vector>

namespace sigrep {

/// A factor for each channel that brings paths in any units to the size that reservoirs work at.
/// A channel's size is its range or, if larger, its root quadratic variation: the latter alone
/// would blow up a smooth channel such as time. A channel that never moves gets the factor 0.
template <PathBatch Batch>
Point<double, batch_dim<Batch>> fit_scales(const Batch& paths) {
  constexpr int dim = batch_dim<Batch>;
  const auto& batch = detail::viewed(paths);
  require(batch.size() > 0, "paths: expected at least one to fit scales to");
  detail::paths_of(batch).require_finite_and_not_empty();
  RowMatrix<double> sizes(batch.size(), detail::channels_of(batch));
  for (Index index = 0; index < batch.size(); ++index) {
    const Path<double, dim> path = batch[index].template cast<double>();
    const Index steps = path.rows() - 1;
    sizes.row(index) =
        (path.colwise().maxCoeff() - path.colwise().minCoeff())
            .cwiseMax((path.bottomRows(steps) - path.topRows(steps)).colwise().norm());
  }
  const Point<double, dim> typical =
      sizes.colwise().norm() / std::sqrt(static_cast<double>(batch.size()));
  require(all_finite(typical.data(), typical.size()),
          "paths: their squares overflow; scale them down");
  const double share =
      std::sqrt(2 / std::max(2.0, static_cast<double>((typical.array() > 0).count())));
  return typical.unaryExpr([&](double size) { return size > 0 ? share / size : 0; });
}

/// How far `search_scales` looks.
struct ScaleSearch {
  /// Sweeps over the channels: by factors of 2, then of sqrt(2), and so on; 0 tries nothing.
  int rounds = 2;
  /// A label for each channel; those with one label move together. If empty, each moves alone.
  std::vector<int> groups{};
};

/// Lowers `error(scales)`, a validation error, from `start`. Each round moves all channels together
/// and then each group, for as long as that gains a percent. Scales at which it throws Divergence
/// lose.
template <int Dim, std::invocable<const Point<double, Dim>&> ValidationError>
Point<double, Dim> search_scales(const Point<double, Dim>& start, ValidationError&& error,
                                 const ScaleSearch& search = {}) {
  using Scales = Point<double, Dim>;
  require(search.groups.empty() || std::ssize(search.groups) == start.size(),
          "groups: expected a label for each of the ", start.size(), " channels, got ",
          search.groups.size());
  require(search.rounds >= 0, "rounds: expected 0 or more, got ", search.rounds);
  if (search.rounds == 0) return start;
  std::map<int, std::vector<Index>> groups;
  for (int channel = 0; channel < start.size(); ++channel) {
    if (start[channel] == 0) continue;
    groups[search.groups.empty() ? channel : search.groups[static_cast<std::size_t>(channel)]]
        .push_back(channel);
  }
  std::vector<Scales> directions{Scales::Ones(start.size())};
  for (const auto& group : groups) {
    if (groups.size() > 1)
      directions.emplace_back(Scales::Zero(start.size()))(group.second).setOnes();
  }

  constexpr double diverged = std::numeric_limits<double>::max();
  constexpr int longest_walk = 12;
  const auto scales_at = [&](const Scales& powers) -> Scales {
    return start.cwiseProduct(powers.unaryExpr([](double power) { return std::exp2(power); }));
  };
  const auto error_at = [&](const Scales& powers) {
    try {
      const double value = error(scales_at(powers));
      return is_finite(value) ? value : diverged;
    } catch (const Divergence&) {
      return diverged;
    }
  };
  Scales best = Scales::Zero(start.size());
  double least = error_at(best);
  for (int shrunk = 0; least == diverged && shrunk < longest_walk; ++shrunk)
    least = error_at(best -= Scales::Ones(start.size()));
  const auto walk = [&](const Scales& step) {
    int taken = 0;
    for (; taken < longest_walk; ++taken) {
      const double value = error_at(best + step);
      if (value >= 0.99 * least) break;
      least = value;
      best += step;
    }
    return taken > 0;
  };
  for (int round = 0; round < search.rounds; ++round) {
    for (const Scales& direction : directions) {
      if (!walk(-std::exp2(-round) * direction)) walk(std::exp2(-round) * direction);
    }
  }
  return scales_at(best);
}

}  // namespace sigrep
