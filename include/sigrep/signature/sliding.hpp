#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <sigrep/signature/prefixes.hpp>
#include <sigrep/signature/stream.hpp>
#include <sigrep/signature/window_queue.hpp>

namespace sigrep {

/// The signature of the latest points of a stream. It models PathEncoder.
///
/// A push costs about two tensor products on average, whatever the window; one push in each
/// window's length does half of that work for all. It keeps a tensor of doubles for each point.
template <Real T, int Dim = dynamic, int Depth = dynamic>
class SlidingSignature {
 public:
  using Scalar = T;                    ///< Of the results.
  static constexpr int dim = Dim;      ///< The channels of a point.
  static constexpr int depth = Depth;  ///< The last level of the signature.
  static constexpr int feature_count =
      Dim == dynamic ? dynamic : tensor_size<Dim, Depth> - 1;  ///< All but level 0.

  /// A window of `points` points, which is one step fewer. A run-time shape must be given.
  explicit SlidingSignature(Index points, TensorShape shape = {Dim, Depth})
      : window_(detail::checked_window(points)), queue_(detail::Shape<Dim, Depth>(shape), points) {}

  ///@{
  /// As in SignatureStream: a push does not allocate, and changes nothing if it throws.
  void reset() { queue_.reset(); }
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& point) {
    queue_.push(queue_.points() == window_ ? 1 : 0, 0, point);
  }
  void push(const Point<double, Dim>& point)
    requires(Dim != dynamic)
  {
    push<Point<double, Dim>>(point);
  }
  const Tensor<T, Dim, Depth>& value() const { return queue_.value(); }
  auto features() const { return detail::without_level_zero(value()); }
  int channels() const { return queue_.dim(); }
  ///@}

  /// The number of points in the window now.
  Index points() const { return queue_.points(); }

  /// The stored state, for `io`.
  static void visit_fields(auto& self, auto&& visit) {
    visit("window", std::as_const(self.window_));
    visit("queue", self.queue_);
  }

 private:
  Index window_;
  detail::WindowQueue<T, Dim, Depth> queue_;
};

/// The signature of the points whose times lie in [t - duration, t], with t the latest time.
/// A time that misses that interval only by its rounding is in it.
/// It allocates only when the window holds more points than ever before.
template <Real T, int Dim = dynamic, int Depth = dynamic>
class TimedSlidingSignature {
 public:
  using Scalar = T;                    ///< Of the results.
  static constexpr int dim = Dim;      ///< The channels of a point.
  static constexpr int depth = Depth;  ///< The last level of the signature.

  /// `duration` is in the unit of the times. A run-time shape must be given.
  explicit TimedSlidingSignature(double duration, TensorShape shape = {Dim, Depth})
      : duration_(duration), queue_(detail::Shape<Dim, Depth>(shape), 8) {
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
    queue_.push(expired, time, point);
  }
  /// The same for a braced list.
  void push(double time, const Point<double, Dim>& point)
    requires(Dim != dynamic)
  {
    push<Point<double, Dim>>(time, point);
  }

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
  detail::WindowQueue<T, Dim, Depth> queue_;
};

///@{
/// For each point, the signature of the points within `duration` up to it. `times` has a time for
/// each point.
template <class Derived, DepthArgument Depth>
auto sliding_signatures(const Eigen::DenseBase<Derived>& path, Depth depth, const Times& times,
                        double duration) {
  using T = typename Derived::Scalar;
  const detail::SinglePath<Derived> one(path);
  const auto shape = detail::shape_for(one, depth);
  require_times(times, path.rows());
  detail::paths_of(one).require_finite();
  TimedSlidingSignature<T, detail::static_extent<decltype(shape.dim)>, detail::static_extent<Depth>>
      window(duration, shape);
  RowMatrix<T> rows(path.rows(), Index{shape.size});
  try {
    for (Index point = 0; point < path.rows(); ++point) {
      window.push(times[point], one[0].row(point));
      std::copy_n(window.value().data(), rows.cols(), &rows(point, 0));
    }
  } catch (const Divergence& error) {
    fail<Divergence>("path, ", error.what());
  }
  return rows;
}
template <int Depth, class Derived>
auto sliding_signatures(const Eigen::DenseBase<Derived>& path, const Times& times,
                        double duration) {
  return sliding_signatures(path, fixed_depth<Depth>, times, duration);
}
///@}

}  // namespace sigrep
