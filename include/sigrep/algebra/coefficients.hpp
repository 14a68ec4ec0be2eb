#pragma once

#include <concepts>
#include <sigrep/algebra/shape.hpp>

#include <Eigen/Core>

namespace sigrep {

/// The scalars of the tensor algebra: float, double, or a type of exact numbers that Eigen accepts.
template <class T>
concept Coefficient = std::regular<T> && !std::integral<T> && requires(T a, const T b) {
  { T(1) } -> std::same_as<T>;
  { -b + b* b / b - b } -> std::convertible_to<T>;
  a += b;
};

namespace detail {

/// The storage of Tensor and of LogSignature, which has a coefficient for each `Lyndon` word.
template <class T, int Dim, int Depth, bool Lyndon>
class CoefficientVector {
 public:
  using Scalar = T;
  static constexpr int size = Lyndon ? log_signature_size<Dim, Depth> : tensor_size<Dim, Depth>;
  using Coeffs = SizedVector<T, size>;

  /// Zero.
  CoefficientVector()
    requires(Dim != dynamic)
      : coeffs_(zero_vector<T, size>()) {}

  /// From a row or a column of `size` numbers.
  template <class Derived>
    requires(Dim != dynamic)
  explicit CoefficientVector(const Eigen::MatrixBase<Derived>& coeffs) {
    require_size(coeffs.size());
    coeffs_ = coeffs;
  }

  /// The same two for a run-time shape.
  explicit CoefficientVector(TensorShape shape)
      : shape_(shape), size_(size_of(shape)), coeffs_(Coeffs::Constant(size_, T(0))) {}
  template <class Derived>
  CoefficientVector(TensorShape shape, const Eigen::MatrixBase<Derived>& coeffs)
      : shape_(shape), size_(size_of(shape)) {
    require_size(coeffs.size());
    coeffs_ = coeffs.reshaped();
  }

  /// The dimension and the depth.
  TensorShape shape() const { return shape_; }

  /// That of the arguments of one operation, for its kernel. It throws if they differ.
  friend Shape<Dim, Depth> kernel_shape(const CoefficientVector& first, const auto&... others) {
    (require_same_shape(first.shape(), others.shape()), ...);
    return first.shape_;
  }

  /// All coefficients, as an Eigen vector: by level, and then lexicographically.
  Coeffs& coeffs() { return coeffs_; }
  const Coeffs& coeffs() const { return coeffs_; }

  /// Their address. It throws if `coeffs()` was assigned a vector of another size.
  T* data() {
    require_size(coeffs_.size());
    return coeffs_.data();
  }
  const T* data() const {
    require_size(coeffs_.size());
    return coeffs_.data();
  }

  /// The stored state, for `io`.
  static void visit_fields(auto& self, auto&& visit) { visit("coeffs", self.coeffs_); }

 private:
  Extent<size> size_of(TensorShape shape) const {
    return to_extent<size>(Lyndon && size == dynamic ? lyndon_size(shape) : shape_.size);
  }

  void require_size(Index given) const {
    require(given == size_, "coefficients: expected ", int{size_}, ", got ", given,
            " (a tensor has level 0, a log-signature has not)");
  }

  [[no_unique_address]] Shape<Dim, Depth> shape_;
  [[no_unique_address]] Extent<size> size_{};
  Coeffs coeffs_;
};

}  // namespace detail
}  // namespace sigrep
