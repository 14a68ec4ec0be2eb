#include <functional>
#include <limits>
#include <numbers>

#include "kernel/truths.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

constexpr double tight = 1e-13;

double kernel_of(const Path<double>& x, const Path<double>& y,
                 const AnyKernel<double>& kernel = {}) {
  return signature_kernel(x, y, {.tolerance = tight}, kernel);
}

bool agree(double actual, double expected, double tolerance = 1e-12) {
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

/// The points' features, from a factorisation of the static kernel on all of them.
PathList lifted(const Path<double>& x, const Path<double>& y,
                const std::function<double(double)>& of_distance) {
  Path<double> all(x.rows() + y.rows(), x.cols());
  all << x, y;
  const Eigen::MatrixXd table = Eigen::MatrixXd::NullaryExpr(
      all.rows(), all.rows(),
      [&](Index i, Index j) { return of_distance((all.row(i) - all.row(j)).norm()); });
  const Path<double> features = table.llt().matrixL().toDenseMatrix();
  return {features.topRows(x.rows()), features.bottomRows(y.rows())};
}

enum class Kind { rough, smooth, noise, jump, retraced };

Path<double> path_of_kind(Kind kind, Index points, Index dim, std::uint64_t seed) {
  const RowMatrix<double> noise = normal(points, dim, seed);
  Path<double> path = noise / std::sqrt(static_cast<double>(points));
  for (Index point = 1; point < points; ++point) path.row(point) += path.row(point - 1);
  if (kind == Kind::noise) path = noise / std::pow(static_cast<double>(points), 0.25);
  if (kind == Kind::jump) path.bottomRows(points / 2).rowwise() += noise.row(0);
  if (kind == Kind::retraced) path = there_and_back(path.topRows(points / 2 + 1));
  if (kind == Kind::smooth) {
    const Vector<double> times = Vector<double>::LinSpaced(points, 0, 3);
    path = ((times * noise.row(0)).rowwise() + noise.row(1)).array().sin();
  }
  return path / std::sqrt(static_cast<double>(dim));
}

}  // namespace

TEST_CASE("the kernel has its closed forms") {
  CHECK(agree(of_lines(1), 2.279585302336067));
  const Path<double> y = dynamic_walks(3, {1000})[0];
  const Path<double> line{{1, 2, 3}, {3, 1, 4.5}};
  const double product = (line.row(1) - line.row(0)).dot(y.row(999) - y.row(0));
  CHECK(agree(kernel_of(line, y), of_lines(product)));
  CHECK(agree(kernel_of(y, line), of_lines(product)));

  const double a = 1.5, b = -0.7, c = 0.9, d = 2;
  const Path<double> corner{{0, 0}, {a, 0}, {a, b}};
  CHECK(agree(kernel_of(corner, Path<double>{{0, 0}, {c, 0}, {c, d}}),
              of_lines(a * c) * of_lines(b * d)));
  CHECK(agree(kernel_of(corner, Path<double>{{0, 0}, {0, d}, {c, d}}),
              of_lines(a * c) + of_lines(b * d) - 1));

  CHECK(agree(kernel_of(there_and_back(y.topRows(200)), y), 1));
  CHECK(kernel_of(y.topRows(1), y) == 1);
  CHECK(kernel_of(y, y.topRows(0), GaussianKernel{}) == 1);
}

TEST_CASE("long steps keep their digits") {
  const Path<double> up{{0}, {20}};
  CHECK(agree(kernel_of(up, -up), 0.00736689058423729));  // J_0(40)
  CHECK(agree(kernel_of(up, up), of_lines(400)));
  const Path<float> short_up = up.cast<float>();
  CHECK(agree(signature_kernel(short_up, -short_up), 0.00736689058423729, 1e-4));
}

TEST_CASE("the kernel is the inner product of signatures, whole or truncated") {
  const PathList paths = dynamic_walks(2, {6, 11, 2, 9});
  const RowMatrix<double> whole = gram(paths, {.tolerance = tight});
  for (std::size_t j = 1; j < paths.size(); ++j) {
    const Path<double>&x = paths[0], &y = paths[j];
    CHECK(agree(whole(0, static_cast<Index>(j)), of_signatures(x, y, 14)));
    for (const int depth : {1, 2, 5, 13}) {  // the first go through signatures, the last does not
      CAPTURE(j, depth);
      CHECK(agree(kernel_of(x, y, Truncated{depth}), of_signatures(x, y, depth)));
    }
  }
  const Path<double, 2> fixed = paths[0];
  CHECK(agree(signature_kernel(fixed, paths[1], {.tolerance = tight, .scale = {2, 0.5}}),
              of_signatures(paths[0] * Eigen::Vector2d(2, 0.5).asDiagonal(),
                            paths[1] * Eigen::Vector2d(2, 0.5).asDiagonal(), 16),
              1e-10));
}

