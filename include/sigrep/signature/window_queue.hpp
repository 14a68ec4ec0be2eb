#pragma once

#include <sigrep/algebra/tensor.hpp>
#include <sigrep/signature/overflow.hpp>

namespace sigrep::detail {

/// The signature of a window whose ends move forward, as a queue made of two stacks.
///
/// A point `split_` divides the window. One stack holds the signature from each earlier point to
/// the split, and a single tensor holds that from the split on; the window is one product of the
/// two. When its start passes the split, the split moves to the end and the stack is refilled.
/// Nothing is ever removed by an inverse, so rounding errors leave with the points that made them.
template <Real T, int Dim, int Depth>
class WindowQueue {
  using Wide = Tensor<double, Dim, Depth>;
  using S = Shape<Dim, Depth>;

 public:
  /// Windows of up to `capacity` points need no further allocation.
  WindowQueue(S shape, Index capacity)
      : shape_(shape),
        back_(shape),
        value_(Tensor<T, Dim, Depth>::identity(shape)),
        next_(Point<double, Dim>::Zero(shape.dim)),
        trial_(shape),
        window_(shape),
        narrowed_(shape),
        stepper_(shape) {
    reserve(capacity);
  }

  void reset() {
    first_ = split_ = end_ = pushed_ = 0;
    set_identity(shape_.size, value_.data());
  }

  int dim() const { return shape_.dim; }

  /// The number of points pushed, and of those in the window.
  Index pushed() const { return pushed_; }
  Index points() const { return end_ - first_; }

  /// The time of the window's point `i`.
  double time(Index i) const { return times_[first_ + i]; }

  const Tensor<T, Dim, Depth>& value() const { return value_; }

  /// Drops the `expired` oldest points and appends one. If it throws, the window is as it was.
  template <class Derived>
  void push(Index expired, double time, const Eigen::MatrixBase<Derived>& point) {
    read_point(point, pushed_, next_);
    if (expired == points()) {
      first_ = split_ = end_ = 0;
      set_identity(shape_.size, back_.data());
      set_identity(shape_.size, value_.data());
      keep_next();
    } else {
      if (first_ + expired > split_) refill();
      if (end_ == points_.rows()) reserve(end_);
      keep_next();
      advance(first_ + expired);
    }
    times_[end_++] = time;
    ++pushed_;
  }

  static void visit_fields(auto& self, auto&& visit) {
    visit("points", self.points_);
    visit("times", self.times_);
    visit("front", self.front_);
    visit("back", self.back_);
    visit("value", self.value_);
    visit("first", self.first_);
    visit("split", self.split_);
    visit("end", self.end_);
    visit("pushed", self.pushed_);
  }

 private:
  Index size() const { return shape_.size; }

  void keep_next() {
    for (int i = 0; i < dim(); ++i) points_(end_, i) = next_[i];
  }

  /// Between refills a window of n points spreads over fewer than 2 n rows.
  void reserve(Index capacity) {
    const Index limit = (Index{1} << 30) / size();
    require(capacity <= limit, "sliding window: ", capacity, " points are over the limit of ",
            limit, " at this dimension and depth; SignatureIndex needs less memory");
    points_.conservativeResizeLike(Path<double, Dim>::Zero(2 * capacity, dim()));
    times_.conservativeResizeLike(Vector<double>::Zero(2 * capacity));
    if (dim() > 1 && front_.rows() == 0) front_.setZero(capacity, size());
  }

  void refill() {
    const Index count = points();
    if (dim() > 1 && front_.rows() < count)
      front_.resize(std::min(2 * count, points_.rows()), size());
    if (first_ > 0) {
      std::copy_n(&points_(first_, 0), count * dim(), points_.data());
      std::copy_n(&times_[first_], count, times_.data());
    }
    first_ = 0;
    end_ = count;
    split_ = count - 1;
    if (dim() > 1) {
      set_identity(shape_.size, back_.data());
      set_identity(shape_.size, &front_(split_, 0));
      for (Index i = split_ - 1; i >= 0; --i) {
        stepper_.prepend(&front_(i, 0), &front_(i + 1, 0), &points_(i, 0));
      }
    }
  }

  /// Moves the window to the points from `first` to `end_`, once its signature has proved finite.
  void advance(Index first) {
    if (dim() == 1) {
      set_line_signature(shape_.depth, window_.data(), points_(end_, 0) - points_(first, 0));
    } else {
      stepper_.append(trial_.data(), back_.data(), &points_(end_ - 1, 0));
      if (first < split_) {
        join_signatures(shape_, &front_(first, 0), trial_.data(), window_.data());
      } else {
        window_ = trial_;
      }
    }
    Tensor<T, Dim, Depth>& result = narrowed();
    if (!all_finite(result.data(), size())) {
      const Point<double, Dim> step = points_.row(end_) - points_.row(end_ - 1);
      fail_overflow("", pushed_, step.data(), dim());
    }
    take_over(back_.coeffs(), trial_.coeffs());
    take_over(value_.coeffs(), result.coeffs());
    first_ = first;
  }

  /// to <- from, which keeps its size. On the heap that is an exchange of pointers.
  template <class Coeffs>
  static void take_over(Coeffs& to, Coeffs& from) {
    if constexpr (Coeffs::SizeAtCompileTime == dynamic) {
      to.swap(from);
    } else {
      std::copy_n(from.data(), from.size(), to.data());
    }
  }

  Tensor<T, Dim, Depth>& narrowed() {
    if constexpr (std::same_as<T, double>) {
      return window_;
    } else {
      convert(window_.data(), size(), narrowed_.data());
      return narrowed_;
    }
  }

  [[no_unique_address]] S shape_;
  Path<double, Dim> points_;
  Vector<double> times_;
  RowMatrix<double> front_;  // row i: from point i to the split
  Wide back_;                // from the split to the last point
  Tensor<T, Dim, Depth> value_;
  Index first_ = 0;
  Index split_ = 0;
  Index end_ = 0;
  Index pushed_ = 0;

  Point<double, Dim> next_;
  Wide trial_;
  Wide window_;
  Tensor<T, Dim, Depth> narrowed_;
  Stepper<double, S> stepper_;
};

}  // namespace sigrep::detail
