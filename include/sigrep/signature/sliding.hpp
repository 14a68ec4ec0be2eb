#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <sigrep/signature/prefixes.hpp>
#include <sigrep/signature/window_queue.hpp>

namespace sigrep {

/// The signature of the latest points of a stream. It models PathEncoder.
///
/// A push costs about two tensor products on average, whatever the window; one push in each
/// window's length does half of that work for all. It keeps a tensor of doubles for each point.
template <Real T, int Dim, int Depth>
class SlidingSignature {
 public:
  using Scalar = T;                    ///< Of the results.
  static constexpr int dim = Dim;      ///< The channels of a point.
  static constexpr int depth = Depth;  ///< The last level of the signature.
  static constexpr int feature_count = tensor_size<Dim, Depth> - 1;  ///< All but level 0.

  /// A window of `points` points, which is one step fewer.
  explicit SlidingSignature(Index points) : window_(checked(points)), queue_(points) {}

  ///@{
  /// As in SignatureStream: a push does not allocate, and changes nothing if it throws.
  void reset() { queue_.reset(); }
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& point) {
    queue_.push(queue_.points() == window_ ? 1 : 0, 0, checked_point<Dim>(point, queue_.pushed()));
  }
  void push(const Point<double, Dim>& point) { push<Point<double, Dim>>(point); }
  const Tensor<T, Dim, Depth>& value() const { return queue_.value(); }
  auto features() const { return value().coeffs().template tail<feature_count>(); }
  ///@}

  /// The number of points in the window now.
  Index points() const { return queue_.points(); }

  /// The stored state, for `io`.
  static void visit_fields(auto& self, auto&& visit) {
    visit("window", std::as_const(self.window_));
    visit("queue", self.queue_);
  }

 private:
  static Index checked(Index points) {
    require(points >= 1, "sliding window: expected at least 1 point, got ", points);
    return points;
  }

  Index window_;
  detail::WindowQueue<T, Dim, Depth> queue_;
};

/// The signature of the points whose times lie in [t - duration, t], with t the latest time.
/// A time that misses that interval only by its rounding is in it.
/// It allocates only when the window holds more points than ever before.
template <Real T, int Dim, int Depth>
class TimedSlidingSignature {
 public:
  using Scalar = T;                    ///< Of the results.
  static constexpr int dim = Dim;      ///< The channels of a point.
  static constexpr int depth = Depth;  ///< The last level of the signature.

  /// `duration` is in the unit of the times.
  explicit TimedSlidingSignature(double duration) : duration_(duration) {
    require(is_finite(duration) && duration >= 0,
            "sliding window: the duration must be finite and not negative, got ", duration);
  }

  /// Times must not decrease. They choose the window, and are no channel of the signature.
  template <class Derived>
  void push(double time, const Eigen::MatrixBase<Derived>& point) {
    const Index held = queue_.points();
    require_next_time(time, held > 0 ? queue_.time(held - 1) : time, queue_.pushed());
    Index expired = 0;
    while (expired < held && has_expired(queue_.time(expired), time)) ++expired;
    queue_.push(expired, time, checked_point<Dim>(point, queue_.pushed()));
  }
  /// The same for a braced list.
  void push(double time, const Point<double, Dim>& point) { push<Point<double, Dim>>(time, point); }

  ///@{
  /// As in SlidingSignature.
  void reset() { queue_.reset(); }
  const Tensor<T, Dim, Depth>& value() const { return queue_.value(); }
  Index points() const { return queue_.points(); }
  ///@}

 private:
  // In double, 0.4 - 0.1 > 0.3. So an age may pass the duration by the rounding of the two times.
  bool has_expired(double then, double now) const {
    const double size = std::max(std::abs(then), std::abs(now));
    return (now - then) - duration_ > 2 * std::numeric_limits<double>::epsilon() * size;
  }

  double duration_;
  detail::WindowQueue<T, Dim, Depth> queue_{8};
};

/// For each point, the signature of the window of `points` points that ends there; the first
/// windows are shorter. The rows stand as in `prefix_signatures`.
template <int Depth, PathBatch Batch>
auto sliding_signatures(const Batch& batch, Index points, Execution execution = {}) {
  Index longest = 1;
  for (Index path = 0; path < batch.size(); ++path) longest = std::max(longest, batch[path].rows());
  const SlidingSignature<typename Batch::Scalar, Batch::dim, Depth> window(
      std::min(points, longest));
  return detail::stream_values(window, batch, execution, detail::push_point);
}

/// The same for one path.
template <int Depth, class Derived>
auto sliding_signatures(const Eigen::DenseBase<Derived>& path, Index points) {
  return sliding_signatures<Depth>(detail::SinglePath<Derived>(path), points);
}

/// For each point, the signature of the points within `duration` up to it. `times` has a time for
/// each point.
template <int Depth, class Derived>
auto sliding_signatures(const Eigen::DenseBase<Derived>& path, const Times& times,
                        double duration) {
  const detail::SinglePath<Derived> batch(path);
  require_times(times, path.rows());
  const TimedSlidingSignature<typename Derived::Scalar, Derived::ColsAtCompileTime, Depth> window(
      duration);
  return detail::stream_values(window, batch, {},
                               [&](auto& stream, const auto& points, Index point) {
                                 stream.push(times[point], points.row(point));
                               });
}

}  // namespace sigrep
