#pragma once

#include <sigrep/data/transforms.hpp>
#include <utility>
#include <vector>

// The transforms as objects, which compose with `|` and have a backward pass. Each is affine in the
// path, so its backward pass needs the cotangent alone.

namespace sigrep {

/// A map of paths with a backward pass.
///
/// - `transform(path)` is the new path, and `points(n)` its length for a path of n points.
/// - `backward(cotangent)` takes a matrix shaped like the new path, and returns the gradient of
///   the sum of their products, shaped like the old one.
template <class F>
concept PathTransform = requires(const F& transform, const Path<double>& path, Index points) {
  transform(path);
  transform.backward(path);
  { transform.points(points) } -> std::convertible_to<Index>;
};

namespace detail {

/// The gradient's path, where a transform made `Times` times the channels and `Extra` more.
template <int Times, int Extra, class Derived>
auto gradient_like(const Eigen::MatrixBase<Derived>& cotangent, Index points, const char* name) {
  constexpr int cols = Derived::ColsAtCompileTime;
  require(points >= 0 && cotangent.cols() > Extra && (cotangent.cols() - Extra) % Times == 0, name,
          ": no path gives a result of ", cotangent.rows(), " points and ", cotangent.cols(),
          " channels");
  using Gradient =
      Path<typename Derived::Scalar, cols == dynamic ? dynamic : (cols - Extra) / Times>;
  return Gradient(points, (cotangent.cols() - Extra) / Times);
}

/// The cotangent without the points and channels that a transform added.
template <int Extra, class Derived>
auto inner_block(const Eigen::MatrixBase<Derived>& cotangent, Index before, Index after,
                 const char* name) {
  auto gradient = gradient_like<1, Extra>(cotangent, cotangent.rows() - before - after, name);
  if (gradient.size() > 0)
    gradient = cotangent.block(before, Extra, gradient.rows(), gradient.cols());
  return gradient;
}

}  // namespace detail

/// `add_time` as a PathTransform. Its backward pass also serves times that were given.
struct AddTime {
  ///@{
  /// See PathTransform.
  auto operator()(const auto& path) const { return add_time(path); }
  Index points(Index before) const { return before; }
  auto backward(const auto& cotangent) const {
    return detail::inner_block<1>(cotangent, 0, 0, "add_time");
  }
  ///@}
};

/// `add_basepoint` as a PathTransform.
struct AddBasepoint {
  ///@{
  /// See PathTransform.
  auto operator()(const auto& path) const { return add_basepoint(path); }
  Index points(Index before) const { return before + 1; }
  auto backward(const auto& cotangent) const {
    return detail::inner_block<0>(cotangent, 1, 0, "add_basepoint");
  }
  ///@}
};

/// `lead_lag` as a PathTransform.
struct LeadLag {
  ///@{
  /// See PathTransform.
  auto operator()(const auto& path) const { return lead_lag(path); }
  Index points(Index before) const { return std::max<Index>(2 * before - 1, 0); }
  auto backward(const auto& cotangent) const {
    const Index before = (cotangent.rows() + 1) / 2;
    auto gradient = detail::gradient_like<2, 0>(
        cotangent, points(before) == cotangent.rows() ? before : -1, "lead_lag");
    gradient.setZero();
    const Index dim = gradient.cols();
    for (Index point = 0; point < cotangent.rows(); ++point) {
      for (Index i = 0; i < dim; ++i) {
        gradient((point + 1) / 2, i) += cotangent(point, i);
        gradient(point / 2, i) += cotangent(point, dim + i);
      }
    }
    return gradient;
  }
  ///@}
};

/// `invisibility_reset` as a PathTransform.
struct InvisibilityReset {
  ///@{
  /// See PathTransform.
  auto operator()(const auto& path) const { return invisibility_reset(path); }
  Index points(Index before) const { return before + 2; }
  auto backward(const auto& cotangent) const {
    auto gradient = detail::inner_block<1>(cotangent, 0, 2, "invisibility_reset");
    const Index end = gradient.rows();
    if (end > 0) gradient.row(end - 1) += cotangent.row(end).tail(gradient.cols());
    return gradient;
  }
  ///@}
};

/// `scale` as a PathTransform.
class Scale {
 public:
  /// One factor for all channels.
  explicit Scale(double factor) : factors_{factor} {}

