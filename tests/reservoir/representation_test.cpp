#include <cmath>
#include <sigrep/reservoir/family.hpp>
#include <sigrep/signature/signature.hpp>

#include "reservoir/paths.hpp"
#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

using Matrix = RowMatrix<double>;
using Column = Vector<double>;

const CdeSolver fine{CdeMethod::rk4, 50};

template <class Activation = Tanh>
ActivatedFields<Activation> drawn_fields(Index size, std::uint64_t seed,
                                         const Activation& activation = {}) {
  const auto weights = draw_reservoir<double>(2, size, Coupling::dense, {.seed = seed});
  return {weights.matrices, weights.biases, activation};
}

/// A_1 = [[0, 1], [0, 0]] and its transpose.
const ActivatedFields<Identity> shears{Matrix{{0, 1}, {0, 0}, {0, 0}, {1, 0}}, Matrix::Zero(2, 2)};

Column final_state(const auto& fields, const Column& start, const auto& path,
                   const CdeSolver& solver) {
  return solve_cde(fields, start, path, solver).bottomRows(1).transpose();
}

const auto growth = [](const Column& x, const Point<double, 1>& du) -> Column { return x * du[0]; };

}  // namespace

TEST_CASE("Euler, Heun and RK4 have the orders 1, 2 and 4") {
  const auto [method, order] = GENERATE(
      std::pair{CdeMethod::euler, 1}, std::pair{CdeMethod::heun, 2}, std::pair{CdeMethod::rk4, 4});
  const auto square = [](const Column& x, const Point<double, 1>& du) -> Column {
    return x.cwiseAbs2() * du[0];
  };
  const Path<double, 1> path = Eigen::Vector2d(0, -1);  // X = 1 / (1 - u)
  const double coarse = final_state(square, Column::Ones(1), path, {method, 32})[0] - 0.5;
  const double halved = final_state(square, Column::Ones(1), path, {method, 64})[0] - 0.5;
  CHECK(std::abs(std::log2(coarse / halved) - order) < 0.05);
}

