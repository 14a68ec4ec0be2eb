#pragma once

#include <algorithm>
#include <array>
#include <sigrep/kernel/pair_job.hpp>
#include <sigrep/kernel/sweep.hpp>
#include <tuple>
#include <vector>

// Chooses how the two batches of a job become tracks.

namespace sigrep::detail {

/// The path that gets furthest from its start, and how far.
template <Real T>
std::pair<Index, double> furthest(const Paths<T>& paths, const TrackRecipe<T>& recipe) {
  Index which = 0;
  double square = 0;
  for (Index path = 0; path < paths.size(); ++path) {
    const auto [data, count] = paths[path];
    for (Index point = 1; point < count; ++point) {
      const double here = recipe.scaled_gap(data + point * paths.dim(), data).squaredNorm();
      if (here > square) std::tie(which, square) = std::pair(path, here);
    }
  }
  return {which, std::sqrt(square)};
}

/// An origin near most paths, so that their points keep their digits in float.
template <Real T>
Vector<T> median_start(const Paths<T>& paths) {
  Vector<T> median = Vector<T>::Zero(paths.dim());
  std::vector<T> starts;
  starts.reserve(static_cast<std::size_t>(paths.size()));
  for (int channel = 0; channel < paths.dim(); ++channel, starts.clear()) {
    for (Index path = 0; path < paths.size(); ++path) {
      if (paths[path].count > 0) starts.push_back(paths[path].data[channel]);
    }
    const auto middle = starts.begin() + std::ssize(starts) / 2;
    std::nth_element(starts.begin(), middle, starts.end());
    if (!starts.empty()) median[channel] = *middle;
  }
  return median;
}

/// The recipes of x and y. With the linear kernel, a step is cut until its product with the other
/// side's reach is small, since a power series in a large negative r cancels.
template <Real T>
std::array<TrackRecipe<T>, 2> track_recipes(const PairJob<T>& job, const SweepMethod<T>& method,
                                            const KernelScale& scale) {
  using Entries = typename TableKernel<T>::Entries;
  const int dim = job.x.paths.dim();
  TrackRecipe<T> recipe{method.kernel.entries == Entries::steps, scale.factors(dim),
                        Vector<T>::Zero(dim)};
  if (method.kernel.entries == Entries::centred_points) recipe.origin = median_start(job.y.paths);
  recipe.has_all_levels = !method.scheme;
  std::array recipes{recipe, recipe};
  if (!recipe.of_steps || method.scheme) return recipes;

  // The terms of a cell then stay below 500 times its result in double, and 25 times in float.
  constexpr double largest_product = std::same_as<T, float> ? 6 : 16;
  const std::array sides{&job.x.paths, &job.y.paths};
  const std::array reaches{furthest(job.x.paths, recipe), furthest(job.y.paths, recipe)};
  if (2 * reaches[0].second * reaches[1].second <= largest_product) return recipes;
  for (const std::size_t side : {0U, 1U}) {
    const auto [other, reach] = reaches[1 - side];
    if (!is_finite(reach)) job.fail_too_large(reaches[0].first, reaches[1].first);
    recipes[side].cut_length = largest_product / reach;
    for (Index path = 0; path < sides[side]->size(); ++path) {
      // Past this, two lines overflow a double, and rough paths would take hours to do so.
      const Points<T> points = (*sides[side])[path];
      if (recipes[side].entries(points) <= 8 * points.count + 8192) continue;
      side == 0 ? job.fail_too_large(path, other) : job.fail_too_large(other, path);
    }
  }
  return recipes;
}

}  // namespace sigrep::detail
