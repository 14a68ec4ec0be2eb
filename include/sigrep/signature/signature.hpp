#pragma once

#include <sigrep/algebra/tensor.hpp>
#include <sigrep/signature/integrate.hpp>

// Here and in the other batch functions the depth is a template argument, which fixes the shape at
// compile time, or an int argument, which leaves dimension and depth to run time. The form that
// ends in `_into` writes the result to the caller's memory, in C order.

namespace sigrep {
namespace detail {

/// The Tensor of a Shape.
template <class T, class S>
using TensorOf = Tensor<T, static_extent<decltype(S::dim)>, static_extent<decltype(S::depth)>>;

}  // namespace detail

///@{
/// The signature of a path up to a depth, as a Tensor. The path is any Eigen expression with a row
/// per point; for a fixed depth its column count must be known at compile time. Below two points
/// the result is the identity. A long path spreads over lanes and threads.
///
/// `signature<3, float>(prices)` computes in float from differences taken in the path's own scalar.
/// A NaN or an infinity throws InvalidInput, and an overflow Divergence.
template <class Scalar = void, class Derived, DepthArgument Depth>
auto signature(const Eigen::DenseBase<Derived>& path, Depth depth, Execution execution = {}) {
  const detail::SinglePath<Derived> one(path);
  auto shape = detail::shape_for(one, depth);
  detail::TensorOf<detail::ResultScalar<Scalar, detail::SinglePath<Derived>>, decltype(shape)>
      result(shape);
  detail::write_signatures(shape, detail::paths_of(one), result.data(), execution);
  return result;
}
template <int Depth, class Scalar = void, class Derived>
auto signature(const Eigen::DenseBase<Derived>& path, Execution execution = {}) {
  return signature<Scalar>(path, fixed_depth<Depth>, execution);
}
///@}

///@{
/// The signatures of a batch: a matrix with a row per path, level 0 first.
template <class Scalar = void, PathBatch Batch, DepthArgument Depth>
void signatures_into(const Batch& batch, Depth depth,
                     std::span<detail::ResultScalar<Scalar, Batch>> out, Execution execution = {}) {
  const auto shape = detail::shape_for(batch, depth);
  detail::write_signatures(shape, detail::paths_of(batch),
                           detail::checked_output(out, std::ssize(batch), shape.size), execution);
}
template <class Scalar = void, PathBatch Batch, DepthArgument Depth>
auto signatures(const Batch& batch, Depth depth, Execution execution = {}) {
  return detail::written_rows<detail::ResultScalar<Scalar, Batch>>(
      std::ssize(batch), detail::shape_for(batch, depth).size,
      [&](auto out) { signatures_into<Scalar>(batch, depth, out, execution); });
}
template <int Depth, class Scalar = void, PathBatch Batch>
auto signatures(const Batch& batch, Execution execution = {}) {
  return signatures<Scalar>(batch, fixed_depth<Depth>, execution);
}
///@}

}  // namespace sigrep
