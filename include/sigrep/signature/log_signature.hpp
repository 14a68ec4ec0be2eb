#pragma once

#include <sigrep/algebra/lie.hpp>
#include <sigrep/signature/backward.hpp>
#include <sigrep/signature/signature.hpp>

namespace sigrep {
namespace detail {

template <Real T, class S, Real Source>
void write_log_signatures(S shape, Basis basis, const Paths<Source>& paths, T* out,
                          Execution execution) {
  const LogOutput<T, S> output(shape, basis);
  if (try_integrate(shape, shape.depth - fixed<1>, output, paths, out, execution)) return;
  explain_failure<T>(shape, paths, first_bad_row(out, output.width()));
}

/// The number of Lyndon words of a shape. The table is needed anyway, and counting takes divisions.
template <class S>
Index log_width(S shape) {
  return cached_table<LyndonIndex>(shape).size();
}

}  // namespace detail

///@{
/// The log-signature of a path in the basis `B`. The arguments are those of `signature`.
template <Basis B, class Scalar = void, class Derived, DepthArgument Depth>
auto log_signature(const Eigen::DenseBase<Derived>& path, Depth depth, Execution execution = {}) {
  const detail::SinglePath<Derived> one(path);
  const auto shape = detail::shape_for(one, depth);
  LogSignature<detail::ResultScalar<Scalar, detail::SinglePath<Derived>>,
               detail::static_extent<decltype(shape.dim)>, detail::static_extent<Depth>, B>
      result(shape);
  detail::write_log_signatures(shape, B, detail::paths_of(one), result.data(), execution);
  return result;
}
template <int Depth, Basis B, class Scalar = void, class Derived>
auto log_signature(const Eigen::DenseBase<Derived>& path, Execution execution = {}) {
  return log_signature<B, Scalar>(path, fixed_depth<Depth>, execution);
}
///@}

///@{
/// The log-signatures of a batch: a matrix with a row per path.
template <class Scalar = void, PathBatch Batch, DepthArgument Depth>
void log_signatures_into(const Batch& batch, Depth depth, Basis basis,
                         std::span<detail::ResultScalar<Scalar, Batch>> out,
                         Execution execution = {}) {
  const auto shape = detail::shape_for(batch, depth);
  auto* const rows = detail::checked_output(out, std::ssize(batch), detail::log_width(shape));
  detail::write_log_signatures(shape, basis, detail::paths_of(batch), rows, execution);
}
template <class Scalar = void, PathBatch Batch, DepthArgument Depth>
auto log_signatures(const Batch& batch, Depth depth, Basis basis, Execution execution = {}) {
  return detail::written_rows<detail::ResultScalar<Scalar, Batch>>(
      std::ssize(batch), detail::log_width(detail::shape_for(batch, depth)),
      [&](auto out) { log_signatures_into<Scalar>(batch, depth, basis, out, execution); });
}
template <int Depth, Basis B, class Scalar = void, PathBatch Batch>
auto log_signatures(const Batch& batch, Execution execution = {}) {
  return log_signatures<Scalar>(batch, fixed_depth<Depth>, B, execution);
}
///@}

/// The gradient of the sum of cotangent times log-signature, shaped like the path.
template <class Derived, Real T, int Dim, int Depth, Basis B>
auto log_signature_backward(const Eigen::DenseBase<Derived>& path,
                            const LogSignature<T, Dim, Depth, B>& cotangent,
                            Execution execution = {}) {
  const detail::SinglePath<Derived> one(path);  // so that both passes share any copy
  const auto sig = signature(one[0], kernel_shape(cotangent).depth, execution);
  const auto shape = kernel_shape(cotangent, sig);
  Tensor<T, Dim, Depth> pulled(shape);
  detail::LogPullback<T, detail::Shape<Dim, Depth>>(shape, B).add(sig.data(), cotangent.data(),
                                                                  pulled.data());
  return detail::differentiate_one(one, sig, pulled, execution);
}

///@{
/// The same for a batch, with a row of `cotangents` per path; see `signatures_backward`.
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
void log_signatures_backward_into(const Batch& batch, Depth depth, Basis basis,
                                  const Eigen::MatrixBase<Cotangents>& cotangents,
                                  std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  using T = BatchScalar<Batch>;
  auto shape = detail::shape_for(batch, depth);
  const detail::InputRows<T> rows(cotangents, "cotangents", std::ssize(batch),
                                  detail::log_width(shape));
  const RowMatrix<T> sigs = signatures(batch, depth, execution);
  RowMatrix<T> pulled = RowMatrix<T>::Zero(sigs.rows(), sigs.cols());
  const auto pull = [&](Index path, auto& pullback) {
    pullback.add(&sigs(path, 0), rows[path], &pulled(path, 0));
  };
  detail::for_each_row<detail::LogPullback<T, decltype(shape)>>(sigs.rows(), sigs.cols(), execution,
                                                                pull, shape, basis);
  signatures_backward_into(batch, depth, sigs, pulled, out, execution);
}
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
auto log_signatures_backward(const Batch& batch, Depth depth, Basis basis,
                             const Eigen::MatrixBase<Cotangents>& cotangents,
                             Execution execution = {}) {
  return detail::written_gradients(batch, detail::shape_for(batch, depth).dim, [&](auto out) {
    log_signatures_backward_into(batch, depth, basis, cotangents, out, execution);
  });
}
template <int Depth, Basis B, PathBatch Batch, class Cotangents>
auto log_signatures_backward(const Batch& batch, const Eigen::MatrixBase<Cotangents>& cotangents,
                             Execution execution = {}) {
  return log_signatures_backward(batch, fixed_depth<Depth>, B, cotangents, execution);
}
///@}

}  // namespace sigrep