TEST_CASE("on dX = X dW Euler tends to Ito, and the others to Stratonovich") {
  const auto path = walk<1>(10'001, 0.01, 1);
  const auto drift = [&](CdeMethod method) {
    return std::log(final_state(growth, Column::Ones(1), path, {method})[0]) - path(10'000);
  };
  CHECK(std::abs(drift(CdeMethod::euler) + 0.5) < 0.03);
  CHECK(std::abs(drift(CdeMethod::heun)) < 1e-3);
  CHECK(std::abs(drift(CdeMethod::rk4)) < 1e-6);
}

TEST_CASE("the solver names the step at which it diverges") {
  const Path<double, 1> path = Eigen::Vector4d(0, 1, 1e200, 0);
  check_error([&] { final_state(growth, Column::Ones(1), path, {}); },
              "step 2: the solution diverged");
  check_error([&] { final_state(shears, Column::Ones(3), walk<2>(2, 1, 1), {}); }, "do not fit");
}

TEST_CASE("jets carry the derivatives of the elementary functions") {
  Jet<double, 3> x(0.7);
  x[1] = x[2] = x[4] = 1;
  const double t = std::tanh(0.7);
  const std::pair<Jet<double, 3>, double> third_derivatives[] = {
      {exp(2.0 * x), 8 * std::exp(1.4)},
      {sin(x), -std::cos(0.7)},
      {cos(x), std::sin(0.7)},
      {log(x), 2 / std::pow(0.7, 3)},
      {sqrt(x), 0.375 / std::pow(0.7, 2.5)},
      {1.0 / x, -6 / std::pow(0.7, 4)},
      {tanh(-x), (1 - t * t) * (2 - 6 * t * t)},
      {x * x * x, 6}};
  for (const auto& [jet, truth] : third_derivatives) CHECK(std::abs(jet[7] / truth - 1) < 1e-13);
}

TEST_CASE("splitting theorem: for linear fields the coefficient is A_im ... A_i1 y") {
  const Eigen::Matrix2d a{{1, 2}, {3, 4}}, b{{0, 1}, {5, -2}};
  const Eigen::Vector2d y(1, -1);
  const auto fields = [&](const auto& x, const auto& du) {
    return ((du[0] * a + du[1] * b) * x).eval();
  };
  const Matrix map = splitting_map<2, 3>(fields, y);
  CHECK(map.col(0) == y);
  CHECK(map.col(4) == b * a * y);
  CHECK(map.col(10) == b * b * a * y);
}

TEST_CASE("splitting theorem: the error has slope M + 1, and 2 with the words reversed") {
  const auto fields = drawn_fields(3, 2);
  const Column start = Eigen::Vector3d(0.3, -0.2, 0.5);
  const auto g = [](const auto& x) { return x[0] * x[1] + x[2]; };
  const Matrix map = splitting_map<2, 4>(fields, start, g);
  const auto path = walk<2>(4, 1, 3);
  const auto slope = [&](int depth, bool reversed) {
    const auto error = [&](double scale) {
      const Path<double, 2> scaled = scale * path, backwards = -scaled.colwise().reverse();
      const Index count = level_start(2, depth + 1);
      const Column words = signature<4>(reversed ? backwards : scaled).coeffs().head(count);
      return g(final_state(fields, start, scaled, fine)) - map.row(0).head(count).dot(words);
    };
    return std::log2(std::abs(error(0.006) / error(0.003)));
  };
  for (int depth = 1; depth <= 4; ++depth) CHECK(std::abs(slope(depth, false) - (depth + 1)) < 0.1);
  CHECK(std::abs(slope(4, true) - 2) < 0.1);

  for (int depth = 1; depth <= 3; ++depth) {  // for Brownian motion the rate in t is (M + 1) / 2
    const auto mean_error = [&](double time) {
      double sum = 0;
      for (std::uint64_t seed = 0; seed < 30; ++seed) {
        const auto motion = walk<2>(9, std::sqrt(time / 8), seed);
        const Index count = level_start(2, depth + 1);
        sum += std::abs(g(final_state(fields, start, motion, {CdeMethod::rk4, 2})) -
                        map.row(0).head(count).dot(signature<4>(motion).coeffs().head(count)));
      }
      return sum;
    };
    CHECK(std::abs(std::log10(mean_error(1e-3) / mean_error(1e-4)) - (depth + 1) / 2.0) < 0.05);
  }
}

TEST_CASE("the transport equation takes the steps in reverse order") {
  const Path<double, 2> path{{0, 0}, {1, 0}, {1, 1}};
  const Column x = Eigen::Vector2d(1, 0);
  const auto first = [](const Column& y) { return y[0]; };
  CHECK(solve_transport(shears, first, x, path) == 2);
  CHECK(solve_transport(shears, first, x, path, 3) == 1 + 3 * 3);  // level 2 scales by s^2
  CHECK(final_state(shears, x, path, {})[0] == 1);                 // the forward characteristic

  // The equation itself: a further step h in channel 0 changes f_t by h s V_0 f_t.
  const auto fields = drawn_fields(2, 1);
  const double h = 1e-5, s = 0.7;
  const auto f_t = [&](double step, const Column& at) {
    return solve_transport(fields, first, at,
                           Path<double, 2>{{0, 0}, {1, 0}, {1, 1}, {1 + step, 1}}, s, fine);
  };
  const Column move = fields(x, Point<double, 2>(h * s, 0));
  CHECK(std::abs((f_t(h, x) - f_t(-h, x)) / (f_t(0, x + move) - f_t(0, x - move)) - 1) < 1e-6);
}

TEST_CASE(
    "a family of small flows gives the signature back, unless its fields satisfy a relation") {
  const auto path = walk<2>(6, GENERATE(0.5, 500.0), 1);
  const auto truth = signature<4>(path);
  const Column start = Eigen::Vector2d(0.3, -0.4);
  const auto check = [&](const auto& family) {
    const auto recovered = recover_signature<4>(family, path);
    for (int level = 1; level <= 4; ++level)
      CHECK(relative_error(recovered.level(level), truth.level(level)) < 1e-6);
  };
  const auto family = family_over_biases(drawn_fields(2, 1), start, 24, 5);
  check(family);
  check(family_over_starts(drawn_fields(2, 1, RandomAnalytic(1)), walk<2>(24, 1, 2)));
  CHECK_THROWS_AS(recover_signature<4>(family, path, 20.0), Error);

  check_error(
      [&] {
        recover_signature<4>(family_over_biases(drawn_fields(1, 1), Column::Ones(1), 48, 5), path);
      },
      "coordinates of level 4");
  check_error(
      [&] {
        recover_signature<4>(family_over_biases(drawn_fields<Identity>(2, 1), start, 24, 5), path);
      },
      "family: it determines only");
}
