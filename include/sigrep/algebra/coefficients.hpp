#pragma once

#include <concepts>
#include <sigrep/core/error.hpp>
#include <sigrep/core/storage.hpp>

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

/// The storage of Tensor and LogSignature.
template <class T, int Size>
class CoefficientVector {
 public:
  using Scalar = T;
  using Coeffs = SizedVector<T, Size>;
  static constexpr int size = Size;

  /// Zero.
  CoefficientVector() : coeffs_(zero_vector<T, Size>()) {}

  /// From a row or a column of `size` numbers.
  template <class Derived>
  explicit CoefficientVector(const Eigen::MatrixBase<Derived>& coeffs) {
    require_size(coeffs.size());
    coeffs_ = coeffs;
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
  static void require_size(Index given) {
    require(given == Size, "coefficients: expected ", Size, ", got ", given,
            " (a tensor has level 0, a log-signature has not)");
  }

  Coeffs coeffs_;
};

}  // namespace detail
}  // namespace sigrep
