#pragma once

#include <sigrep/algebra/lie.hpp>
#include <sigrep/signature/backward.hpp>
#include <sigrep/signature/signature.hpp>

namespace sigrep {

/// The log-signature of a path in the basis `B`. The arguments are those of `signature`.
template <int Depth, Basis B, class Scalar = void, class Derived>
auto log_signature(const Eigen::DenseBase<Derived>& path, Execution execution = {}) {
  using T = detail::ResultScalar<Scalar, Derived>;
  const detail::SinglePath<Derived> batch(path);
  constexpr int dim = Derived::ColsAtCompileTime;
  LogSignature<T, dim, Depth, B> result;
  detail::integrate<T, Depth, detail::LogOutput<T, dim, Depth, B>>(batch, result.data(), execution);
  return result;
}

/// The log-signatures of a batch: a matrix with a row per path.
template <int Depth, Basis B, class Scalar = void, PathBatch Batch>
auto log_signatures(const Batch& batch, Execution execution = {}) {
  using T = detail::ResultScalar<Scalar, Batch>;
  return detail::integrate_rows<T, Depth, detail::LogOutput<T, Batch::dim, Depth, B>>(batch,
                                                                                      execution);
}

/// The gradient of the sum of cotangent times log-signature, shaped like the path.
template <class Derived, Real T, int Dim, int Depth, Basis B>
Path<T, Dim> log_signature_backward(const Eigen::DenseBase<Derived>& path,
                                    const LogSignature<T, Dim, Depth, B>& cotangent,
                                    Execution execution = {}) {
  const detail::SinglePath<Derived> batch(path);  // so that both passes share any copy
  const Tensor<T, Dim, Depth> sig = signature<Depth>(batch[0], execution);
  Tensor<T, Dim, Depth> pulled;
  detail::LogPullback<T, Dim, Depth, B>().add(sig.data(), cotangent.data(), pulled.data());
  return signature_backward(batch[0], sig, pulled, execution);
}

/// The same for a batch, with a row of `cotangents` per path; see `signatures_backward`.
template <int Depth, Basis B, PathBatch Batch, class Cotangents>
auto log_signatures_backward(const Batch& batch, const Eigen::MatrixBase<Cotangents>& cotangents,
                             Execution execution = {}) {
  using T = typename Batch::Scalar;
  const detail::InputRows<T> rows(cotangents, "cotangents", batch.size(),
                                  log_signature_size<Batch::dim, Depth>);
  const RowMatrix<T> sigs = signatures<Depth>(batch, execution);
  RowMatrix<T> pulled = RowMatrix<T>::Zero(sigs.rows(), sigs.cols());
  detail::for_each_row<detail::LogPullback<T, Batch::dim, Depth, B>>(
      sigs.rows(), sigs.cols(), execution, [&](Index path, auto& pullback) {
        pullback.add(&sigs(path, 0), rows[path], &pulled(path, 0));
      });
  return signatures_backward<Depth>(batch, sigs, pulled, execution);
}

}  // namespace sigrep
