// The listings of docs/kernel.md.

#include <iostream>
#include <sigrep/kernel.hpp>
#include <vector>

using KernelPaths = std::vector<sigrep::Path<double>>;

void kernel_values(const sigrep::Path<double>& x, const sigrep::Path<double>& y,
                   const KernelPaths& xs, const KernelPaths& ys) {
  // [kernel_values]
  double k = sigrep::signature_kernel(x, y, {.tolerance = 1e-8});
  auto between = sigrep::gram(xs, ys);  // a row for each of xs
  auto within = sigrep::gram(xs, {.scale = 0.5, .normalise = true}, sigrep::GaussianKernel{});
  // [/kernel_values]
  std::cout << k << between << within;
}

// [kernel_own]
struct Polynomial {
  double operator()(const Eigen::VectorXd& a, const Eigen::VectorXd& b) const {
    return (1 + a.dot(b)) * (1 + a.dot(b));
  }
  Eigen::VectorXd gradient(const Eigen::VectorXd& a, const Eigen::VectorXd& b) const {
    return 2 * (1 + a.dot(b)) * b;  // by a
  }
};
// [/kernel_own]
static_assert(sigrep::StaticKernel<Polynomial, double>);

void kernel_statistics(const KernelPaths& generated, const KernelPaths& data) {
  // [kernel_statistics]
  auto test = sigrep::two_sample_test(generated, data, {.seed = 1}, {.normalise = true});
  std::cout << test.p_value << '\n';

  const sigrep::KernelOptions options{.scale = sigrep::fit_kernel_scale(data)};  // once
  auto [loss, by_generated, by_data] = sigrep::kernel_score_with_gradient(generated, data, options);
  // [/kernel_statistics]
  std::cout << loss << by_generated << by_data;
}

void kernel_learning(const KernelPaths& train, const Eigen::MatrixXd& targets,
                     const KernelPaths& test) {
  // [kernel_ridge]
  auto model = sigrep::fit_kernel_ridge(train, targets);
  auto predictions = model.predict(test);
  // [/kernel_ridge]
  std::cout << predictions;
}
