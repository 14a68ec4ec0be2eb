#pragma once

#include <algorithm>
#include <memory>
#include <sigrep/core/field_lists.hpp>
#include <sigrep/learn/ridge.hpp>
#include <sigrep/mpi/world.hpp>
#include <sigrep/njode.hpp>

namespace sigrep::mpi {

/// `sigrep::fit` over several processes, through the same training loop. Each passes the same
/// model, data and options, differentiates its shard of every batch, and ends with the same model.
template <Trainable Model, std::invocable<const FitStatus&> Callback = void(*)(const FitStatus&)>
FitReport fit(
    World& world, Model& model, SeriesSpan data, const FitOptions& options = {},
    Callback&& callback = [](const FitStatus&) {}) {
  using T = typename Model::Scalar;
  std::unique_ptr<Trainer<T>> trainer;
  world.together([&] { trainer = std::make_unique<Trainer<T>>(model, data, options); });
  world.require_same(sigrep::detail::fingerprint(*trainer), "the model, the data or the options");
  return trainer->run(callback, world);
}

/// The samples of all processes' accumulators, in every process; pass it to `fit_ridge`.
/// Each process adds its own shard, which may be empty. They merge along a binary tree.
template <Real T>
RidgeAccumulator<T> pooled(World& world, RidgeAccumulator<T> samples) {
  world.require_same(static_cast<std::uint64_t>(samples.features() << 32 | samples.outputs()),
                     "the numbers of features and outputs");
  const auto type = std::same_as<T, float> ? MPI_FLOAT : MPI_DOUBLE;
  std::vector<T> packed;
  for (int gap = 1; gap < world.size(); gap *= 2) {
    const int place = world.rank() % (2 * gap);
    const bool receives = place == 0 && world.rank() + gap < world.size();
    world.together([&] {
      if (place == gap) World::checked_count((packed = samples.packed()).size());
    });
    if (place == gap) world.send(packed, type, world.rank() - gap);
    if (receives) world.receive(packed, type, world.rank() + gap);
    world.together([&] {
      if (receives) samples.merge_packed(packed);
    });
  }
  if (world.rank() == 0) packed = samples.packed();
  world.broadcast(packed, type, 0);
  RidgeAccumulator<T> all(samples.features(), samples.outputs());
  all.merge_packed(packed);
  return all;
}

}  // namespace sigrep::mpi