TEST_CASE("a static kernel gives the kernel of the lifted paths") {
  const PathList paths = dynamic_walks(2, {5, 4});
  const Path<double>&x = paths[0], &y = paths[1];
  const auto check = [&](const auto& kernel, const std::function<double(double)>& of_distance) {
    const PathList features = lifted(x, y, of_distance);
    CHECK(agree(kernel_of(x, y, kernel), kernel_of(features[0], features[1]), 1e-10));
    CHECK(agree(kernel_of(x, y, Truncated{3, kernel}), of_signatures(features[0], features[1], 3),
                1e-10));
  };
  const double three = std::numbers::sqrt3, five = std::sqrt(5.0);
  check(GaussianKernel{}, [](double r) { return std::exp(-r * r / 2); });
  check(MaternKernel<1>{}, [](double r) { return std::exp(-r); });
  check(MaternKernel<3>{}, [&](double r) { return (1 + three * r) * std::exp(-three * r); });
  check(MaternKernel<5>{},
        [&](double r) { return (1 + five * r + 5 * r * r / 3) * std::exp(-five * r); });
  const auto dot = [](const Vector<double>& p, const Vector<double>& q) { return p.dot(q); };
  CHECK(agree(kernel_of(x, y, dot), kernel_of(x, y)));
}

TEST_CASE("the tolerance holds") {
  const auto kind = GENERATE(Kind::rough, Kind::smooth, Kind::noise, Kind::jump, Kind::retraced);
  const bool gaussian = GENERATE(false, true);
  const AnyKernel<double> kernel = gaussian ? AnyKernel<double>(GaussianKernel{}) : LinearKernel{};
  const AnyKernel<float> in_float = gaussian ? AnyKernel<float>(GaussianKernel{}) : LinearKernel{};
  std::uint64_t seed = 0;
  for (const auto& [x_points, y_points] :
       {std::pair{2, 2}, {3, 700}, {500, 2}, {9, 9}, {150, 130}}) {
    for (const Index dim : {1, 2, 9}) {
      for (const double size : {0.3, 1.0, kind == Kind::retraced || dim == 1 ? 1.7 : 4.0}) {
        CAPTURE(kind, gaussian, x_points, y_points, dim, size);
        const Path<double> x = size * path_of_kind(kind, x_points, dim, ++seed);
        const Path<double> y = size * path_of_kind(kind, y_points, dim, ++seed);
        const double square = kernel_of(x, x, kernel), exact = kernel_of(x, y, kernel);
        const double norms = std::sqrt(square * kernel_of(y, y, kernel));
        for (const double tolerance : {1e-2, 1e-4, 1e-6, 1e-9}) {
          CHECK(std::abs(signature_kernel(x, y, {tolerance}, kernel) - exact) <= tolerance * norms);
          CHECK(std::abs(signature_kernel(x, x, {tolerance}, kernel) - square) <=
                tolerance * square);
        }
        if (size > 1) continue;
        const float rounded = signature_kernel(x.cast<float>(), y.cast<float>(), {}, in_float);
        CHECK(std::abs(rounded - exact) <= 1e-4 * norms);
      }
    }
  }
}

TEST_CASE("a long path that retraces itself has the kernel 1") {
  const Path<double> loop = there_and_back(1.5 * path_of_kind(Kind::smooth, 1500, 3, 1));
  for (const double tolerance : {1e-2, 1e-6})
    CHECK(std::abs(signature_kernel(loop, loop, {tolerance}) - 1) <= tolerance);
}

