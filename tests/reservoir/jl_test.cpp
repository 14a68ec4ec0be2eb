#include <cmath>
#include <sigrep/reservoir/q_norm.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/sketch.hpp>
#include <sigrep/reservoir/states.hpp>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "reservoir/paths.hpp"
#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

using Matrix = RowMatrix<double>;
using Column = Vector<double>;

/// The largest |<q, (I - f* f) q'>| over the rows of `directions`.
double distortion_on(const Matrix& directions, const JlMap<>& f) {
  const Matrix images = f.apply_to_rows(directions);
  return Matrix(directions.lazyProduct(directions.transpose()) -
                images.lazyProduct(images.transpose()))
      .cwiseAbs()
      .maxCoeff();
}

/// The matrix R_i that appends a letter, on two letters up to level 3.
Matrix append(int letter) {
  Matrix matrix = Matrix::Zero(15, 15);
  for (Index word = 0; word < 7; ++word) matrix(2 * word + 1 + letter, word) = 1;
  return matrix;
}

/// exp(a), by its series.
Matrix exponential(const Matrix& a) {
  Matrix sum = Matrix::Identity(a.rows(), a.cols()), term = sum;
  for (int n = 1; n < 12; ++n) sum += term = Matrix(term.lazyProduct(a) / n);
  return sum;
}

}  // namespace

TEST_CASE("JL lemma: a map of the stated size keeps distances, and a small one does not") {
  CHECK(jl_dimension(100, 0.5) == 222);
  CHECK(jl_dimension(100, 0.5, 0.01) == 332);
  const Matrix points = normal(100, 400, 1);
  const auto distortion = [&](Index size) {
    const Matrix images = JlMap(400, size, 1).apply_to_rows(points);
    double worst = 0;
    for (Index i = 0; i < 100; ++i) {
      for (Index j = 0; j < i; ++j) {
        const double ratio = (images.row(i) - images.row(j)).squaredNorm() /
                             (points.row(i) - points.row(j)).squaredNorm();
        worst = std::max(worst, std::abs(ratio - 1));
      }
    }
    return worst;
  };
  CHECK(distortion(332) < 0.5);
  CHECK(distortion(20) > 0.5);

  const JlMap f(400, 30, 2);
  const Column v = points.row(0), y = normal(30, 1, 2);
  CHECK(std::abs(f(v).dot(y) - v.dot(f.adjoint(y))) < 1e-11);
  check_error([&] { f(y); }, "expected 400 entries, got 30");
  check_error([] { jl_dimension(100, 1.0); }, "distortion");
}

TEST_CASE("the Q-norm has its closed forms") {
  const double root = std::sqrt(2.0);
  const Matrix q{{1, 0, 0}, {0, 1, 0}, {1 / root, 1 / root, 0}, {-1, 0, 0}};
  CHECK(std::abs(q_norm(q, Eigen::Vector3d(1, 1, 0)) - root) < 1e-12);
  CHECK(std::abs(q_norm(q, Eigen::Vector3d(1, -1, 0)) - 2) < 1e-12);
  CHECK(std::abs(q_norm(q, Eigen::Vector3d(-2e-30, -1e-30, 0)) * 1e30 - (1 + root)) < 1e-12);
  CHECK(q_norm(q, Eigen::Vector3d::Zero()) == 0);
  CHECK_FALSE(is_finite(q_norm(q, Eigen::Vector3d(1, 1, 1e-6))));
  check_error([&] { q_norm(2 * q, Eigen::Vector3d(1, 1, 0)); }, "row 0: expected norm 1");
}

