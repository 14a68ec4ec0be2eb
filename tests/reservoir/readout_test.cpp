#include <cmath>
#include <limits>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/readout.hpp>

#include "reservoir/paths.hpp"
#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

using Scales = Point<double, 3>;

/// Paths (t, W, constant) of 11 points in the given units, and the integral of W dt at each point.
std::pair<RaggedBatch<double, 3>, RowMatrix<double>> integrals(Index count, std::uint64_t seed,
                                                               const Scales& units) {
  RaggedBatch<double, 3> paths;
  RowMatrix<double> targets = RowMatrix<double>::Zero(11 * count, 1);
  for (Index index = 0; index < count; ++index) {
    Path<double, 3> path = walk<3>(11, 0.3, seed++);
    path.col(0).setLinSpaced(0, 1);
    path.col(2).setOnes();
    for (Index point = 1, row = 11 * index + 1; point < 11; ++point, ++row) {
      targets(row) = targets(row - 1) + (path(point - 1, 1) + path(point, 1)) / 20;
    }
    paths.push_back((path.array() + 1000).matrix() * units.asDiagonal());
  }
  return {paths, targets};
}

}  // namespace

TEST_CASE("scales come from the range or the quadratic variation, whichever is larger") {
  RaggedBatch<double, 3> batch;
  batch.push_back(Path<double, 3>{{0, 0, 7}, {1, 3, 7}, {2, 0, 7}, {3, 3, 7}, {4, 0, 7}});
  CHECK(relative_error(fit_scales(batch), Scales(1.0 / 4, 1.0 / 6, 0)) < 1e-15);
}

TEST_CASE("the search finds each channel's scale, also from a start that diverges") {
  const Scales truth(0.125, std::sqrt(2.0), 0.125);
  const auto error = [&](const Scales& scales) {
    if (scales.maxCoeff() > 4) fail<Divergence>("too large");
    return 1 + (scales.array() / truth.array()).log().square().sum();
  };
  CHECK(relative_error(search_scales(Scales(32, 32, 32), error), truth) < 1e-14);
  const Scales tied = search_scales(Scales(1, 1, 1), error, {.groups = {5, 5, 1}});
  CHECK(tied[0] == tied[1]);
  CHECK(tied[2] == 0.125);
}

TEST_CASE("a first try works in any units") {
  const Scales units(8.64e7, 1e-6, 40'000);
  const auto [paths, targets] = integrals(30, 0, units);
  const auto [fresh, truth] = integrals(20, 100, units);
  const ShiftReservoir<double, 3, 32> reservoir;
  const auto model = fit_readout(reservoir, paths, targets, {.threads = 1});
  CHECK(relative_error(model.predict(fresh), truth) < 1e-2);
  const ReadoutOptions threaded{.scales = model.scales, .search = {.rounds = 0}, .threads = 3};
  CHECK(fit_readout(reservoir, paths, targets, threaded).ridge.weights == model.ridge.weights);
  auto scaled = reservoir;
  scaled.set_scales(model.scales);
  CHECK(fit_readout(scaled, paths, targets, threaded).ridge.weights == model.ridge.weights);

  // Final values alone are fewer than the features, whether given by path or through a mask.
  const auto ends = Eigen::seq(10, Eigen::indexing::last, 11);
  const auto by_path = fit_readout(reservoir, paths, RowMatrix<double>(targets(ends, 0)));
  CHECK(relative_error(by_path.predict(fresh), truth(ends, 0)) < 5e-2);
  TargetMask observed = TargetMask::Constant(targets.rows(), 1, false);
  observed(ends, 0) = true;
  const RowMatrix<double> holed =
      observed.select(targets, std::numeric_limits<double>::quiet_NaN());
  const RowMatrix<double> masked =
      fit_readout(reservoir, paths, holed, {.observed = observed}).predict(fresh);
  CHECK(relative_error(RowMatrix<double>(masked(ends, 0)), by_path.predict(fresh)) < 1e-9);
}

TEST_CASE("a readout names the caller's path and the bad argument") {
  auto [paths, targets] = integrals(20, 0, Scales::Ones());
  const ShiftReservoir<double, 3, 32> reservoir({.limit = 100});
  check_error([&, &batch = paths] { fit_readout(reservoir, batch, RowMatrix<double>(7, 1)); },
              "each of the 20 paths or each of the 220 points, got 7");
  paths.push_back(Path<double, 3>{{0, 0, 0}, {0, 0, 0}, {0, 1e6, 0}});
  check_error(
      [&, &batch = paths] {
        fit_readout(reservoir, batch, RowMatrix<double>::Ones(21, 1).eval(),
                    {.scales = Scales::Ones(), .search = {.rounds = 0}});
      },
      "path 20, step 2");
}
