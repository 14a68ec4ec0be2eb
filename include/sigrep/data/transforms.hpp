#pragma once

#include <sigrep/data/batch.hpp>
#include <type_traits>

// Each transform takes any Eigen expression that can serve as a path and returns a Path, so they
// compose by nesting: add_basepoint(add_time(lead_lag(prices))). `transformed` maps a batch.

namespace sigrep {
namespace detail {

/// An unfilled path with `Times` times the channels of `path`, and `Extra` more.
template <int Times = 1, int Extra = 0, class Derived>
auto path_like(const Eigen::MatrixBase<Derived>& path, Index points) {
  check_path_type<Derived, true>();
  constexpr int cols = Derived::ColsAtCompileTime;
  return Path < typename Derived::Scalar,
         cols == dynamic ? dynamic : Times * cols + Extra > (points, Times * path.cols() + Extra);
}

void require_mask(const auto& observed, const auto& values) {
  require(observed.rows() == values.rows() && observed.cols() == values.cols(),
          "interpolate_observations: the mask is ", observed.rows(), " x ", observed.cols(),
          " and the values are ", values.rows(), " x ", values.cols());
}

}  // namespace detail

/// Puts `times`, less the first of them, in front as channel 0. That subtraction is done in
/// double, so epoch times survive a float path.
template <class Derived>
auto add_time(const Eigen::MatrixBase<Derived>& path, const Times& times) {
  require_times(times, path.rows());
  auto result = detail::path_like<1, 1>(path, path.rows());
  for (Index point = 0; point < path.rows(); ++point) {
    result(point, 0) = static_cast<typename Derived::Scalar>(times[point] - times[0]);
  }
  if (path.rows() > 0) result.template rightCols<Derived::ColsAtCompileTime>(path.cols()) = path;
  return result;
}

/// Puts a time that runs evenly from 0 to 1 in front as channel 0.
template <class Derived>
auto add_time(const Eigen::MatrixBase<Derived>& path) {
  return add_time(path, Vector<double>::LinSpaced(path.rows(), 0, 1));
}

/// Puts the origin in front as a point, which makes the signature see where the path starts.
template <class Derived>
auto add_basepoint(const Eigen::MatrixBase<Derived>& path) {
  auto result = detail::path_like(path, path.rows() + 1);
  result.row(0).setZero();
  result.bottomRows(path.rows()) = path;
  return result;
}

/// Two copies of the channels, the leading ones first. Each step is taken by the leading copy and
/// then by the lagging one, so the area between the two is half the quadratic variation.
template <class Derived>
auto lead_lag(const Eigen::MatrixBase<Derived>& path) {
  const detail::SinglePath<Derived> single(path);
  auto result = detail::path_like<2>(path, std::max<Index>(2 * path.rows() - 1, 0));
  for (Index point = 0; point < result.rows(); ++point) {
    result.row(point) << single[0].row((point + 1) / 2), single[0].row(point / 2);
  }
  return result;
}

/// Puts a channel of ones in front, and appends two points: at the first it drops to 0, and at the
/// second all channels do. The signature then sees where the path lies.
template <class Derived>
auto invisibility_reset(const Eigen::MatrixBase<Derived>& path) {
  const Index points = path.rows();
  auto result = detail::path_like<1, 1>(path, points + 2);
  result.setZero();
  result.col(0).head(points).setOnes();
  result.template rightCols<Derived::ColsAtCompileTime>(path.cols()).topRows(points) = path;
  if (points > 0) result.row(points) = result.row(points - 1);
  result(points, 0) = 0;
  return result;
}

/// Multiplies each channel by its factor.
template <class Derived>
auto scale(const Eigen::MatrixBase<Derived>& path,
           const Eigen::Ref<const Vector<double>>& factors) {
  require(factors.size() == path.cols(), "scale: expected ", path.cols(), " factors, got ",
          factors.size());
  require(all_finite(factors.data(), factors.size()), "scale: a factor is not finite");
  auto result = detail::path_like(path, path.rows());
  result = path * factors.template cast<typename Derived::Scalar>().asDiagonal();
  return result;
}

/// Multiplies all channels by one factor.
template <class Derived>
auto scale(const Eigen::MatrixBase<Derived>& path, double factor) {
  return scale(path, Vector<double>::Constant(path.cols(), factor));
}

/// The talk's path through masked observations: each channel is carried forward from its last
/// observation, and time stands in front as in `add_time`. No point depends on a later one, so a
/// channel is 0 until it is first seen. Values where `observed` is false are never used.
template <class Derived, class Mask>
auto interpolate_observations(const Times& times, const Eigen::MatrixBase<Derived>& values,
                              const Eigen::DenseBase<Mask>& observed) {
  detail::require_mask(observed, values);
  auto filled = detail::path_like(values, values.rows());
  filled = values;
  for (Index point = 0; point < filled.rows(); ++point) {
    for (Index channel = 0; channel < filled.cols(); ++channel) {
      if (!observed(point, channel))
        filled(point, channel) = point > 0 ? filled(point - 1, channel) : 0;
    }
  }
  require_finite_path(filled, "observations");
  return add_time(filled, times);
}

/// The batch of `transform(path)` for each path.
template <PathBatch Batch, class Transform>
  requires std::invocable<Transform&, PathView<BatchScalar<Batch>, batch_dim<Batch>>>
auto transformed(const Batch& paths, Transform&& transform) {
  const auto& batch = detail::viewed(paths);
  using Result = std::remove_cvref_t<decltype(transform(batch[0]))>;
  Index channels = Result::ColsAtCompileTime;
  if constexpr (Result::ColsAtCompileTime == dynamic) {  // an empty batch needs them too
    const Index before = detail::channels_of(batch);
    const PathView<BatchScalar<Batch>, batch_dim<Batch>> empty(nullptr, 0, before);
    channels = transform(batch.size() > 0 ? batch[0] : empty).cols();
  }
  RaggedBatch<typename Result::Scalar, Result::ColsAtCompileTime> result(channels);
  for (Index path = 0; path < batch.size(); ++path) result.push_back(transform(batch[path]));
  return result;
}

}  // namespace sigrep
