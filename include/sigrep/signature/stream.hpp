#pragma once

#include <cmath>
#include <sigrep/algebra/tensor.hpp>
#include <sigrep/data/path.hpp>
#include <sigrep/signature/overflow.hpp>

namespace sigrep {
namespace detail {

/// The coefficients of a tensor without its constant level 0.
template <class T, int Dim, int Depth>
auto without_level_zero(const Tensor<T, Dim, Depth>& tensor) {
  constexpr int count = Dim == dynamic ? dynamic : tensor_size<Dim, Depth> - 1;
  return tensor.coeffs().template segment<count>(1, tensor.coeffs().size() - 1);
}

}  // namespace detail

/// The signature of a path that arrives point by point. It models PathEncoder.
///
/// It accumulates in double whatever `T` is, so a float stream stays accurate on long feeds.
template <Real T, int Dim = dynamic, int Depth = dynamic>
class SignatureStream {
  using Wide = Tensor<double, Dim, Depth>;
  using Shape = detail::Shape<Dim, Depth>;
  static constexpr bool narrows = !std::same_as<T, double>;

 public:
  using Scalar = T;                    ///< Of the results.
  static constexpr int dim = Dim;      ///< The channels of a point.
  static constexpr int depth = Depth;  ///< The last level of the signature.
  /// All coefficients but level 0.
  static constexpr int feature_count = Dim == dynamic ? dynamic : Wide::size - 1;

  /// An empty stream.
  SignatureStream()
    requires(Dim != dynamic)
      : SignatureStream(TensorShape{Dim, Depth}) {}

  /// The same for a run-time shape.
  explicit SignatureStream(TensorShape shape)
      : state_(shape),
        backup_(shape),
        narrowed_(shape),
        partials_(detail::horner_start(shape.dim, shape.depth)),
        origin_(Point<double, Dim>::Zero(shape.dim)),
        last_(origin_),
        next_(origin_),
        step_(origin_),
        safe_length_(detail::safe_length<T>(shape.depth)) {
    reset();
  }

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
    read_point(point, points_, next_);
    if (points_ == 0) {
      origin_ = next_;
    } else {
      move_to_next();
    }
    for (Index i = 0; i < next_.size(); ++i) last_[i] = next_[i];
    ++points_;
  }

  /// The same for a braced list, as in `push({t, x})`.
  void push(const Point<double, Dim>& point)
    requires(Dim != dynamic)
  {
    push<Point<double, Dim>>(point);
  }

  /// The signature so far; the identity until the second point.
  const Tensor<T, Dim, Depth>& value() const {
    if constexpr (narrows) {
      return narrowed_;
    } else {
      return state_;
    }
  }

  /// The signature without its constant level 0.
  auto features() const { return detail::without_level_zero(value()); }

  /// The number of points pushed.
  Index points() const { return points_; }

  /// The number of channels.
  int channels() const { return state_.shape().dim; }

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
  void move_to_next() {
    const Shape shape = kernel_shape(state_);
    double longest = 0;
    for (int i = 0; i < shape.dim; ++i) {  // a wide load would wait for the stores to `next_`
      step_[i] = in_register(next_[i]) - in_register(last_[i]);
      longest = std::max(longest, std::abs(step_[i]));
    }
    const double length = length_ + longest;
    const bool may_overflow = !is_finite(length) || length > safe_length_;
    if (may_overflow) backup_ = state_;
    if (shape.dim == 1) {
      detail::set_line_signature(shape.depth, state_.data(), next_[0] - origin_[0]);
    } else {
      detail::append_single_step(shape, state_.data(), state_.data(), step_.data(),
                                 partials_.data());
    }
    publish();
    if (may_overflow && !all_finite(value().data(), shape.size)) {
      state_ = backup_;
      publish();
      detail::fail_overflow("", points_, step_.data(), shape.dim);
    }
    length_ = length;
  }

  void publish() {
    if constexpr (narrows) convert(state_.data(), kernel_shape(state_).size, narrowed_.data());
  }

  struct Nothing {
    explicit Nothing(TensorShape /*shape*/) {}
  };

  Wide state_;
  Wide backup_;
  [[no_unique_address]] std::conditional_t<narrows, Tensor<T, Dim, Depth>, Nothing> narrowed_;
  detail::HornerBuffer<double, Shape> partials_;
  Point<double, Dim> origin_;
  Point<double, Dim> last_;
  Point<double, Dim> next_;
  Point<double, Dim> step_;
  double safe_length_;
  Index points_ = 0;
  double length_ = 0;  // in the maximum norm
};

}  // namespace sigrep
