#pragma once

#include <sigrep/core/error.hpp>
#include <sigrep/core/extent.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/core/storage.hpp>
#include <string_view>

#include <Eigen/Core>

namespace sigrep {

/// A piecewise linear path: a row per point, a column per channel.
template <class T, int Dim = dynamic>
using Path = RowMatrix<T, Dim>;

/// A path in memory that someone else owns.
template <class T, int Dim = dynamic>
using PathView = Eigen::Map<const Path<T, Dim>>;

/// One point of a path, or one step between two points.
template <class T, int Dim = dynamic>
using Point = Eigen::Matrix<T, Dim, 1>;

/// Stops the build, in plain words, unless the Eigen expression can serve as a path.
/// With `Dynamic` its column count may be unknown until run time.
template <class Derived, bool Dynamic = false>
constexpr void check_path_type() {
  static_assert(Real<typename Derived::Scalar>,
                "sigrep: a path holds float or double; convert it with .cast<double>()");
  static_assert(Dynamic || Derived::ColsAtCompileTime >= 1,
                "sigrep: a path's column count must be known at compile time; "
                "use sigrep::Path<T, Dim> or .leftCols<Dim>(), or pass the depth as an argument");
}

namespace detail {

[[noreturn]] inline void fail_not_finite(std::string_view name, Index point, Index channel,
                                         double value) {
  fail(name, ", point ", point, ", channel ", channel, ": expected a finite number, got ", value);
}

}  // namespace detail

/// Throws InvalidInput at the first NaN or infinity; `name` is what the message calls the path.
template <class Derived>
void require_finite_path(const Eigen::MatrixBase<Derived>& path, std::string_view name = "path") {
  for (Index point = 0; point < path.rows(); ++point) {
    for (Index channel = 0; channel < path.cols(); ++channel) {
      const typename Derived::Scalar value = path(point, channel);
      if (!is_finite(value)) detail::fail_not_finite(name, point, channel, value);
    }
  }
}

/// A time for each point of a path, always in double.
using Times = Eigen::Ref<const Vector<double>>;

/// Throws InvalidInput unless the time of point `position` is finite and not before `previous`.
inline void require_next_time(double time, double previous, Index position) {
  require(is_finite(time), "times, point ", position, ": expected a finite number, got ", time);
  require(time >= previous, "times, point ", position, ": goes back by ", previous - time);
}

/// Throws InvalidInput unless there are `points` finite times that never decrease.
inline void require_times(const Times& times, Index points) {
  require(times.size() == points, "times: expected ", points, ", got ", times.size());
  for (Index i = 0; i < points; ++i) require_next_time(times[i], times[i > 0 ? i - 1 : 0], i);
}

/// Checks the argument of an encoder's `push`, a row or a column, and copies it to `wide`.
/// Differences are taken in double, so that a float model keeps the digits of large prices.
/// `position` counts the points before it, for the message.
template <int Dim, class Derived>
void read_point(const Eigen::MatrixBase<Derived>& point, Index position, Point<double, Dim>& wide) {
  static_assert(Real<typename Derived::Scalar>, "sigrep: a point holds float or double");
  static_assert(
      Derived::SizeAtCompileTime == Dim || Derived::SizeAtCompileTime == dynamic || Dim == dynamic,
      "sigrep: the point's size differs from the encoder's dimension");
  require(point.size() == wide.size(), "point ", position, ": expected ", wide.size(),
          " channels, got ", point.size());
  for (Index channel = 0; channel < wide.size(); ++channel) {
    wide[channel] = static_cast<double>(point(channel));
    require(is_finite(wide[channel]), "point ", position, ", channel ", channel,
            ": expected a finite number, got ", wide[channel]);
  }
}

/// The same as a result, for a fixed dimension.
template <int Dim, class Derived>
Point<double, Dim> checked_point(const Eigen::MatrixBase<Derived>& point, Index position) {
  Point<double, Dim> wide;
  read_point(point, position, wide);
  return wide;
}

}  // namespace sigrep
