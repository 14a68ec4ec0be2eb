#pragma once

#include <cstdint>
#include <sigrep/core/random.hpp>
#include <sigrep/kernel/mmd.hpp>
#include <sigrep/learn/product.hpp>

namespace sigrep {

/// The random relabellings of a two-sample test.
struct Permutations {
  Index count = 999;       ///< The least p-value is 1 / (count + 1).
  std::uint64_t seed = 0;  ///< The same seed gives the same p-value.
};

/// The outcome of `two_sample_test`.
struct TwoSampleTest {
  double statistic = 0;       ///< The unbiased squared MMD.
  double p_value = 1;         ///< The share of labellings, the true one too, with at least that.
  Vector<double> permuted{};  ///< The statistic under each relabelling.
  Vector<double> scale{};     ///< The factors of the channels, as given or fitted.
};

namespace detail {

/// The statistic for each row of `in_x`, which is 1 for the `xs` paths that count as x.
inline Vector<double> labelled_mmds(const RowMatrix<double>& off_diagonal,
                                    const RowMatrix<double>& in_x, Index xs, int threads) {
  const auto m = static_cast<double>(xs), n = static_cast<double>(off_diagonal.rows() - xs);
  const RowMatrix<double> with_x = product<double>(in_x, off_diagonal, threads);
  const Eigen::ArrayXd xx = with_x.cwiseProduct(in_x).rowwise().sum();
  const Eigen::ArrayXd xy = with_x.rowwise().sum().array() - xx;
  const Eigen::ArrayXd yy = off_diagonal.sum() - xx - 2 * xy;
  return xx / (m * (m - 1)) + yy / (n * (n - 1)) - 2 * xy / (m * n);
}

inline TwoSampleTest permutation_test(RowMatrix<double> pooled, Index xs, Permutations permutations,
                                      int threads) {
  // A constant cancels in the statistic, and taking it off first keeps the digits.
  const Index size = pooled.rows();
  pooled.array() -= pooled.mean();
  pooled.diagonal().setZero();
  Vector<double> labels = Vector<double>::Zero(size);
  labels.head(xs).setOnes();
  TwoSampleTest test{labelled_mmds(pooled, labels.transpose(), xs, threads)[0]};
  test.permuted.resize(permutations.count);
  Random random(permutations.seed);
  constexpr Index batch = 1024;
  for (Index first = 0; first < permutations.count; first += batch) {
    RowMatrix<double> in_x(std::min(batch, permutations.count - first), size);
    for (Index row = 0; row < in_x.rows(); ++row) {
      random.shuffle(labels);
      in_x.row(row) = labels.transpose();
    }
    test.permuted.segment(first, in_x.rows()) = labelled_mmds(pooled, in_x, xs, threads);
  }
  const double rounding = 1e-12 * pooled.cwiseAbs().mean();  // ties count against rejection
  const Index as_large = (test.permuted.array() >= test.statistic - rounding).count();
  test.p_value = static_cast<double>(as_large + 1) / static_cast<double>(permutations.count + 1);
  return test;
}

template <Real T>
TwoSampleTest test_paths(const NamedPaths<T>& x, const NamedPaths<T>& y, Permutations permutations,
                         const KernelOptions& given, const AnyKernel<T>& kernel) {
  require_two_paths(x);
  require_two_paths(y);
  require_same_channels(x, y);
  require(permutations.count >= 1 && permutations.count <= 10'000'000,
          "permutations: expected 1 to 10000000, got ", permutations.count);
  // A kernel's error depends on its lane-mates. In a random order it cannot follow the labels.
  const Index xs = x.paths.size(), size = xs + y.paths.size();
  Vector<Index> order = Vector<Index>::LinSpaced(size, 0, size - 1);
  Random(permutations.seed, 1).shuffle(order);
  NamedPaths<T> both{Paths<T>(x.paths.dim()), "xs and ys"};
  for (const Index path : order) both.paths.add(path < xs ? x.paths[path] : y.paths[path - xs]);
  both.own_name = [&](Index at) {
    return order[at] < xs ? x.name(order[at]) : y.name(order[at] - xs);
  };
  const KernelOptions options = with_scale(given, both, kernel);
  RowMatrix<double> pooled(size, size);
  const auto store = [&](Index i, Index j, T value) {
    pooled(order[i], order[j]) = pooled(order[j], order[i]) = value;
  };
  kernel.run({both, both, Pairing::lower_triangle, store}, options);
  TwoSampleTest test = permutation_test(std::move(pooled), xs, permutations, options.threads);
  test.scale = options.scale.factors(x.paths.dim());
  return test;
}

}  // namespace detail

/// Tests whether two sets of independent paths come from one law, by permuting their labels. An
/// unset scale is fitted to both sets together, which keeps the level of the test exact.
template <PathBatch Xs, BatchLike<Xs> Ys>
TwoSampleTest two_sample_test(const Xs& xs, const Ys& ys, Permutations permutations = {},
                              const KernelOptions& options = {},
                              const detail::KernelFor<Xs>& kernel = {}) {
  return detail::test_paths(detail::named(xs, "xs"), detail::named(ys, "ys"), permutations, options,
                            kernel);
}

}  // namespace sigrep
