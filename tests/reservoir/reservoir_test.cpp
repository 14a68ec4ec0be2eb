#include <cmath>
#include <limits>
#include <sigrep/reservoir/fields.hpp>
#include <sigrep/reservoir/states.hpp>

#include "reservoir/paths.hpp"
#include "support/fields.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

struct Softsign {
  double operator()(double z) const { return z / (1 + std::abs(z)); }
};

using Dense = RandomizedSignature<double, 3, 21>;
using Shift = ShiftReservoir<double, 3, 13>;
static_assert(PathEncoder<Dense> && PathEncoder<Shift>);

}  // namespace

TEMPLATE_TEST_CASE("batches, prefixes and streams solve the reservoir's equation", "", Dense, Shift,
                   (LinearReservoir<double, 3, 1>), (RandomizedSignature<float, 3, 37, Sigmoid>),
                   (ShiftReservoir<float, 3, 16>), (ShiftReservoir<double, 3, 6, RandomAnalytic>),
                   (ShiftReservoir<double, 3, 5, Softsign>)) {
  const CdeSolver solver =
      GENERATE(CdeSolver{CdeMethod::euler}, CdeSolver{}, CdeSolver{CdeMethod::rk4, 2});
  const double tolerance = sizeof(typename TestType::Scalar) == 4 ? 2e-6 : 1e-14;
  TestType reservoir({.seed = 3, .weight_scale = 1.5, .solver = solver});
  reservoir.set_scales({1, 0.5, 2});
  const auto batch = walks<3>(53, 9, 0.1);
  const auto offsets = point_offsets(batch);
  const auto prefixes = prefix_states(reservoir, batch, {.threads = 1});
  const auto finals = final_states(reservoir, batch, {.threads = 3});
  const auto fields = fields_of(reservoir);
  const Vector<double> start = reservoir.weights().start.template cast<double>();

  for (Index index = 0; index < batch.size(); index += 4) {
    const Path<double, 3> scaled = batch[index] * reservoir.scales().asDiagonal();
    const RowMatrix<double> truth = solve_cde(fields, start, scaled, solver);
    CHECK(relative_error(prefixes.middleRows(offsets[index], truth.rows()), truth) < tolerance);
    CHECK(finals.row(index) == prefixes.row(offsets[index + 1] - 1));
    reservoir.reset();
    for (Index point = 0; point < truth.rows(); ++point) reservoir.push(batch[index].row(point));
    CHECK(relative_error(reservoir.features().transpose(), truth.bottomRows(1)) < tolerance);
  }
}

TEST_CASE("supplied matrices give the closed form") {
  // dX = J X du turns X by the angle u, and a shift reservoir with weights (-1, 1) has A = J.
  const ReservoirOptions options{.solver = {CdeMethod::rk4, 200}};
  const RowMatrix<double> no_bias = RowMatrix<double>::Zero(1, 2);
  const Vector<double> start{{1.0, 0.0}};
  const LinearReservoir<double, 1, 2> dense(options,
                                            {RowMatrix<double>{{0, -1}, {1, 0}}, no_bias, start});
  const LinearReservoir<double, 1, 2, Coupling::shift> shift(
      options, {RowMatrix<double>{{-1, 1}}, no_bias, start});
  const double path[] = {5, 5.7};
  const Eigen::RowVector2d truth(std::cos(0.7), std::sin(0.7));
  CHECK(relative_error(final_states(dense, BatchView<double, 1>(path, 1, 2)), truth) < 1e-11);
  CHECK(relative_error(final_states(shift, BatchView<double, 1>(path, 1, 2)), truth) < 1e-11);
}

TEST_CASE("a shift reservoir takes any weights, and saturates") {
  auto weights = draw_reservoir<double>(3, 13, Coupling::shift, {.seed = 1});
  SECTION("unequal weights") { Random(1).fill_normal(weights.matrices); }
  SECTION("huge biases") { weights.biases *= 1000; }
  SECTION("huge states") { weights.start *= 1000; }
  SECTION("huge biases and states") {
    weights.biases *= 1000;
    weights.start *= 1000;
  }
  const Shift reservoir({}, weights);
  const auto path = walk<3>(5, 0.1, 1);
  CHECK(relative_error(prefix_states(reservoir, BatchView<double, 3>(path.data(), 1, 5)),
                       solve_cde(fields_of(reservoir), weights.start, path)) < 1e-14);
}

TEST_CASE("in float, channels that share a division stay finite where tanh saturates") {
  auto weights = draw_reservoir<float>(3, 16, Coupling::shift, {.seed = 1});
  weights.biases *= 14.9F / weights.biases.cwiseAbs().maxCoeff();
  weights.start *= GENERATE(10.0F, 1000.0F);
  const ShiftReservoir<float, 3, 16> reservoir({}, weights);
  const auto path = walk<3>(5, 1, 1);
  const Vector<double> start = weights.start.cast<double>();
  CHECK(relative_error(prefix_states(reservoir, BatchView<double, 3>(path.data(), 1, 5)),
                       solve_cde(fields_of(reservoir), start, path)) < 1e-6);
}