TEST_CASE("the Q-norm is the best of all bases, and bounds the JL error of every pairing") {
  const auto seed = GENERATE(as<std::uint64_t>{}, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  const Matrix q = normal(9, 3, seed).rowwise().normalized();
  const Eigen::Vector3d v = normal(3, 1, seed + 100), w = normal(3, 1, seed + 200);
  double least = 1e300;
  for (Index i = 0; i < 9 * 9 * 9; ++i) {
    const Eigen::Matrix3d basis = q({i % 9, i / 9 % 9, i / 81}, Eigen::indexing::all).transpose();
    if (std::abs(basis.determinant()) > 1e-9)
      least = std::min(least, (basis.inverse() * v).lpNorm<1>());
  }
  CHECK(std::abs(q_norm(q, v) - least) < 1e-10);
  CHECK(q_norm(q.topRows(5), v) >= least - 1e-10);
  const JlMap f(3, 2, seed);
  CHECK(std::abs(v.dot(w - f.adjoint(f(w)))) <= distortion_on(q, f) * q_norm(q, v) * q_norm(q, w));
}

TEST_CASE("the JL r-Sig equation obeys the identity and the bound of its theorem") {
  constexpr Index steps = 200, n = 15;
  const double c = 1 / std::sqrt(15.0);
  const JlMap f(n, 32, 1);
  const Matrix p = f.matrix().transpose().lazyProduct(f.matrix()), one = Matrix::Identity(n, n);
  Path<double, 2> path(steps + 1, 2);
  path.col(0).setLinSpaced(0, 1);
  path.col(1) = (4 * path.col(0)).array().sin() / 2;
  const Column x = solve_jl_rsig<3>(f, path).row(steps), s = signature<3>(path).coeffs();
  const Column gap = s - f.adjoint(x);
  CHECK(relative_error(x, f(s)) < 0.15);

  // Midpoint sums of Evol_(r,t) (I - P) R_i S_r du^i, and of the same with Evol_(0,r).
  std::vector<Matrix> moves, halves;
  for (Index j = 0; j < steps; ++j) {
    const Eigen::RowVector2d du = path.row(j + 1) - path.row(j);
    moves.emplace_back(du[0] * append(0) + du[1] * append(1));
    halves.push_back(exponential(c / 2 * p.lazyProduct(moves.back())));
  }
  Column right = (one - p).col(0), misread = Column::Zero(n), at = one.col(0);
  Matrix from_start = one;
  std::vector<Column> middles;
  for (std::size_t j = 0; j < steps; ++j) {
    const Matrix half_step = exponential(moves[j] / 2);
    middles.emplace_back(half_step * at);
    at = half_step * middles[j];
    const Column source = (one - p) * Column(moves[j] * middles[j]);
    right = halves[j] * Column(halves[j] * right + source);
    from_start = halves[j].lazyProduct(from_start).eval();
    misread += from_start * source;
    from_start = halves[j].lazyProduct(from_start).eval();
  }
  const Column initial = from_start * (one - p).col(0);
  CHECK(relative_error(right, gap) < 1e-4);
  CHECK(relative_error(initial + misread, gap) > 1e-2);

  // For Q the words, the Q-norm is the sum of absolute values. Here |du/dr| <= 2.
  for (Index word = 0; word < n; ++word) {
    double integral = 0;
    Column pulled = one.col(word);
    for (std::size_t j = steps; j-- > 0; pulled = halves[j].transpose() * pulled) {
      pulled = halves[j].transpose() * pulled;
      integral += pulled.lpNorm<1>() * 2 * middles[j].head(7).lpNorm<1>() / steps;
    }
    CHECK(std::abs(gap[word]) <= std::abs(initial[word]) + 2 * distortion_on(one, f) * integral);
  }
}

TEST_CASE("the projected fields' entries tend to independent normals of variance 1 / (d k^2)") {
  constexpr Index n = 511, k = 16, draws = 40;
  Matrix entries(draws * k, k);
  for (Index draw = 0; draw < draws; ++draw) {
    const JlMap f(n, k, static_cast<std::uint64_t>(draw));
    for (Index col = 0; col < k; ++col) {
      entries.row(draw * k + col) =
          f(append_letters<2>(f.adjoint(Column::Unit(k, col)), {1, 0})) * k / std::sqrt(n);
    }
  }
  const double variance = entries.array().square().mean();
  CHECK(std::abs(variance - 255.0 / 511) < 0.03);  // the 1 / k used in practice would give 16
  CHECK(std::abs(entries.mean()) < 0.03);
  CHECK(std::abs(entries.array().pow(4).mean() / (variance * variance) - 3) < 0.2);
  CHECK(std::abs(entries.leftCols(k - 1).cwiseProduct(entries.rightCols(k - 1)).mean()) < 0.03);
}

TEST_CASE("the projected signature is f of the signature through every interface") {
  ProjectedSignature<double, 2, 3, 9> encoder({.seed = 2});
  const auto batch = walks<2>(10, 8, 0.3);
  const Matrix finals = final_states(encoder, batch), prefixes = prefix_states(encoder, batch);
  const Path<double, 2> path = batch[9];
  const Column truth = encoder.map()(signature<3>(path).coeffs());
  const long allocations = allocations_in([&] {
    for (Index point = 0; point < path.rows(); ++point) encoder.push(path.row(point));
    encoder.features();
  });
  CHECK(allocations == 0);
  CHECK(relative_error(encoder.features(), truth) < 1e-14);
  CHECK(relative_error(finals.row(9).transpose(), truth) < 1e-14);
  CHECK(relative_error(prefixes.bottomRows(1).transpose(), truth) < 1e-14);
}

TEST_CASE("the sketch is an exact linear map of the signature, with unbiased inner products") {
  // 60 walks span the 15 coordinates, so any error of the stepping leaves a residual.
  using Sketch = SignatureSketch<double, 2, 3, 33, 3>;
  const auto batch = walks<2>(60, 11, 0.5);
  const Matrix exact = signatures<3>(batch), gram = exact.transpose().lazyProduct(exact);
  const auto map_of = [&](const Matrix& features) -> Matrix {
    return gram.llt().solve(Eigen::MatrixXd(exact.transpose().lazyProduct(features)));
  };
  Sketch sketch({.seed = 1});
  const Matrix features = final_states(sketch, batch);
  CHECK(relative_error(Matrix(exact.lazyProduct(map_of(features))), features) < 1e-11);

  for (Index point = 0; point < batch[3].rows(); ++point) sketch.push(batch[3].row(point));
  CHECK(relative_error(sketch.features().transpose(), features.row(3)) < 1e-14);
  CHECK(relative_error(sketch.level(2), map_of(features).middleRows(3, 4).transpose() *
                                            exact.row(3).segment(3, 4).transpose()) < 1e-10);

  Matrix mean = Matrix::Zero(15, 15);
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Matrix map = map_of(final_states(Sketch({.seed = seed}), batch));
    mean += map.lazyProduct(map.transpose()) / 200;
  }
  CHECK((mean - Matrix::Identity(15, 15)).cwiseAbs().maxCoeff() < 0.07);
  CHECK(relative_error(final_states(SignatureSketch<float, 2, 3, 33, 3>({.seed = 1}), batch),
                       features) < 1e-5);
}

