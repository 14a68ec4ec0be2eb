#pragma once

#include <sigrep/kernel/any_kernel.hpp>

// Kernels of pairs and of batches, with their gradients. A NaN or an infinity in a path throws
// InvalidInput, and an overflow Divergence.

namespace sigrep {

/// Gradients by two paths, shaped like them, or by two batches, with a row per point, path after
/// path (see `point_offsets`).
template <Real T>
struct PairGradients {
  RowMatrix<T> x{};  ///< By the first argument.
  RowMatrix<T> y{};  ///< By the second.
};

namespace detail {

template <Real T>
bool is_same_memory(const Paths<T>& x, const Paths<T>& y) {
  bool same = x.size() == y.size() && x.dim() == y.dim();
  for (Index path = 0; same && path < x.size(); ++path) {
    same = x[path].data == y[path].data && x[path].count == y[path].count;
  }
  return same;
}

template <Real T>
RowMatrix<T> gram_of(const NamedPaths<T>& x, const NamedPaths<T>& y, const KernelOptions& options,
                     const AnyKernel<T>& kernel) {
  RowMatrix<T> matrix(x.paths.size(), y.paths.size());
  const bool symmetric = is_same_memory(x.paths, y.paths);
  const auto store = [&](Index i, Index j, T value) {
    matrix(i, j) = value;
    if (symmetric) matrix(j, i) = value;
  };
  kernel.run({x, symmetric ? x : y, symmetric ? Pairing::lower_triangle : Pairing::all, store},
             options);
  return matrix;
}

template <Real T>
PairJob<T> matched_job(const NamedPaths<T>& x, const NamedPaths<T>& y) {
  require(y.paths.size() == x.paths.size(), y.label, ": expected a path for each of the ",
          x.paths.size(), " of ", x.label, ", got ", y.paths.size());
  return {x, y, Pairing::matched};
}

template <Real T>
Vector<T> matched_kernels(const NamedPaths<T>& x, const NamedPaths<T>& y,
                          const KernelOptions& options, const AnyKernel<T>& kernel) {
  Vector<T> values(x.paths.size());
  PairJob<T> job = matched_job(x, y);
  job.store = [&](Index i, Index /*j*/, T value) { values[i] = value; };
  kernel.run(job, options);
  return values;
}

/// The gradients of a job's sum, with a weight for each pair from a matrix of cotangents.
template <Real T>
PairGradients<T> weighted_gradients(PairJob<T> job, const RowMatrix<T>& cotangents,
                                    const KernelOptions& options, const AnyKernel<T>& kernel) {
  const Index rows = job.x.paths.size();
  const Index cols = job.pairing == Pairing::matched ? 1 : job.y.paths.size();
  require(cotangents.rows() == rows && cotangents.cols() == cols, "cotangents: expected ", rows,
          " by ", cols, ", got ", cotangents.rows(), " by ", cotangents.cols());
  require(all_finite(cotangents.data(), cotangents.size()), "cotangents: expected finite numbers");
  job.weight = [&, pairing = job.pairing](Index i, Index j) -> double {
    if (pairing == Pairing::matched) return cotangents(i, 0);
    return cotangents(i, j) + (pairing == Pairing::all || i == j ? 0 : cotangents(j, i));
  };
  job.gradients = true;
  PairSums<T> sums = kernel.run(job, options);
  return {std::move(sums.x_gradient), std::move(sums.y_gradient)};
}

}  // namespace detail

/// The inner product of the whole signatures of two paths, which are Eigen expressions with a row
/// per point. It takes time in the product of their lengths, and memory in their sum.
template <class X, class Y>
  requires std::same_as<typename X::Scalar, typename Y::Scalar>
auto signature_kernel(const Eigen::DenseBase<X>& x, const Eigen::DenseBase<Y>& y,
                      const KernelOptions& options = {},
                      const AnyKernel<typename X::Scalar>& kernel = {}) {
  const detail::SinglePath<X> first(x);
  const detail::SinglePath<Y> second(y);
  return detail::matched_kernels(detail::named(first, "x"), detail::named(second, "y"), options,
                                 kernel)[0];
}

/// Its gradients.
template <class X, class Y>
  requires std::same_as<typename X::Scalar, typename Y::Scalar>
auto signature_kernel_backward(const Eigen::DenseBase<X>& x, const Eigen::DenseBase<Y>& y,
                               const KernelOptions& options = {},
                               const AnyKernel<typename X::Scalar>& kernel = {}) {
  using T = typename X::Scalar;
  const detail::SinglePath<X> first(x);
  const detail::SinglePath<Y> second(y);
  return detail::weighted_gradients<T>(
      detail::matched_job(detail::named(first, "x"), detail::named(second, "y")),
      RowMatrix<T>::Ones(1, 1), options, kernel);
}

/// The vector of k(xs[i], ys[i]).
template <PathBatch Xs, BatchLike<Xs> Ys>
auto signature_kernels(const Xs& xs, const Ys& ys, const KernelOptions& options = {},
                       const detail::KernelFor<Xs>& kernel = {}) {
  return detail::matched_kernels(detail::named(xs, "xs"), detail::named(ys, "ys"), options, kernel);
}

/// The gradients of its dot product with a column of cotangents.
template <PathBatch Xs, BatchLike<Xs> Ys, class Cotangents>
auto signature_kernels_backward(const Xs& xs, const Ys& ys,
                                const Eigen::MatrixBase<Cotangents>& cotangents,
                                const KernelOptions& options = {},
                                const detail::KernelFor<Xs>& kernel = {}) {
  return detail::weighted_gradients<BatchScalar<Xs>>(
      detail::matched_job(detail::named(xs, "xs"), detail::named(ys, "ys")), cotangents, options,
      kernel);
}

/// The matrix of k(xs[i], ys[j]).
template <PathBatch Xs, BatchLike<Xs> Ys>
auto gram(const Xs& xs, const Ys& ys, const KernelOptions& options = {},
          const detail::KernelFor<Xs>& kernel = {}) {
  return detail::gram_of(detail::named(xs, "xs"), detail::named(ys, "ys"), options, kernel);
}

/// That of one batch, which is exactly symmetric and costs half.
template <PathBatch Xs>
auto gram(const Xs& xs, const KernelOptions& options = {},
          const detail::KernelFor<Xs>& kernel = {}) {
  const auto x = detail::named(xs, "xs");
  return detail::gram_of(x, x, options, kernel);
}

/// The gradients of the sum of cotangents(i, j) k(xs[i], ys[j]).
template <PathBatch Xs, BatchLike<Xs> Ys, class Cotangents>
auto gram_backward(const Xs& xs, const Ys& ys, const Eigen::MatrixBase<Cotangents>& cotangents,
                   const KernelOptions& options = {}, const detail::KernelFor<Xs>& kernel = {}) {
  return detail::weighted_gradients<BatchScalar<Xs>>(
      {detail::named(xs, "xs"), detail::named(ys, "ys")}, cotangents, options, kernel);
}

/// The same for one batch, as one matrix with a row per point.
template <PathBatch Xs, class Cotangents>
RowMatrix<BatchScalar<Xs>> gram_backward(const Xs& xs,
                                         const Eigen::MatrixBase<Cotangents>& cotangents,
                                         const KernelOptions& options = {},
                                         const detail::KernelFor<Xs>& kernel = {}) {
  const auto x = detail::named(xs, "xs");
  const auto both = detail::weighted_gradients<BatchScalar<Xs>>(
      {x, x, detail::Pairing::lower_triangle}, cotangents, options, kernel);
  return both.x + both.y;
}

}  // namespace sigrep
