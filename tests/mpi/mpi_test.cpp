#include <sigrep/mpi.hpp>
#include <sigrep/process.hpp>

#include "support/test.hpp"

// Every process runs every case.

namespace sigrep::test {
namespace {

const struct Environment {
  Environment() noexcept {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  ~Environment() { MPI_Finalize(); }
} environment;

using Model = PdNjOde<double, NjodeShape{.dim = 1, .latent = 8, .hidden = 16}>;

std::vector<Series> observations(std::uint64_t seed = 1) {
  return simulate(fractional_brownian_motion(0.1), {.paths = 301, .seed = seed}).series;
}

}  // namespace

TEST_CASE("training on uneven shards matches one process") {
  const double second_weight = GENERATE(2.5, 1e-6);  // the latter leaves its shards empty
  mpi::World world(MPI_COMM_WORLD, mpi::World().rank() == 1 ? second_weight : 1);
  REQUIRE(world.size() > 1);
  CHECK(world.shard(70).second - world.shard(70).first != 70 / world.size());

  const FitOptions options{.epochs = 3, .batch = 37, .threads = 1};
  Model alone({.seed = 1});
  Model shared = alone;
  const FitReport expected = fit(alone, observations(), options);
  const FitReport report = mpi::fit(world, shared, observations(), options);
  CHECK(expected.best_epoch > 0);
  CHECK(report.best_epoch == expected.best_epoch);
  CHECK(relative_error(shared.parameters(), alone.parameters()) < 1e-9);
}

TEST_CASE("a ridge fit on uneven shards matches one process") {
  mpi::World world;
  RowMatrix<double> features(200, 9);
  RowMatrix<double> targets(200, 2);
  Random(1).fill_normal(features);
  Random(2).fill_normal(targets);
  TargetMask observed = TargetMask::Constant(200, 2, true);
  observed.col(1).tail(30) = false;  // only the last process has masked rows

  const Index first_rows = GENERATE(Index{0}, Index{43});
  const auto start = [&](Index rank) {
    return rank == 0 ? 0 : first_rows + (200 - first_rows) * (rank - 1) / (world.size() - 1);
  };
  const Index first = start(world.rank());
  const Index rows = start(world.rank() + 1) - first;
  RidgeAccumulator<double> shard(9, 2);
  shard.add(features.middleRows(first, rows), targets.middleRows(first, rows),
            observed.middleRows(first, rows));

  const auto expected = fit_ridge(features, targets, {.penalty = 0.01, .observed = observed});
  const auto found = fit_ridge(mpi::pooled(world, shard), 0.01);
  CHECK(relative_error(found.weights, expected.weights) < 1e-12);
  CHECK(relative_error(found.intercept, expected.intercept) < 1e-12);
}

TEST_CASE("pooling leaves the caller's own messages alone") {
  mpi::World world;
  double message = world.rank() == 1 ? 42 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (world.rank() == 1) MPI_Isend(&message, 1, MPI_DOUBLE, 0, 0, world.comm(), &request);
  CHECK_NOTHROW(mpi::pooled(world, RidgeAccumulator<double>(3, 1)));
  if (world.rank() == 0) MPI_Irecv(&message, 1, MPI_DOUBLE, 1, 0, world.comm(), &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(message == (world.rank() <= 1 ? 42 : 0));
}

TEST_CASE("an error in one process ends all with its message") {
  mpi::World world;
  const bool second = world.rank() == 1;
  Model model({.seed = 1});
  const auto fail_late = [&](const FitStatus& status) {
    require(!second || status.epoch < 2, "disk full");
  };
  CHECK(error_of([&] { mpi::fit(world, model, observations(), {}, fail_late); }) ==
        "rank 1: disk full");
  check_error([&] { mpi::fit(world, model, observations(), {.epochs = second ? -1 : 1}); },
              "rank 1: epochs");
  check_error([&] { mpi::fit(world, model, observations(second ? 2 : 1)); },
              "rank 1: the model, the data or the options differ");
  check_error([&] { mpi::pooled(world, RidgeAccumulator<double>(second ? 2 : 3, 1)); },
              "rank 1: the numbers of features");
  CHECK_THROWS_AS(world.together([&] {
    if (second) fail<Divergence>("too large");
  }),
                  Divergence);
}

}  // namespace sigrep::test
