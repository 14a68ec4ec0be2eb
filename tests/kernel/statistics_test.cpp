#include <sigrep/data/transforms.hpp>
#include <sigrep/io/model_file.hpp>
#include <sigrep/process.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/states.hpp>

#include "io/folder.hpp"
#include "kernel/truths.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

PathList walks_from(std::uint64_t seed, Index count, Index points = 12) {
  PathList paths;
  paths.reserve(static_cast<std::size_t>(count));
  while (std::ssize(paths) < count)
    paths.emplace_back(random_walk<double, 2>(points, 1000 * seed + paths.size()));
  return paths;
}

RaggedBatch<float, 2> lead_lag_fbm(double hurst, std::uint64_t seed) {
  RaggedBatch<float, 2> paths;
  const Sampling sampling{.paths = 40, .steps = 24, .seed = seed};
  for (const auto& path : simulate(fractional_brownian_motion(hurst), sampling).paths) {
    paths.push_back(lead_lag(path.leftCols<1>()).cast<float>());
  }
  return paths;
}

PathList in_other_units(PathList paths) {
  for (Path<double>& path : paths)
    path = (path * Eigen::Vector2d(1e6, 1e-4).asDiagonal()).array() + 5;
  return paths;
}

Vector<double> areas(const PathList& paths) {
  return Vector<double>::NullaryExpr(std::ssize(paths), [&](Index path) {
    const Vector<double> sig = plain_signature_of(paths.data()[path], 2);
    return sig[4] - sig[5];
  });
}

}  // namespace

TEST_CASE("the MMD and the score are their means of kernels") {
  const PathList xs = walks_from(1, 11), ys = walks_from(2, 6);
  const KernelOptions options{.tolerance = 1e-12, .scale = 0.7};
  const auto within = [&](const PathList& paths) {
    const RowMatrix<double> matrix = gram(paths, options);
    return (matrix.sum() - matrix.trace()) / static_cast<double>(matrix.size() - matrix.rows());
  };
  const double score = within(xs) - 2 * gram(xs, ys, options).mean();
  CHECK(std::abs(kernel_score(xs, ys, options) - score) < 1e-11);
  CHECK(std::abs(mmd(xs, ys, options) - score - within(ys)) < 1e-11);
  CHECK(std::abs(mmd_with_gradient(xs, ys, options).value - score - within(ys)) < 1e-11);
  CHECK(std::abs(two_sample_test(xs, ys, {9}, options).statistic - score - within(ys)) < 1e-11);
  check_error([&] { mmd(xs, walks_from(3, 1)); }, "ys: expected at least two paths");
  check_error([&] { two_sample_test(xs, ys, {.count = 0}); }, "permutations");
}

TEST_CASE("the fitted scale makes units irrelevant, and tames noise") {
  const PathList xs = walks_from(1, 11), ys = walks_from(2, 6);
  for (const AnyKernel<double>& kernel :
       {AnyKernel<double>(), AnyKernel<double>(GaussianKernel{})}) {
    CHECK(std::abs(mmd(xs, ys, {}, kernel) -
                   mmd(in_other_units(xs), in_other_units(ys), {}, kernel)) < 1e-6);
  }
  const PathList noise{1e3 * normal(600, 4, 1), 1e3 * normal(500, 4, 2)};
  const double square = gram(noise, {.scale = fit_kernel_scale(noise, {8})}).diagonal().mean();
  CHECK((square > 1.2 && square < 8.1));
}

TEST_CASE("the fitted scale covers channels that never move") {
  const auto with_covariate = [](PathList paths) {
    for (Path<double>& path : paths) path.col(0).setConstant(path(3, 0));
    return paths;
  };
  const PathList xs = with_covariate(walks_from(1, 11)), ys = with_covariate(walks_from(2, 6));
  CHECK(std::abs(mmd(xs, ys, {}, GaussianKernel{}) -
                 mmd(in_other_units(xs), in_other_units(ys), {}, GaussianKernel{})) < 1e-5);
}

TEMPLATE_TEST_CASE("the fitted scale suits paths that retrace themselves", "", float, double) {
  const bool bridges = GENERATE(false, true);
  std::vector<Path<TestType>> xs, ys;
  for (std::uint64_t seed = 0; seed < 48; ++seed) {
    Path<double> path = random_walk<double, 1>(64, seed);
    if (bridges) path -= Vector<double>::LinSpaced(64, path(0, 0), path(63, 0));
    (seed % 2 == 0 ? xs : ys).emplace_back(path.cast<TestType>());
  }
  for (const bool normalise : {false, true}) {
    CHECK_NOTHROW(two_sample_test(xs, ys, {99}, {.normalise = normalise}));
    CHECK_NOTHROW(mmd(xs, ys, {.normalise = normalise}));
  }
}

