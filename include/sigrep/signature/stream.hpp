#pragma once

#include <cmath>
#include <limits>
#include <sigrep/algebra/tensor.hpp>
#include <sigrep/data/path.hpp>
#include <sigrep/signature/direct.hpp>

namespace sigrep {
namespace detail {

/// The length below which no path's signature can overflow `T`: level k is at most length^k / k!,
/// and Horner's partial sums at most length^k.
template <Real T, int Depth>
constexpr double safe_length() {
  double length = 1;
  for (int bit = 0; bit < (std::numeric_limits<T>::max_exponent - 2) / Depth; ++bit) length *= 2;
  return length;
}

}  // namespace detail

/// The signature of a path that arrives point by point. It models PathEncoder.
///
/// It accumulates in double whatever `T` is, so a float stream stays accurate on long feeds.
template <Real T, int Dim, int Depth>
class SignatureStream {
  using Wide = Tensor<double, Dim, Depth>;
  static constexpr bool narrows = !std::same_as<T, double>;
  static constexpr int partial_count = detail::horner_start(Dim, Depth);

 public:
  using Scalar = T;                                     ///< Of the results.
  static constexpr int dim = Dim;                       ///< The channels of a point.
  static constexpr int depth = Depth;                   ///< The last level of the signature.
  static constexpr int feature_count = Wide::size - 1;  ///< All but level 0.

  SignatureStream() { reset(); }

  /// Forgets the path.
  void reset() {
    state_.coeffs().setZero();
    state_.coeffs()[0] = 1;
    origin_.setZero();
    last_.setZero();
    points_ = 0;
    length_ = 0;
    publish();
  }

  /// Extends the path to `point`, a row or a column of float or double. It does not allocate.
  /// On a NaN, an infinity or an overflow it throws, and the stream stays as it was.
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& point) {
    const Point<double, Dim> next = checked_point<Dim>(point, points_);
    if (points_ == 0) {
      origin_ = next;
    } else {
      move_to(next);
    }
    last_ = next;
    ++points_;
  }

  /// The same for a braced list, as in `push({t, x})`.
  void push(const Point<double, Dim>& point) { push<Point<double, Dim>>(point); }

  /// The signature so far; the identity until the second point.
  const Tensor<T, Dim, Depth>& value() const {
    if constexpr (narrows) {
      return narrowed_;
    } else {
      return state_;
    }
  }

  /// The signature without its constant level 0.
  auto features() const { return value().coeffs().template tail<feature_count>(); }

  /// The number of points pushed.
  Index points() const { return points_; }

  /// The stored state, for `io`.
  static void visit_fields(auto& self, auto&& visit) {
    visit("state", self.state_);
    if constexpr (narrows) visit("value", self.narrowed_);
    visit("origin", self.origin_);
    visit("last", self.last_);
    visit("points", self.points_);
    visit("length", self.length_);
  }

 private:
  void move_to(const Point<double, Dim>& next) {
    const Point<double, Dim> step = next - last_;
    const double length = length_ + step.cwiseAbs().maxCoeff();
    const bool may_overflow = !is_finite(length) || length > detail::safe_length<T, Depth>();
    if (may_overflow) backup_ = state_;
    if constexpr (Dim == 1) {
      detail::set_line_signature<Depth>(state_.data(), next[0] - origin_[0]);
    } else {
      detail::append_step<Dim, Depth>(state_.data(), state_.data(), step.data(), partials_.data());
    }
    publish();
    if (may_overflow && !all_finite(value().data(), Wide::size)) {
      state_ = backup_;
      publish();
      detail::fail_overflow("", points_, step.data(), Dim);
    }
    length_ = length;
  }

  void publish() {
    if constexpr (narrows) convert(state_.data(), Wide::size, narrowed_.data());
  }

  struct Nothing {};

  Wide state_;
  Wide backup_;
  [[no_unique_address]] std::conditional_t<narrows, Tensor<T, Dim, Depth>, Nothing> narrowed_;
  SizedVector<double, partial_count> partials_ = zero_vector<double, partial_count>();
  Point<double, Dim> origin_;
  Point<double, Dim> last_;
  Index points_ = 0;
  double length_ = 0;  // in the maximum norm
};

}  // namespace sigrep
