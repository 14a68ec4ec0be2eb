#include <limits>
#include <sigrep/learn/ridge_classifier.hpp>

#include "support/paths.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

using Matrix = RowMatrix<double>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The size of the objective's gradient in the weights and the intercept. The minimum has none.
double gradient_norm(const Ridge<>& ridge, const Matrix& x, const Matrix& y,
                     const Matrix& counted) {
  Matrix residual = (x.lazyProduct(ridge.weights).rowwise() + ridge.intercept.transpose()) - y;
  residual = residual.cwiseProduct(counted) * counted.colwise().sum().cwiseInverse().asDiagonal();
  const Matrix gradient = x.transpose().lazyProduct(residual) + ridge.penalty * ridge.weights;
  return gradient.norm() + residual.colwise().sum().norm();
}

}  // namespace

TEST_CASE("ridge has the closed form of one feature") {
  // x has mean 1 and variance 2/3, and y = 3x + 1, so the slope is 2 / (2/3 + penalty).
  const Ridge ridge =
      fit_ridge(Eigen::Vector3f(0, 1, 2), Eigen::Vector3d(1, 4, 7), {.penalty = 1.0 / 3});
  CHECK(relative_error(ridge.predict(Eigen::Vector2d(0, 10)), Eigen::Vector2d(2, 22)) < 1e-15);
  CHECK(std::abs(ridge.predict(Eigen::Vector<float, 1>(10))(0, 0) - 22) < 1e-13);
}

TEST_CASE("ridge minimises its objective, tall or wide, with or without masks") {
  const auto [rows, cols] =
      GENERATE(std::pair<Index, Index>{1100, 53}, std::pair<Index, Index>{30, 301});
  const Matrix x = normal(rows, cols, 1).array() + 2, y = normal(rows, 3, 2).array() - 5;
  RidgeOptions options{.penalty = GENERATE(std::optional(0.3), std::optional<double>())};
  CHECK(gradient_norm(fit_ridge(x, y, options), x, y, Matrix::Ones(rows, 3)) < 1e-10);

  options.observed = normal(rows, 3, 3).array() > -0.5;
  const Matrix holed = options.observed.select(y, not_a_number);
  options.threads = 1;
  const Ridge ridge = fit_ridge(x, holed, options);
  CHECK(gradient_norm(ridge, x, y, options.observed.cast<double>()) < 1e-10);
  options.threads = 3;
  CHECK(fit_ridge(x, holed, options).weights == ridge.weights);
}

TEST_CASE("collinear, constant and far-off features in any units give an exact fit") {
  const double unit = GENERATE(1e-9, 1.0, 1e9);
  const Matrix base = normal(60, 2, 1);
  Matrix x(60, 5);
  x << base, base.col(0), base.rowwise().sum().array() + 1e6, Matrix::Constant(60, 1, 0.1);
  x *= unit;
  const Matrix y = 2 * base.col(0) - base.col(1);
  const Ridge ridge = fit_ridge(x.topRows(40), y.topRows(40));
  CHECK(relative_error(ridge.predict(x.bottomRows(20)), y.bottomRows(20)) < 1e-6);
  CHECK(fit_ridge(x.rightCols(1), y).weights(0, 0) == 0);
}

TEST_CASE("the penalty is the one that does best on the validation rows") {
  const Matrix x = normal(90, 40, 1), y = x.col(0) + normal(90, 1, 2);
  const Ridge ridge = fit_ridge(x, y, {.validation_rows = 40});
  const auto error_at = [&](double penalty) {
    const Ridge held = fit_ridge(x.topRows(50), y.topRows(50), {.penalty = penalty});
    const double variance = (y.array() - y.mean()).square().mean();
    return (held.predict(x.bottomRows(40)) - y.bottomRows(40)).squaredNorm() / 40 / variance;
  };
  CHECK(std::abs(error_at(ridge.penalty) - ridge.validation_error) < 1e-12);
  for (const double factor : {0.01, 0.1, 10.0, 100.0})
    CHECK(error_at(factor * ridge.penalty) > ridge.validation_error);
}

TEST_CASE("accumulators in uneven pieces, merged or packed, match one fit in memory") {
  const Matrix x = normal(200, 7, 1).array() + 1e4, y = x.leftCols(2) + normal(200, 2, 2);
  const TargetMask observed = normal(200, 2, 3).array() > GENERATE(-1.0, -100.0);
  const auto piece = [&](Index first, Index rows) {
    RidgeAccumulator data(7, 2);
    data.add(x.middleRows(first, rows), y.middleRows(first, rows),
             observed.middleRows(first, rows));
    return data;
  };
  RidgeAccumulator train = piece(0, 1);
  train.merge(piece(1, 0));
  train.merge(piece(1, 30));
  train.merge_packed(piece(31, 119).packed());
  const Ridge pooled = fit_ridge(train, piece(150, 50));
  const Ridge whole = fit_ridge(x, y, {.validation_rows = 50, .observed = observed});
  CHECK(relative_error(pooled.weights, whole.weights) < 1e-10);
  CHECK(relative_error(pooled.intercept, whole.intercept) < 1e-9);
  check_error([&] { RidgeAccumulator(8, 2).merge_packed(train.packed()); }, "packed state is too");
  check_error([&] { RidgeAccumulator(8, 2).merge(train); }, "cannot join");
}

TEST_CASE("the classifier separates classes that come sorted") {
  Matrix x = normal(60, 80, 1);
  std::vector<int> labels;
  for (Index row = 0; row < 60; ++row) {
    labels.push_back(static_cast<int>(row / 12) * 10 - 7);
    x(row, row / 12) += 12;
  }
  const Matrix fresh = x - normal(60, 80, 1) + normal(60, 80, 2);
  CHECK(fit_ridge_classifier(x, labels).predict(fresh) == labels);
  check_error([&] { fit_ridge_classifier(x, std::vector<int>(60, 1)); }, "two classes");
}

TEST_CASE("ridge refuses bad input") {
  Matrix x = normal(10, 3, 1), y = normal(10, 2, 2);
  check_error([&] { fit_ridge(x, Matrix(y.topRows(9))); }, "10 rows of features, got 9");
  check_error([&] { fit_ridge(x, y, {.penalty = 0}); }, "penalty: expected a positive");
  check_error([&] { fit_ridge(x, y, {.validation_rows = 10}); }, "validation_rows");
  check_error([&] { fit_ridge(x.topRows(1), y.topRows(1)); }, "give a penalty");
  check_error([&] { fit_ridge(x, y).predict(y); }, "expected 3 columns, got 2");
  check_error([&] { fit_ridge(Matrix(1e200 * x), y); }, "overflow");
  TargetMask observed = TargetMask::Constant(10, 2, true);
  observed.col(1) = false;
  check_error([&] { fit_ridge(x, y, {.observed = observed}); }, "column 1: no value");
  y(4, 1) = not_a_number;
  check_error([&] { fit_ridge(x, y); }, "targets, row 4, column 1");
  x(7, 2) = not_a_number;
  check_error([&] { fit_ridge(x, y); }, "features, row 7, column 2");
}
