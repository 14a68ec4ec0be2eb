#pragma once

#include <memory>
#include <sigrep/kernel/job_side.hpp>
#include <sigrep/kernel/pair_solver.hpp>
#include <sigrep/kernel/recipes.hpp>
#include <sigrep/kernel/subnormals.hpp>
#include <sigrep/kernel/tiles.hpp>

// Runs a job's pairs through sweeps, on threads.

namespace sigrep::detail {

template <Real T>
struct TileShares {
  typename JobSide<T>::Share x, y;
};

template <Real T>
void sweep_tile(const PairJob<T>& job, const JobSide<T>& x, const JobSide<T>& y, const Tile& tile,
                PairSolver<T>& solver, TileShares<T>& shares) {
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
    const auto fail_at = [&](std::size_t lane) {
      job.fail_too_large(x.path(ranks[lane].first), y.path(ranks[lane].second));
    };
    try {
      solver.solve({group.data(), count}, solutions.data(), job.gradients);
    } catch (const PairOutOfRange& out) {
      fail_at(static_cast<std::size_t>(out.pair));
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (solutions[lane].fall > job.greatest_fall ||
          !solver.is_reliable(solutions[lane], group[lane]))
        fail_at(lane);
    }
    const auto is_spoilt = [&](Track<T> track, const T* gradient) {
      return job.gradients && !all_finite(gradient, track.count * job.x.paths.dim());
    };
    for (std::size_t lane = 0; lane < count; ++lane) {
      // Lanes share paths, but only the pair that overflowed spoils both of its gradients.
      const TrackPair<T>& pair = group[lane];
      if (is_spoilt(pair.x, pair.x_gradient) && is_spoilt(pair.y, pair.y_gradient)) fail_at(lane);
      const auto [i, j] = ranks[lane];
      const T value = solutions[lane].value;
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
  const Index wave = !job.weight ? count : workers == 1 ? 1 : std::min(count, 16 * workers);
  std::vector<std::unique_ptr<PairSolver<T>>> solvers(static_cast<std::size_t>(workers));
  std::vector<TileShares<T>> shares(static_cast<std::size_t>(job.weight ? wave : 1));
  for (Index first = 0; first < count; first += wave) {
    const Index size = std::min(wave, count - first);
    parallel_for(size, options.threads, [&](Index task, int worker) {
      [[maybe_unused]] const WithoutSubnormals fast;
      auto& solver = solvers.data()[worker];
      if (!solver) solver = std::make_unique<PairSolver<T>>(method, job.x.paths.dim());
      sweep_tile(job, x, y, tiles.data()[first + task], *solver,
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
  if (!all_finite(sums.x_gradient.data(), sums.x_gradient.size()) ||
      !all_finite(sums.y_gradient.data(), sums.y_gradient.size())) {
    fail<Divergence>("the kernel's gradient overflows: shrink the cotangents, or the option scale");
  }
  return sums;
}

}  // namespace sigrep::detail
