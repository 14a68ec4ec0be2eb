#pragma once

#include <cmath>
#include <limits>
#include <sigrep/algebra/rows.hpp>
#include <sigrep/signature/differentiate.hpp>
#include <sigrep/signature/direct_backward.hpp>

namespace sigrep {
namespace detail {

/// Whether level 1 of a path's signature is the path's increment, up to generous rounding. The
/// backward pass undoes steps from the signature, so that of another path would give a wrong
/// gradient.
template <Real T>
bool belongs_to(TensorRows<T> signatures, const Paths<T>& paths, Index row) {
  const Points<T> path = paths[row];
  const int dim = paths.dim();
  const T* const increment = signatures.from_level_one(row);
  constexpr T tolerance = std::same_as<T, float> ? T(1e-3) : T(1e-6);
  const Index steps = path.steps();
  for (int i = 0; i < dim && steps > 0; ++i) {
    const auto offset = [&](Index point) { return path.data[point * dim + i] - path.data[i]; };
    const T error = std::abs(increment[i] - offset(steps));
    if (error <= tolerance * std::abs(increment[i])) continue;
    T reach = 0;
    for (Index point = 1; point <= steps; ++point) reach = std::max(reach, std::abs(offset(point)));
    if (error > tolerance * reach) return false;
  }
  return signatures.first == 1 || signatures[row][0] == 1;
}

/// Throws the reason why the gradient of this path is missing or not finite.
template <Real T>
[[noreturn]] void explain_gradient(const Paths<T>& paths, Index path, TensorRows<T> signatures,
                                   TensorRows<T> cotangents) {
  const std::string name = paths.name(path);
  paths.require_finite(path);
  require_finite_coefficients(signatures[path], signatures.width(), "signature of " + name);
  require_finite_coefficients(cotangents[path], cotangents.width(), "cotangent of " + name);
  require(belongs_to(signatures, paths, path), name,
          ": the signature given is not that of this path");
  fail_gradient_overflow(name);
}

/// Up to this many steps, one path is peeled faster than the lanes take it. Peeling has no set-up,
/// but its vectors run along the letters, and at a run-time shape short rows are mostly overhead.
template <Real T, class S>
Index max_peeled_steps(S shape) {
  const Index most = 4 * lane_count<T>;
  return is_fixed<decltype(shape.dim)> ? most : std::min(most, Index{3} * shape.dim);
}

/// Writes the gradients of all points, from a row of signature and of cotangent for each path.
template <class S, Real T>
void differentiate(S shape, const Paths<T>& paths, TensorRows<T> signatures,
                   TensorRows<T> cotangents, T* gradients, Execution execution) {
  const int dim = shape.dim;
  const bool closed_form = has_closed_form(shape);
  require_thread_count(execution.threads);
  bool finite = true;
  for (Index path = 0, at = 0; path < paths.size(); at += paths[path++].count * dim) {
    if (!belongs_to(signatures, paths, path)) explain_gradient(paths, path, signatures, cotangents);
    if (closed_form) paths.require_finite(path);
    if (paths[path].count < 2) {
      std::fill_n(gradients + at, paths[path].count * dim, T(0));
    } else if (closed_form) {
      finite &= differentiate_closed_form(shape, signatures.from_level_one(path),
                                          cotangents.from_level_one(path), gradients + at,
                                          paths[path].steps());
    }
  }
  if constexpr (may_walk<S>) {
    const Index steps = paths.steps();
    if (!closed_form && paths.size() == 1 && steps > 0 && steps <= max_peeled_steps<T>(shape)) {
      write_peeled_gradients(shape, paths[0], signatures, cotangents, gradients);
      finite = step_to_point_gradients(dim, gradients, steps);
    } else if (!closed_form) {
      finite = differentiate_on_lanes(TensorWords<T, S>(shape, shape.depth), paths, signatures,
                                      cotangents, gradients, execution.threads);
    }
  }
  if (!finite)
    explain_gradient(paths, first_bad_gradient(paths, gradients), signatures, cotangents);
}

/// The gradient of one path, shaped like it.
template <class Derived, Real T, int Dim, int Depth>
auto differentiate_one(const SinglePath<Derived>& one, const Tensor<T, Dim, Depth>& sig,
                       const Tensor<T, Dim, Depth>& cotangent, Execution execution) {
  static_assert((Dim == dynamic || Derived::ColsAtCompileTime == Dim) &&
                    std::same_as<typename Derived::Scalar, T>,
                "sigrep: the path and its signature differ in dimension or in scalar");
  const auto shape = kernel_shape(sig, cotangent);
  require(one.channels() == shape.dim, "path: expected the ", int{shape.dim},
          " channels of its signature, got ", one.channels());
  return written_gradients(one, shape.dim, [&](std::span<T> out) {
    differentiate(shape, paths_of(one), {sig.data(), shape.size}, {cotangent.data(), shape.size},
                  out.data(), execution);
  });
}

}  // namespace detail

/// The gradient of dot(cotangent, signature(path)), shaped like the path.
/// `sig` is that signature. Working memory does not grow with the path's length.
template <class Derived, Real T, int Dim, int Depth>
auto signature_backward(const Eigen::DenseBase<Derived>& path, const Tensor<T, Dim, Depth>& sig,
                        const Tensor<T, Dim, Depth>& cotangent, Execution execution = {}) {
  return detail::differentiate_one(detail::SinglePath<Derived>(path), sig, cotangent, execution);
}

///@{
/// The same for a batch, where `sigs` and `cotangents` have a row per path, with or without level
/// 0. The result has a row per point, path after path (see `point_offsets`): its memory is laid out
/// like a BatchView's.
template <PathBatch Batch, DepthArgument Depth, class Sigs, class Cotangents>
void signatures_backward_into(const Batch& batch, Depth depth, const Eigen::MatrixBase<Sigs>& sigs,
                              const Eigen::MatrixBase<Cotangents>& cotangents,
                              std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  using Rows = detail::InputTensors<BatchScalar<Batch>>;
  const auto shape = detail::shape_for(batch, depth);
  const auto paths = detail::paths_of(batch);
  const Rows sig_rows(sigs, "signatures", paths.size(), shape.size);
  const Rows cotangent_rows(cotangents, "cotangents", paths.size(), shape.size);
  detail::differentiate(shape, paths, sig_rows.rows(), cotangent_rows.rows(),
                        detail::checked_output(out, paths.points(), paths.dim()), execution);
}
template <PathBatch Batch, DepthArgument Depth, class Sigs, class Cotangents>
auto signatures_backward(const Batch& batch, Depth depth, const Eigen::MatrixBase<Sigs>& sigs,
                         const Eigen::MatrixBase<Cotangents>& cotangents,
                         Execution execution = {}) {
  return detail::written_gradients(batch, detail::shape_for(batch, depth).dim, [&](auto out) {
    signatures_backward_into(batch, depth, sigs, cotangents, out, execution);
  });
}
template <int Depth, PathBatch Batch, class Sigs, class Cotangents>
auto signatures_backward(const Batch& batch, const Eigen::MatrixBase<Sigs>& sigs,
                         const Eigen::MatrixBase<Cotangents>& cotangents,
                         Execution execution = {}) {
  return signatures_backward(batch, fixed_depth<Depth>, sigs, cotangents, execution);
}
///@}

}  // namespace sigrep
