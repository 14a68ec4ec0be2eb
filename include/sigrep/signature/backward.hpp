#pragma once

#include <cmath>
#include <limits>
#include <sigrep/algebra/rows.hpp>
#include <sigrep/signature/differentiate.hpp>
#include <sigrep/signature/direct_backward.hpp>

namespace sigrep {
namespace detail {

/// Whether level 1 of `signature` is the path's increment, up to generous rounding. The backward
/// pass undoes steps from the signature, so that of another path would give a wrong gradient.
template <Real T, int Dim>
bool belongs_to(const T* signature, PathView<T, Dim> path) {
  constexpr T tolerance = std::same_as<T, float> ? T(1e-3) : T(1e-6);
  const Index steps = step_count(path);
  for (int i = 0; i < Dim && steps > 0; ++i) {
    const T error = std::abs(signature[1 + i] - (path(steps, i) - path(0, i)));
    if (error <= tolerance * std::abs(signature[1 + i])) continue;
    T reach = 0;
    for (Index point = 1; point <= steps; ++point) {
      reach = std::max(reach, std::abs(path(point, i) - path(0, i)));
    }
    if (error > tolerance * reach) return false;
  }
  return signature[0] == 1;
}

/// Throws the reason why the gradient of this path is missing or not finite.
template <int Depth, PathBatch Batch, Real T>
[[noreturn]] void explain_gradient(const Batch& batch, Index path, const T* signature,
                                   const T* cotangent) {
  constexpr Index size = tensor_size<Batch::dim, Depth>;
  const std::string name = path_name(batch, path);
  require_finite_path_of(batch, path);
  require_finite_coefficients(signature, size, "signature of " + name);
  require_finite_coefficients(cotangent, size, "cotangent of " + name);
  require(belongs_to<T, Batch::dim>(signature, batch[path]), name,
          ": the signature given is not that of this path");
  fail<Divergence>(name, ": the gradient overflows; scale the path or the cotangent down");
}

/// The gradients of all points of a batch, from a row of signature and of cotangent for each path.
template <int Depth, PathBatch Batch, Real T>
Path<T, Batch::dim> differentiate(const Batch& batch, const T* signatures, const T* cotangents,
                                  Execution execution) {
  constexpr int dim = Batch::dim;
  constexpr Index size = tensor_size<dim, Depth>;
  constexpr bool closed_form = dim == 1 || Depth == 1;
  const auto explain = [&](Index path) {
    explain_gradient<Depth>(batch, path, signatures + path * size, cotangents + path * size);
  };
  require_thread_count(execution.threads);
  const Vector<Index> offsets = point_offsets(batch);
  Path<T, dim> gradients(offsets[batch.size()], dim);
  bool finite = true;
  for (Index path = 0; path < batch.size(); ++path) {
    const T* const signature = signatures + path * size;
    T* const gradient = gradients.data() + offsets[path] * dim;
    if (!belongs_to<T, dim>(signature, batch[path])) explain(path);
    if constexpr (closed_form) require_finite_path_of(batch, path);
    if (batch[path].rows() < 2) {
      std::fill_n(gradient, batch[path].size(), T(0));
    } else if constexpr (closed_form) {
      finite &= differentiate_closed_form<dim, Depth>(signature, cotangents + path * size, gradient,
                                                      step_count(batch[path]));
    }
  }
  if constexpr (!closed_form) {
    const Index steps = total_steps(batch);
    if (batch.size() == 1 && steps > 0 && steps <= 4 * lane_count<T>) {
      Peeler<T, dim, Depth>().write_step_gradients(batch[0], signatures, cotangents,
                                                   gradients.data());
      finite = step_to_point_gradients<dim>(gradients.data(), steps);
    } else {
      finite = differentiate_on_lanes<T, dim, Depth>(Plan<T, T>(batch), signatures, cotangents,
                                                     gradients.data(), execution.threads);
    }
  }
  for (Index path = 0; !finite && path < batch.size(); ++path) {
    if (!all_finite(gradients.data() + offsets[path] * dim, batch[path].size())) explain(path);
  }
  return gradients;
}

}  // namespace detail

/// The gradient of dot(cotangent, signature<Depth>(path)), shaped like the path.
/// `sig` is that signature. Working memory does not grow with the path's length.
template <class Derived, Real T, int Dim, int Depth>
Path<T, Dim> signature_backward(const Eigen::DenseBase<Derived>& path,
                                const Tensor<T, Dim, Depth>& sig,
                                const Tensor<T, Dim, Depth>& cotangent, Execution execution = {}) {
  const detail::SinglePath<Derived> batch(path);
  static_assert(Derived::ColsAtCompileTime == Dim && std::same_as<typename Derived::Scalar, T>,
                "sigrep: the path and its signature differ in dimension or in scalar");
  return detail::differentiate<Depth>(batch, sig.data(), cotangent.data(), execution);
}

/// The same for a batch, where `sigs` and `cotangents` have a row per path. The result has a row
/// per point, path after path (see `point_offsets`): its memory is laid out like a BatchView's.
template <int Depth, PathBatch Batch, class Sigs, class Cotangents>
auto signatures_backward(const Batch& batch, const Eigen::MatrixBase<Sigs>& sigs,
                         const Eigen::MatrixBase<Cotangents>& cotangents,
                         Execution execution = {}) {
  using Rows = detail::InputRows<typename Batch::Scalar>;
  constexpr Index size = tensor_size<Batch::dim, Depth>;
  const Rows sig_rows(sigs, "signatures", batch.size(), size);
  const Rows cotangent_rows(cotangents, "cotangents", batch.size(), size);
  return detail::differentiate<Depth>(batch, sig_rows[0], cotangent_rows[0], execution);
}

}  // namespace sigrep