  /// A factor for each channel.
  template <class Derived>
  explicit Scale(const Eigen::DenseBase<Derived>& factors)
      : factors_(factors.derived().begin(), factors.derived().end()) {}

  ///@{
  /// See PathTransform.
  auto operator()(const auto& path) const {
    if (factors_.size() == 1) return scale(path, factors_[0]);
    return scale(path, Vector<double>::Map(factors_.data(), std::ssize(factors_)));
  }
  Index points(Index before) const { return before; }
  auto backward(const auto& cotangent) const { return (*this)(cotangent); }
  ///@}

 private:
  std::vector<double> factors_;
};

/// One transform after another. It is a PathTransform too.
template <PathTransform First, PathTransform Second>
struct Composed {
  First first;    ///< It reads the path.
  Second second;  ///< It reads the result of the first.

  ///@{
  /// See PathTransform.
  auto operator()(const auto& path) const { return second(first(path)); }
  Index points(Index before) const { return second.points(first.points(before)); }
  auto backward(const auto& cotangent) const { return first.backward(second.backward(cotangent)); }
  ///@}
};

/// `first`, and then `second`: `LeadLag{} | AddTime{}` is `add_time(lead_lag(path))`.
template <PathTransform First, PathTransform Second>
Composed<First, Second> operator|(First first, Second second) {
  return {std::move(first), std::move(second)};
}

/// The backward pass of `transformed`. `cotangents` has a row for each point of the transformed
/// batch, as `signatures_backward` returns it, and the result one for each point of `paths`.
template <PathBatch Batch, PathTransform Transform, class Cotangents>
auto transformed_backward(const Batch& paths, const Transform& transform,
                          const Eigen::MatrixBase<Cotangents>& cotangents) {
  const auto& batch = detail::viewed(paths);
  const Vector<Index> offsets = point_offsets(batch);
  Index expected = 0;
  for (Index path = 0; path < batch.size(); ++path)
    expected += transform.points(batch[path].rows());
  require(cotangents.rows() == expected, "cotangents: expected a row for each of the ", expected,
          " transformed points, got ", cotangents.rows());
  Path<typename Cotangents::Scalar, batch_dim<Batch>> gradients(offsets[batch.size()],
                                                                detail::channels_of(batch));
  for (Index path = 0, row = 0; path < batch.size(); ++path) {
    const Index points = transform.points(batch[path].rows());
    const auto gradient = transform.backward(cotangents.middleRows(row, points));
    require(gradient.cols() == gradients.cols(), "cotangents: their ", cotangents.cols(),
            " channels are not those of the transformed paths");
    if (gradient.size() > 0) gradients.middleRows(offsets[path], gradient.rows()) = gradient;
    row += points;
  }
  return gradients;
}

/// The gradient of `interpolate_observations` with respect to its values, which is 0 where they are
/// not observed.
template <class Derived, class Mask>
auto interpolate_observations_backward(const Eigen::MatrixBase<Derived>& cotangent,
                                       const Eigen::DenseBase<Mask>& observed) {
  auto gradient = AddTime{}.backward(cotangent);
  detail::require_mask(observed, gradient);
  for (Index point = gradient.rows() - 1; point >= 0; --point) {
    for (Index channel = 0; channel < gradient.cols(); ++channel) {
      if (observed(point, channel)) continue;
      if (point > 0) gradient(point - 1, channel) += gradient(point, channel);
      gradient(point, channel) = 0;
    }
  }
  return gradient;
}

}  // namespace sigrep
