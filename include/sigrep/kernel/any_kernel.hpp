#pragma once

#include <cmath>
#include <functional>
#include <sigrep/kernel/sweep_pairs.hpp>
#include <sigrep/kernel/truncated.hpp>

namespace sigrep {
namespace detail {

template <Real T, StaticKernel<T> Static>
PairSums<T> run_job(const PairJob<T>& job, const KernelOptions& options, const Static& kernel) {
  return sweep_pairs(job, {table_kernel<T>(kernel), std::nullopt, tolerance_of<T>(options)},
                     options);
}

}  // namespace detail

/// A static kernel, or one that is Truncated. Every function of this folder takes it as its last
/// argument, and it is LinearKernel by default. Only the kinds that a program names are compiled.
template <Real T>
class AnyKernel {
  using Job = detail::PairJob<T>;
  using Sums = detail::PairSums<T>;

 public:
  /// Keeps a copy of the kernel.
  template <class Kernel = LinearKernel>
    requires requires(const Job& job, const Kernel& kernel) { detail::run_job(job, {}, kernel); }
  AnyKernel(const Kernel& kernel = {})
      : run_([kernel](const Job& job, const KernelOptions& options) {
          return detail::run_job(job, options, kernel);
        }) {
    if constexpr (requires { Truncated{kernel.depth, kernel.kernel}; }) depth_ = kernel.depth;
  }

  /// The depth of a Truncated kernel, and otherwise 0.
  int depth() const { return depth_; }

  /// Checks and runs a job; this is for the library's own functions.
  Sums run(const Job& job, const KernelOptions& options) const {
    const int dim = job.x.paths.dim();
    detail::require_same_channels(job.x, job.y);
    require_thread_count(options.threads);
    detail::tolerance_of<T>(options);
    job.x.require_finite();
    job.y.require_finite();
    if (job.x.paths.size() == 0 || job.y.paths.size() == 0) {
      return {Vector<double>::Zero(job.x.paths.size()), Vector<double>::Zero(job.y.paths.size()),
              RowMatrix<T>::Zero(job.x.paths.points(), dim),
              RowMatrix<T>::Zero(job.y.paths.points(), dim)};
    }
    return options.normalise ? run_normalised(job, options) : run_(job, options);
  }

 private:
  /// k(x, y) / (|x| |y|), with |x|^2 = k(x, x). Its derivative by |x|^2 is its value over -2 |x|^2.
  Sums run_normalised(const Job& job, KernelOptions options) const {
    options.tolerance = detail::tolerance_of<T>(options) / 2;  // the norms err too
    const auto inverse_norms = [&](const detail::NamedPaths<T>& batch) {
      Vector<double> inverses(batch.paths.size());
      Job diagonal{batch, batch, detail::Pairing::matched};
      diagonal.store = [&](Index i, Index /*j*/, T square) {
        if (square <= 0) diagonal.fail_too_large(i, i);  // it is at least 1, but for rounding
        inverses[i] = 1 / std::sqrt(double{square});
      };
      run_(diagonal, options);
      return inverses;
    };
    const bool one_batch = &job.x == &job.y;
    const Vector<double> x = inverse_norms(job.x), y = one_batch ? x : inverse_norms(job.y);

    Job inner = job;
    if (job.store) {
      inner.store = [&](Index i, Index j, T value) {
        job.store(i, j, one_batch && i == j ? 1 : static_cast<T>(value * x[i] * y[j]));
      };
    }
    if (job.weight) inner.weight = [&](Index i, Index j) { return job.weight(i, j) * x[i] * y[j]; };
    Sums sums = run_(inner, options);
    if (!job.gradients) return sums;

    const auto through_norms = [&](const detail::NamedPaths<T>& batch, const Vector<double>& totals,
                                   const Vector<double>& inverses) -> RowMatrix<T> {
      const auto weight = [&](Index i, Index /*j*/) {
        return -totals[i] * inverses[i] * inverses[i];
      };
      return run_({batch, batch, detail::Pairing::matched, {}, weight, true}, options).x_gradient;
    };
    sums.x_gradient += through_norms(job.x, sums.x, x);
    sums.y_gradient += through_norms(job.y, sums.y, y);
    return sums;
  }

  std::function<Sums(const Job&, const KernelOptions&)> run_;
  int depth_ = 0;
};

namespace detail {

/// The kernel argument of a function on this batch.
template <PathBatch Batch>
using KernelFor = AnyKernel<BatchScalar<Batch>>;

}  // namespace detail

/// A second batch, which must have the scalar of the first.
template <class Ys, class Xs>
concept BatchLike = PathBatch<Ys> && std::same_as<BatchScalar<Ys>, BatchScalar<Xs>>;

}  // namespace sigrep