TEST_CASE("a Gram matrix is symmetric, semidefinite, and the same on any number of threads") {
  std::vector<Index> lengths{0, 1, 2, 1100, 1200};
  for (Index path = 0; path < 30; ++path) lengths.push_back(3 + path * 7 % 40);
  const PathList xs = dynamic_walks(3, lengths), ys(xs.rbegin(), xs.rbegin() + 5);
  const bool normalise = GENERATE(false, true);
  const AnyKernel<double> kernel = GENERATE(
      AnyKernel<double>(), AnyKernel<double>(GaussianKernel{}), AnyKernel<double>(Truncated{3}));
  const KernelOptions options{.tolerance = 1e-5, .normalise = normalise, .threads = 1};
  const RowMatrix<double> matrix = gram(xs, options, kernel);
  CHECK(matrix == matrix.transpose());
  CHECK(matrix == gram(xs, xs, {.tolerance = 1e-5, .normalise = normalise, .threads = 3}, kernel));
  const Eigen::MatrixXd raised = matrix + RowMatrix<double>(1e-5 * matrix.diagonal().asDiagonal());
  CHECK(raised.llt().info() == Eigen::Success);
  CHECK((matrix.diagonal().array() == 1).all() == normalise);

  const RowMatrix<double> block = gram(xs, ys, options, kernel);
  const Vector<double> matched =
      signature_kernels(PathList(xs.begin(), xs.begin() + 5), ys, options, kernel);
  for (Index i = 0; i < block.rows(); ++i) {
    for (Index j = 0; j < block.cols(); ++j) {
      const Index twin = block.rows() - 1 - j;
      const double allowed = 2e-5 * std::sqrt(matrix(i, i) * matrix(twin, twin));
      CHECK(std::abs(block(i, j) - matrix(i, twin)) <= allowed);
      CHECK(std::abs(block(i, j) - signature_kernel(xs.data()[i], ys.data()[j], options, kernel)) <=
            allowed);
      if (i == j) CHECK(std::abs(block(i, j) - matched[i]) <= allowed);
    }
  }
}

TEST_CASE("a far-off path does not spoil the others in float") {
  std::vector<Path<float>> xs;
  for (const Path<double>& x : dynamic_walks(2, {30, 30, 30})) xs.emplace_back(x.cast<float>());
  const float alone = signature_kernel(xs[1], xs[2], {}, GaussianKernel{});
  xs[0].array() += 1e5F;
  CHECK(agree(gram(xs, {}, GaussianKernel{})(1, 2), alone, 2e-4));
}

TEST_CASE("normalising divides by the norms") {
  const PathList paths = dynamic_walks(2, {7, 12});
  const Path<double>&x = paths[0], &y = paths[1];
  CHECK(agree(signature_kernel(x, y, {.tolerance = tight, .normalise = true}),
              kernel_of(x, y) / std::sqrt(kernel_of(x, x) * kernel_of(y, y))));
}

TEST_CASE("bad input and overflow name their place") {
  PathList xs = dynamic_walks(2, {20, 20, 20}), ys = xs;
  CHECK(gram(xs, RaggedBatch<double>(2)).rows() == 3);
  check_error([&] { gram(xs, dynamic_walks(3, {4})); }, "ys: expected the 2 channels of xs, got 3");
  check_error([&] { gram(xs, {.tolerance = 0}); }, "tolerance");
  check_error([&] { gram(xs, {.scale = {1, 2, 3}}); }, "one for each of the 2 channels");
  check_error([&] { gram(xs, {}, Truncated{0}); }, "depth");
  check_error([&] { signature_kernels(xs, dynamic_walks(2, {4})); }, "a path for each of the 3");

  ys[2](4, 1) = std::numeric_limits<double>::quiet_NaN();
  check_error([&] { gram(xs, ys); }, "ys[2], point 4, channel 1");
  ys[2] = 1e4 * xs[2];
  xs[1] *= 1e4;
  check_error([&] { gram(xs, ys); }, "and ys[2] overflows");
  check_error([&] { gram(xs, ys); }, "option scale");
  check_error([&] { gram(xs, {.scale = 1e90}, Truncated{2}); }, "xs[0] and xs[0] overflows");
  check_error([&] { gram(xs, {}, Quadratic{}); }, "xs[1]");
  const Path<float> zigzag =
      Eigen::Vector<float, 5>(0, 7, 10, 3.1F, 0.1F) * Eigen::RowVector2f(0.6F, 0.8F);
  check_error([&] { signature_kernel(zigzag, zigzag, {}, Truncated{16}); }, "lost to rounding");
  const std::vector<Path<float>> lines{Path<float>{{0}, {0.01F}}, Path<float>{{0}, {50}}};
  check_error([&] { gram_backward(lines, RowMatrix<float>::Ones(2, 2)); }, "xs[1] and xs[1]");
  const Path<float> up{{0}, {50}};
  check_error([&] { signature_kernel(up, up); }, "x and y overflows");
  const Path<double> far_and_back{{0}, {15}, {0}};
  check_error([&] { signature_kernel(far_and_back, far_and_back); }, "lost to rounding");
}
