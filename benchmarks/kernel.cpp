// Signature kernels on one thread. `each` is the time for one cell: a step of x against one of y.

#include <sigrep/kernel.hpp>

#include "support/sweep.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

bool add_shape(Index paths, Index points, Index channels) {
  const Sweep sweep{concat(paths, " x ", points, " x ", channels)};
  const KernelOptions options{.scale = 1 / std::sqrt(static_cast<double>(channels)), .threads = 1};
  const Index cells = paths * paths * points * points;
  const auto add = [&]<Real T>(const char* row, T /*scalar*/, Index count, const auto& call) {
    sweep.add_prepared(row, count, [=] {
      return [=, walks = Walks<T, dynamic>(2 * paths, points, channels)] {
        const auto half = [&](Index first) {
          return BatchView<T>(walks.batch()[first].data(), paths, points, channels);
        };
        return call(half(0), half(paths));
      };
    });
  };
  const auto gram_with = [=](auto kernel) {
    return [=](auto xs, auto ys) { return gram(xs, ys, options, kernel); };
  };
  add("linear", 0.0, cells, gram_with(LinearKernel{}));
  add("linear, float", 0.0F, cells, gram_with(LinearKernel{}));
  add("Gaussian", 0.0, cells, gram_with(GaussianKernel{}));
  add("Gaussian, float", 0.0F, cells, gram_with(GaussianKernel{}));
  add("Matern", 0.0, cells, gram_with(MaternKernel<>{}));
  add("depth 4", 0.0, cells, gram_with(Truncated{4}));
  add("depth 4, Gaussian", 0.0, cells, gram_with(Truncated{4, GaussianKernel{}}));
  add("gradient", 0.0, cells, [=](auto xs, auto ys) {
    return gram_backward(xs, ys, RowMatrix<double>::Ones(paths, paths), options).x;
  });
  if (paths == 1) return true;
  add("MMD, fitted scale", 0.0, 2 * cells,
      [](auto xs, auto ys) { return mmd(xs, ys, {.threads = 1}); });
  add("two-sample test", 0.0, 2 * cells,
      [](auto xs, auto ys) { return two_sample_test(xs, ys, {}, {.threads = 1}).p_value; });
  return true;
}

[[maybe_unused]] const bool added = add_shape(1, 10, 2) && add_shape(1, 3000, 3) &&
                                    add_shape(300, 6, 3) && add_shape(37, 45, 5) &&
                                    add_shape(11, 150, 30);

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