TEST_CASE("a wide linear reservoir has the signature kernel, unless its matrices commute") {
  constexpr int k = 512;
  RaggedBatch<double, 2> batch;
  batch.push_back(Path<double, 2>{{0, 0}, {1, 0}, {1, 1}});
  batch.push_back(Path<double, 2>{{0, 0}, {0, 1}, {1, 1}});
  const Matrix exact = final_states(SignatureStream<double, 2, 7>(), batch);
  const double truth = (exact.row(0) - exact.row(1)).squaredNorm();
  const ReservoirOptions options{.seed = 1, .bias_scale = 0, .solver = {CdeMethod::rk4, 4}};
  const auto distance = [&](const auto& reservoir) {
    const Matrix states = final_states(reservoir, batch);
    return (states.row(0) - states.row(1)).squaredNorm() / k;
  };
  CHECK(std::abs(distance(LinearReservoir<double, 2, k>(options)) / truth - 1) < 0.25);
  CHECK(std::abs(distance(LinearReservoir<double, 2, 8 * k, Coupling::shift>(options)) / 8 / truth -
                 1) < 0.15);
  auto diagonal = draw_reservoir<double>(2, k, Coupling::dense, options);
  diagonal.matrices.array() *= std::sqrt(k) * Matrix::Identity(k, k).replicate(2, 1).array();
  CHECK(distance(LinearReservoir<double, 2, k>(options, diagonal)) < 1e-20);
}