TEST_CASE("the permutation test holds its level on one law") {
  int below_5 = 0, below_50 = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const double p =
        two_sample_test(walks_from(2 * seed, 14), walks_from(2 * seed + 1, 9), {99, seed}).p_value;
    below_5 += p <= 0.05 ? 1 : 0;
    below_50 += p <= 0.5 ? 1 : 0;
  }
  CHECK(std::abs(below_5 - 20) <= 13);  // three standard deviations
  CHECK(std::abs(below_50 - 200) <= 30);
  const PathList same(6, random_walk<double, 2>(9, 1));
  CHECK(two_sample_test(same, same).p_value > 0.05);
}

TEST_CASE("the permutation test tells rough paths from Brownian ones") {
  const auto test = two_sample_test(lead_lag_fbm(0.3, 1), lead_lag_fbm(0.5, 2), {.count = 199});
  CHECK(test.p_value == 1.0 / 200);
}

TEST_CASE("kernel ridge learns the area, in any units") {
  const PathList train = walks_from(1, 200), test = walks_from(2, 100);
  const auto model = fit_kernel_ridge(in_other_units(train), areas(train));
  CHECK(relative_error(model.predict(in_other_units(test)), areas(test)) < 0.1);

  const auto signs = [](const PathList& paths) {
    std::vector<int> labels;
    for (const double area : areas(paths)) labels.push_back(area > 0 ? 7 : -2);
    return labels;
  };
  const auto classifier =
      fit_kernel_classifier(train, signs(train), {.normalise = true}, GaussianKernel{});
  const std::vector<int> predicted = classifier.predict(test), truth = signs(test);
  CHECK(std::inner_product(truth.begin(), truth.end(), predicted.begin(), 0, std::plus(),
                           std::equal_to()) >= 80);

  KernelClassifier<> loaded{KernelFeatures<>(GaussianKernel{})}, mistaken;
  check_error([&] { mistaken.predict(test); }, "not been fitted");
  const TemporaryFolder folder;
  io::save(folder / "model", classifier);
  io::load(folder / "model", loaded);
  CHECK(loaded.predict(test) == predicted);
  io::load(folder / "model", mistaken);
  check_error([&] { mistaken.predict(test); }, "another static kernel");
  KernelClassifier<> truncated{KernelFeatures<>(Truncated{9, GaussianKernel{}})};
  io::load(folder / "model", truncated);
  check_error([&] { truncated.predict(test); }, "or depth");
}

TEST_CASE("a stored kernel model of format version 2 gives its answer") {
  KernelRidge<> model{KernelFeatures<>(GaussianKernel{})};
  io::load(samples / "version2_kernel_ridge.safetensors", model);
  const PathList query{Path<double>{{0, 0}, {0.5, 0.2}, {0.3, -0.4}}};
  CHECK(std::abs(model.predict(query)(0, 0) - 0.162326186029) < 1e-7);
}

TEST_CASE("ridge on a Gram matrix is ridge on its features") {
  const RowMatrix<double> x = normal(30, 4, 1), y = normal(30, 2, 2), fresh = normal(5, 4, 3);
  const auto dual = fit_ridge_to_gram(x * x.transpose(), y, {.penalty = 0.3});
  CHECK(relative_error(dual.predict(fresh * x.transpose()),
                       fit_ridge(x, y, {.penalty = 0.3}).predict(fresh)) < 1e-6);
}

TEST_CASE("wide linear reservoirs tend to the kernel") {
  PathList paths = walks_from(4, 5, 8);
  for (Path<double>& path : paths) path *= 0.7;
  const RowMatrix<double> limit = gram(paths);
  const auto error_at = [&](Index size) {
    double squares = 0;
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
      const LinearReservoir<double> reservoir(
          {.dim = 2, .size = size}, {.seed = seed, .bias_scale = 0, .solver = {.substeps = 4}});
      const RowMatrix<double> states = final_states(reservoir, paths);
      squares += std::pow(
          relative_error(states.lazyProduct(states.transpose()) / static_cast<double>(size), limit),
          2);
    }
    return std::sqrt(squares / 6);
  };
  const double narrow = error_at(16), middle = error_at(128), wide = error_at(1024);
  CAPTURE(narrow, middle, wide);
  CHECK(middle < narrow / 1.5);  // the rate is 1 / sqrt(size), a factor of 2.8
  CHECK(wide < middle / 1.5);
  CHECK(wide < 0.1);
}