TEST_CASE("the random analytic activation is its Fourier series") {
  const RandomAnalytic sigma(4);
  CHECK(std::abs(sigma.coefficients().norm() - 1) < 1e-15);
  for (int tenth = -200; tenth <= 200; tenth += 3) {
    const double z = tenth / 10.0;
    double truth = 0;
    for (int j = 1; j <= 8; ++j) {
      truth +=
          sigma.coefficients().row(j - 1).dot(Eigen::RowVector2d(std::cos(j * z), std::sin(j * z)));
    }
    CHECK(std::abs(sigma(broadcast(z))[0] - truth) < 2e-14);
    CHECK(std::abs(sigma(broadcast(static_cast<float>(z)))[0] - truth) < 1e-5);
  }
  CHECK(std::abs(sigma(broadcast(1e30))[0]) < 3);
}

TEMPLATE_TEST_CASE("a stream does not allocate, and its fields restore it", "", Dense, Shift) {
  const auto path = walk<3>(6, 0.2, 5);
  TestType original({.seed = 1, .solver = {CdeMethod::rk4, 2}});
  original.set_scales({2, 1, 3});
  const long allocations = allocations_in([&] {
    for (Index i = 0; i < 5; ++i) original.push(path.row(i));
  });
  CHECK(allocations == 0);

  TestType loaded({.seed = 2});
  const TestType earlier_copy = loaded;
  CHECK(&earlier_copy.weights() == &loaded.weights());
  restore(loaded, saved(original));
  original.push(path.row(5));
  loaded.push(path.row(5));
  CHECK(loaded.features() == original.features());
  CHECK(earlier_copy.weights().matrices == TestType({.seed = 2}).weights().matrices);
}

TEST_CASE("a float reservoir keeps the digits of large prices") {
  const ShiftReservoir<float, 3, 16> reservoir;
  const Path<double, 3> path = walk<3>(20, 0.01, 1), prices = path.array() + 4e7;
  CHECK(relative_error(final_states(reservoir, BatchView<double, 3>(prices.data(), 1, 20)),
                       final_states(reservoir, BatchView<double, 3>(path.data(), 1, 20))) < 1e-6);
}

TEST_CASE("divergence names the path and the step, and says what to change") {
  // Each Euler step of dX = X du multiplies X by 100, so step 7 is the first past 1e12.
  const ReservoirWeights<double> weights{RowMatrix<double>::Ones(3, 1),
                                         RowMatrix<double>::Zero(3, 1), Vector<double>::Ones(1)};
  LinearReservoir<double, 3, 1> reservoir({.solver = {CdeMethod::euler}}, weights);
  Path<double, 3> wild = Path<double, 3>::Zero(10, 3);
  wild.col(0).setLinSpaced(0, 9 * 99);
  auto batch = walks<3>(4, 12, 0.1);
  batch.push_back(wild);
  CHECK_THROWS_AS(final_states(reservoir, batch), Divergence);
  check_error([&] { final_states(reservoir, batch); }, "path 4, step 7: the state diverged");
  check_error([&] { final_states(reservoir, batch); }, "fit_scales");

  for (Index point = 0; point < 7; ++point) reservoir.push(wild.row(point));
  check_error([&] { reservoir.push(wild.row(7)); }, "step 7");
  CHECK(reservoir.features()[0] == 1e12);
}

TEST_CASE("a reservoir refuses bad input") {
  Dense reservoir;
  auto batch = walks<3>(2, 5, 0.1);
  Path<double, 3> path = walk<3>(4, 0.1, 1);
  path(2, 1) = std::numeric_limits<double>::quiet_NaN();
  SECTION("NaN") {
    batch.push_back(path);
    check_error([&] { final_states(reservoir, batch); }, "path 2, point 2, channel 1");
    check_error([&] { reservoir.push(path.row(2)); }, "channel 1");
    check_error([&] { reservoir.set_scales(path.row(2)); }, "scales");
  }
  SECTION("no points") {
    batch.push_back(path.topRows(0));
    check_error([&] { final_states(reservoir, batch); }, "path 2: expected at least one point");
    CHECK(final_states(reservoir, RaggedBatch<double, 3>{}).rows() == 0);
  }
  SECTION("settings") {
    check_error([] { Dense({.solver = {.substeps = 0}}); }, "solver.substeps");
    check_error([] { Dense({}, draw_reservoir<double>(3, 20, Coupling::dense, {})); },
                "matrices: expected (63, 21), got (60, 20)");
  }
}

TEST_CASE("one seed draws the same model under every standard library") {
  std::uint64_t digest = 0;
  const auto absorb = [&](const auto& matrix) {
    for (const double value : matrix.reshaped())
      digest = digest * 1'099'511'628'211 + std::bit_cast<std::uint64_t>(value) + (digest >> 32);
  };
  for (const Coupling coupling : {Coupling::dense, Coupling::shift}) {
    const auto weights = draw_reservoir<double>(3, 64, coupling, {.seed = 7});
    absorb(weights.matrices);
    absorb(weights.biases);
    absorb(weights.start);
  }
  absorb(RandomAnalytic(7).coefficients());
  absorb(JlMap(40, 16, 7).matrix());
  CHECK(digest == 0xd6bdcd1dd6244230U);
}
