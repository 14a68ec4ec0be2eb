#pragma once

#include <memory>
#include <sigrep/kernel/sweep.hpp>
#include <sigrep/kernel/tiles.hpp>

// Runs a job's pairs through sweeps, on threads.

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

/// The recipes of x and y. With the linear kernel, a step is cut until its product with the other
/// side's reach is small, since a power series in a large negative r cancels.
template <Real T>
std::array<TrackRecipe<T>, 2> track_recipes(const PairJob<T>& job, const SweepMethod<T>& method,
                                            const KernelScale& scale) {
  using Entries = typename TableKernel<T>::Entries;
  const int dim = job.x.paths.dim();
  TrackRecipe<T> recipe{method.kernel.entries == Entries::steps, scale.factors(dim),
                        Vector<T>::Zero(dim)};
  if (method.kernel.entries == Entries::centred_points && job.y.paths[0].count > 0) {
    recipe.origin = Eigen::Map<const Vector<T>>(job.y.paths[0].data, dim);
  }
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

/// One batch of a job, and the sums that its paths have gathered.
template <Real T>
class JobSide {
 public:
  /// What a tile gathers for its run of paths. Tiles are added in order, whichever thread ran them.
  struct Share {
    Index first = 0;
    Vector<Index> starts{};
    Vector<double> sums{};
    Vector<T> gradients{};
  };

  JobSide(const PairJob<T>& job, const Paths<T>& paths, TrackRecipe<T> recipe,
          std::vector<Index> order)
      : tracks_(paths, std::move(recipe)), order_(std::move(order)) {
    if (job.weight) sums_.setZero(paths.size());
    if (job.gradients) gradients_.setZero(tracks_.size());
  }

  const std::vector<Index>& order() const { return order_; }
  Index path(Index rank) const { return order_.data()[rank]; }
  Track<T> track(Index rank) const { return tracks_[path(rank)]; }

  void clear(Share& share, Index first, Index end) const {
    share.first = first;
    share.sums.setZero(end - first);
    share.starts.setZero(end - first + 1);
    for (Index i = 0; gradients_.size() > 0 && i < end - first; ++i) {
      share.starts[i + 1] = share.starts[i] + tracks_.size(path(first + i));
    }
    share.gradients.setZero(share.starts[end - first]);
  }

  T* gradient(Share& share, Index rank) const {
    return share.gradients.data() + share.starts[rank - share.first] + tracks_.padding();
  }

  void add(const Share& share) {
    for (Index i = 0; i < share.sums.size(); ++i) {
      const Index index = path(share.first + i), size = share.starts[i + 1] - share.starts[i];
      sums_[index] += share.sums[i];
      if (size == 0) continue;
      gradients_.segment(tracks_.start(index), size) +=
          share.gradients.segment(share.starts[i], size);
    }
  }

  void finish(Vector<double>& sums, RowMatrix<T>& gradients) {
    sums = std::move(sums_);
    if (gradients_.size() > 0) gradients = tracks_.point_gradients(gradients_.data());
  }

 private:
  Tracks<T> tracks_;
  std::vector<Index> order_;
  Vector<double> sums_;
  Vector<T> gradients_;
};

template <Real T>
struct TileShares {
  typename JobSide<T>::Share x, y;
};

/// Whether a solution is in range, and kept its digits. Rounding may miss a tight tolerance, but it
/// may not take half of the digits as well.
template <Real T>
bool is_reliable(const Solution<T>& solution, const TrackPair<T>& pair, Sweep<T>& sweep) {
  const double allowed =
      std::max<double>(sweep.tolerance(), std::sqrt(std::numeric_limits<T>::epsilon()));
  const auto is_within = [&](const Solution<T>& one, double size) {
    return one.in_range && one.doubt * (one.size / size) <= allowed;
  };
  if (is_within(solution, solution.size)) return true;
  const std::array<TrackPair<T>, 2> with_themselves{{{pair.x, pair.x}, {pair.y, pair.y}}};
  std::array<Solution<T>, 2> squares;
  if (solution.in_range) sweep.solve(with_themselves, squares.data(), false);
  return is_within(squares[0], squares[0].size) && is_within(squares[1], squares[1].size) &&
         is_within(solution, std::sqrt(squares[0].size) * std::sqrt(squares[1].size));
}

template <Real T>
void sweep_tile(const PairJob<T>& job, const JobSide<T>& x, const JobSide<T>& y, const Tile& tile,
                Sweep<T>& sweep, TileShares<T>& shares) {
  if (job.weight) {
    x.clear(shares.x, tile.x_first, tile.x_end);
    y.clear(shares.y, tile.y_first, tile.y_end);
  }
  PerLane<T, TrackPair<T>> group;
  PerLane<T, std::pair<Index, Index>> ranks;
  PerLane<T, double> weights{};
  std::size_t count = 0;
  const auto solve_group = [&] {
    PerLane<T, Solution<T>> solutions;
    sweep.solve({group.data(), count}, solutions.data(), job.gradients);
    for (std::size_t lane = 0; lane < count; ++lane) {
      const auto [i, j] = ranks[lane];
      const auto has_finite = [&](Track<T> track, const T* gradient) {
        return !job.gradients || all_finite(gradient, track.count * job.x.paths.dim());
      };
      const T value = solutions[lane].value;
      if (!is_reliable(solutions[lane], group[lane], sweep) ||
          !has_finite(group[lane].x, group[lane].x_gradient) ||
          !has_finite(group[lane].y, group[lane].y_gradient)) {
        job.fail_too_large(x.path(i), y.path(j));
      }
      if (job.store) job.store(x.path(i), y.path(j), value);
      if (!job.weight) continue;
      shares.x.sums[i - tile.x_first] += weights[lane] * value;
      shares.y.sums[j - tile.y_first] += weights[lane] * value;
    }
    count = 0;
  };
  for (Index j = tile.y_first; j < tile.y_end; ++j) {
    for (Index i = tile.x_first; i < tile.x_end; ++i) {
      if (!is_paired(job.pairing, i, j)) continue;
      ranks[count] = {i, j};
      if (job.weight) weights[count] = job.weight(x.path(i), y.path(j));
      group[count] = {x.track(i), y.track(j), static_cast<T>(weights[count]),
                      job.gradients ? x.gradient(shares.x, i) : nullptr,
                      job.gradients ? y.gradient(shares.y, j) : nullptr};
      if (++count == group.size()) solve_group();
    }
  }
  solve_group();
}

template <Real T>
PairSums<T> sweep_pairs(const PairJob<T>& job, const SweepMethod<T>& method,
                        const KernelOptions& options) {
  auto [x_recipe, y_recipe] = track_recipes(job, method, options.scale);
  JobSide<T> x(job, job.x.paths, std::move(x_recipe), by_length(job.x.paths));
  JobSide<T> y(job, job.y.paths, std::move(y_recipe),
               job.pairing == Pairing::all ? by_length(job.y.paths) : x.order());
  const std::vector<Tile> tiles = cut_into_tiles(job, x.order(), y.order());

  // Tiles run in waves, so that few of their shares wait to be added.
  const Index count = std::ssize(tiles), workers = worker_count(count, options.threads);
  const Index wave = job.weight ? std::min(count, 16 * workers) : count;
  std::vector<std::unique_ptr<Sweep<T>>> sweeps(static_cast<std::size_t>(workers));
  std::vector<TileShares<T>> shares(static_cast<std::size_t>(job.weight ? wave : 1));
  for (Index first = 0; first < count; first += wave) {
    const Index size = std::min(wave, count - first);
    parallel_for(size, options.threads, [&](Index task, int worker) {
      auto& sweep = sweeps.data()[worker];
      if (!sweep) sweep = std::make_unique<Sweep<T>>(method, job.x.paths.dim());
      sweep_tile(job, x, y, tiles.data()[first + task], *sweep,
                 shares.data()[job.weight ? task : 0]);
    });
    for (Index task = 0; job.weight && task < size; ++task) {
      x.add(shares.data()[task].x);
      y.add(shares.data()[task].y);
    }
  }
  PairSums<T> sums;
  x.finish(sums.x, sums.x_gradient);
  y.finish(sums.y, sums.y_gradient);
  return sums;
}

}  // namespace sigrep::detail
