#include "kernel/truths.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

std::vector<AnyKernel<double>> all_kernels() {
  return {LinearKernel{},
          GaussianKernel{},
          MaternKernel<1>{},
          MaternKernel<3>{},
          MaternKernel<5>{},
          Quadratic{},
          Truncated{2},
          Truncated{4, GaussianKernel{}},
          Truncated{7, MaternKernel<>{}}};
}

/// Checks the gradients by both batches, which are the first `xs` paths and the others.
template <class Forward, class Backward>
void check_both(const PathList& paths, Index xs, Forward forward, Backward backward) {
  const auto first = [&](const PathList& all) { return PathList(all.begin(), all.begin() + xs); };
  const auto second = [&](const PathList& all) { return PathList(all.begin() + xs, all.end()); };
  check_backward(
      paths,
      [&](const PathList& moved) {
        return RowMatrix<double>(forward(first(moved), second(moved)));
      },
      [&](const RowMatrix<double>& cotangents) {
        const auto gradients = backward(first(paths), second(paths), cotangents);
        RowMatrix<double> stacked(gradients.x.rows() + gradients.y.rows(), gradients.x.cols());
        stacked << gradients.x, gradients.y;
        return stacked;
      });
}

void check_gram(const PathList& paths, Index xs, const KernelOptions& options,
                const AnyKernel<double>& kernel) {
  check_both(
      paths, xs, [&](const auto& x, const auto& y) { return gram(x, y, options, kernel); },
      [&](const auto& x, const auto& y, const auto& cotangents) {
        return gram_backward(x, y, cotangents, options, kernel);
      });
}

}  // namespace

TEST_CASE("gradients of Gram matrices match finite differences") {
  const PathList paths = dynamic_walks(2, {5, 1, 9, 4, 0, 6, 2, 7, 8, 5, 3, 13});
  const KernelOptions options{
      .tolerance = 1e-14, .scale = {0.4, 0.7}, .normalise = GENERATE(false, true)};
  for (int number = 0; const AnyKernel<double>& kernel : all_kernels()) {
    CAPTURE(number++, options.normalise);
    check_gram(paths, 9, options, kernel);
    check_backward(
        paths, [&](const PathList& moved) { return gram(moved, options, kernel); },
        [&](const auto& cotangents) { return gram_backward(paths, cotangents, options, kernel); });
    check_both(
        paths, 6,
        [&](const auto& x, const auto& y) { return signature_kernels(x, y, options, kernel); },
        [&](const auto& x, const auto& y, const auto& cotangents) {
          return signature_kernels_backward(x, y, cotangents, options, kernel);
        });
  }
}

TEST_CASE("gradients hold on long, unequal, cut and retraced paths") {
  const KernelOptions options{.tolerance = 1e-14};
  for (const AnyKernel<double>& kernel :
       {AnyKernel<double>(), AnyKernel<double>(GaussianKernel{})}) {
    check_gram(dynamic_walks(3, {1000, 1100}), 1, options, kernel);  // two levels of checkpoints
    check_gram(dynamic_walks(1, {2, 400, 3}), 2, options, kernel);
  }
  check_gram({Path<double>{{0, 0}, {7, 1}, {8, 6}}, Path<double>{{0, 0}, {2, 5}, {6, 5}}}, 1,
             options, {});
  const Path<double> loop{{0, 0}, {1.5, 1}, {0.1, 0}};
  check_gram({loop, loop}, 1, options, {});
}

TEST_CASE("gradients follow the tolerance, in float too, and not the threads") {
  const PathList xs = dynamic_walks(3, std::vector<Index>(40, 60));
  const RowMatrix<double> cotangents = normal(40, 40, 3);
  const RowMatrix<double> exact = gram_backward(xs, cotangents, {.tolerance = 1e-14, .threads = 1});
  CHECK(exact == gram_backward(xs, cotangents, {.tolerance = 1e-14, .threads = 3}));
  for (const double tolerance : {1e-3, 1e-8}) {
    CHECK(relative_error(gram_backward(xs, cotangents, {tolerance}), exact) < tolerance);
  }
  RaggedBatch<float, 3> rounded;
  for (const Path<double>& x : xs) rounded.push_back(x.cast<float>());
  CHECK(relative_error(gram_backward(rounded, cotangents.cast<float>()), exact) < 1e-4);
}

TEST_CASE("the gradient of two lines has its closed form") {
  const auto gradients =
      signature_kernel_backward(Path<double>{{0}, {1}}, Path<double>{{3}, {4}}, {1e-12});
  const double slope = 1.590636854637329;  // I_1(2)
  CHECK(relative_error(gradients.x, Eigen::Vector2d(-slope, slope)) < 1e-12);
  CHECK(relative_error(gradients.y, Eigen::Vector2d(-slope, slope)) < 1e-12);
}

TEST_CASE("the MMD and the score come with their gradients") {
  const PathList paths = dynamic_walks(2, {5, 8, 6, 7, 4});
  const KernelOptions options{.tolerance = 1e-14, .scale = 0.8, .normalise = GENERATE(false, true)};
  const auto scaled = [](const StatisticWithGradient<double>& result,
                         const RowMatrix<double>& cotangent) {
    return PairGradients<double>{cotangent(0, 0) * result.x, cotangent(0, 0) * result.y};
  };
  check_both(
      paths, 3,
      [&](const auto& x, const auto& y) {
        return RowMatrix<double>::Constant(1, 1, mmd(x, y, options));
      },
      [&](const auto& x, const auto& y, const auto& c) {
        return scaled(mmd_with_gradient(x, y, options), c);
      });
  check_both(
      paths, 4,
      [&](const auto& x, const auto& y) {
        return RowMatrix<double>::Constant(1, 1, kernel_score(x, y, options));
      },
      [&](const auto& x, const auto& y, const auto& c) {
        return scaled(kernel_score_with_gradient(x, y, options), c);
      });
}

TEST_CASE("gradients refuse what they cannot use") {
  const PathList xs = dynamic_walks(2, {5, 8});
  check_error([&] { gram_backward(xs, normal(2, 3, 1)); },
              "cotangents: expected 2 by 2, got 2 by 3");
  const auto dot = [](const Vector<double>& a, const Vector<double>& b) { return a.dot(b); };
  check_error([&] { gram_backward(xs, normal(2, 2, 1), {}, dot); }, "gradient(a, b)");
}
