#pragma once

#include <sigrep/kernel/fit_scale.hpp>

// Distances between sets of paths. Unless the options have a scale, it is fitted to the second set,
// which should be the data; gradients treat it as a constant. No Gram matrix is stored.

namespace sigrep {

/// A statistic of two batches, and its gradients with a row per point (see `point_offsets`).
template <Real T>
struct StatisticWithGradient {
  double value = 0;  ///< The statistic.
  RowMatrix<T> x{};  ///< Its gradient by the first batch.
  RowMatrix<T> y{};  ///< By the second.
};

namespace detail {

enum class Statistic { score, mmd };

template <Real T>
void require_two_paths(const NamedPaths<T>& x) {
  require(x.paths.size() >= 2, x.label, ": expected at least two paths, got ", x.paths.size());
}

/// The mean kernel within x, less twice that between x and y, and for the MMD plus that within y.
template <Real T>
StatisticWithGradient<T> compare(Statistic statistic, const NamedPaths<T>& x,
                                 const NamedPaths<T>& y, const KernelOptions& given,
                                 const AnyKernel<T>& kernel, bool gradients) {
  require_two_paths(x);
  if (statistic == Statistic::mmd) require_two_paths(y);
  require(y.paths.size() > 0, y.label, ": expected at least one path");
  const KernelOptions options = with_scale(given, y, kernel);
  const auto add_up = [&](const NamedPaths<T>& a, const NamedPaths<T>& b, Pairing pairing,
                          double weight) {
    return kernel.run({a, b, pairing, {}, [=](Index, Index) { return weight; }, gradients},
                      options);
  };
  const double pairs = static_cast<double>(x.paths.size()) * static_cast<double>(y.paths.size());
  PairSums<T> between = add_up(x, y, Pairing::all, -2 / pairs);
  StatisticWithGradient<T> result{between.x.sum(), std::move(between.x_gradient),
                                  std::move(between.y_gradient)};
  const auto add_within = [&](const NamedPaths<T>& batch, RowMatrix<T>& gradient) {
    const auto count = static_cast<double>(batch.paths.size());
    const PairSums<T> within =
        add_up(batch, batch, Pairing::below_diagonal, 2 / (count * (count - 1)));
    result.value += within.x.sum();
    if (gradients) gradient += within.x_gradient + within.y_gradient;
  };
  add_within(x, result.x);
  if (statistic == Statistic::mmd) add_within(y, result.y);
  return result;
}

}  // namespace detail

/// The unbiased estimate of the squared maximum mean discrepancy: the mean of k(x_i, x_j) over
/// i != j, plus the same for y, less twice the mean of k(x_i, y_j). It can be negative.
template <PathBatch Xs, BatchLike<Xs> Ys>
double mmd(const Xs& xs, const Ys& ys, const KernelOptions& options = {},
           const detail::KernelFor<Xs>& kernel = {}) {
  return detail::compare(detail::Statistic::mmd, detail::named(xs, "xs"), detail::named(ys, "ys"),
                         options, kernel, false)
      .value;
}

/// The same with its gradients, from the same sweeps.
template <PathBatch Xs, BatchLike<Xs> Ys>
auto mmd_with_gradient(const Xs& xs, const Ys& ys, const KernelOptions& options = {},
                       const detail::KernelFor<Xs>& kernel = {}) {
  return detail::compare(detail::Statistic::mmd, detail::named(xs, "xs"), detail::named(ys, "ys"),
                         options, kernel, true);
}

/// The kernel score of a model's sample, averaged over the observed paths; lower is better. It is
/// the MMD without the term within `observed`, and so the cheaper loss for a generator.
template <PathBatch Xs, BatchLike<Xs> Ys>
double kernel_score(const Xs& sample, const Ys& observed, const KernelOptions& options = {},
                    const detail::KernelFor<Xs>& kernel = {}) {
  return detail::compare(detail::Statistic::score, detail::named(sample, "sample"),
                         detail::named(observed, "observed"), options, kernel, false)
      .value;
}

/// The same with its gradients.
template <PathBatch Xs, BatchLike<Xs> Ys>
auto kernel_score_with_gradient(const Xs& sample, const Ys& observed,
                                const KernelOptions& options = {},
                                const detail::KernelFor<Xs>& kernel = {}) {
  return detail::compare(detail::Statistic::score, detail::named(sample, "sample"),
                         detail::named(observed, "observed"), options, kernel, true);
}

}  // namespace sigrep
