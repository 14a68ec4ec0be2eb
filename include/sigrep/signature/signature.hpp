#pragma once

#include <sigrep/algebra/tensor.hpp>
#include <sigrep/signature/integrate.hpp>

namespace sigrep {
namespace detail {

/// The scalar that the caller named, or else that of the input.
template <class Named, class Input>
using ResultScalar = std::conditional_t<std::is_void_v<Named>, typename Input::Scalar, Named>;

}  // namespace detail

/// The signature of a path up to level `Depth`, as a Tensor. The path is any Eigen expression with
/// a row per point and a column count known at compile time; below two points the result is the
/// identity. A long path spreads over lanes and threads.
///
/// `signature<3, float>(prices)` computes in float from differences taken in the path's own scalar.
/// A NaN or an infinity throws InvalidInput, and an overflow Divergence.
template <int Depth, class Scalar = void, class Derived>
auto signature(const Eigen::DenseBase<Derived>& path, Execution execution = {}) {
  const detail::SinglePath<Derived> batch(path);
  using T = detail::ResultScalar<Scalar, Derived>;
  constexpr int dim = Derived::ColsAtCompileTime;
  Tensor<T, dim, Depth> result;
  detail::integrate<T, Depth, detail::SignatureOutput<dim, Depth>>(batch, result.data(), execution);
  return result;
}

/// The signatures of a batch: a matrix with a row per path, level 0 first.
template <int Depth, class Scalar = void, PathBatch Batch>
auto signatures(const Batch& batch, Execution execution = {}) {
  using T = detail::ResultScalar<Scalar, Batch>;
  return detail::integrate_rows<T, Depth, detail::SignatureOutput<Batch::dim, Depth>>(batch,
                                                                                      execution);
}

}  // namespace sigrep
