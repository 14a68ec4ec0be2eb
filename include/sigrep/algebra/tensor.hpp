#pragma once

#include <initializer_list>
#include <sigrep/algebra/checks.hpp>
#include <sigrep/algebra/coefficients.hpp>
#include <sigrep/algebra/word.hpp>
#include <string>
#include <vector>

#include <Eigen/Core>

namespace sigrep {

/// An element of the tensor algebra over `Dim` letters, truncated after level `Depth`.
/// `Tensor<T>` takes its shape at run time, as in `Tensor<double>({.dim = 3, .depth = 4})`.
template <Coefficient T, int Dim = dynamic, int Depth = dynamic>
class Tensor : public detail::CoefficientVector<T, Dim, Depth, false> {
  using Base = detail::CoefficientVector<T, Dim, Depth, false>;

 public:
  static constexpr int dim = Dim;      ///< The number of letters.
  static constexpr int depth = Depth;  ///< The last level.

  /// Zero, or a row or column of coefficients: level 0 first, and the last letter fastest.
  using Base::Base;
  using Base::data;
  using Base::shape;
  using Base::size;

  /// The unit of the product, and the signature of a path that does not move.
  static Tensor identity(TensorShape shape = {Dim, Depth}) {
    Tensor one(shape);
    one.data()[0] = T(1);
    return one;
  }

  ///@{
  /// The Dim^level coefficients of one level.
  Eigen::Map<Vector<T>> level(int level) {
    return {data() + checked_start(level), level_size(shape().dim, level)};
  }
  Eigen::Map<const Vector<T>> level(int level) const {
    return {data() + checked_start(level), level_size(shape().dim, level)};
  }
  ///@}

  ///@{
  /// The coefficient of a word, as in `tensor[{0, 1}]`.
  T& operator[](std::initializer_list<int> word) { return data()[checked_index(word)]; }
  const T& operator[](std::initializer_list<int> word) const { return data()[checked_index(word)]; }
  T& operator[](const Word& word) { return data()[checked_index(word)]; }
  const T& operator[](const Word& word) const { return data()[checked_index(word)]; }
  ///@}

  /// A printable name for each coefficient; see `word_name`. A run-time shape must be given.
  static std::vector<std::string> names(const std::vector<std::string>& channels = {},
                                        TensorShape shape = {Dim, Depth}) {
    const Index count = signature_size(shape);
    std::vector<std::string> names;
    names.reserve(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) names.push_back(word_name(word_at(i, shape.dim), channels));
    return names;
  }

  ///@{
  /// The vector space operations.
  Tensor& operator+=(const Tensor& other) { return add(T(1), other); }
  Tensor& operator-=(const Tensor& other) { return add(T(-1), other); }
  Tensor& operator*=(const T& factor) {
    this->coeffs() *= T(factor);
    return *this;
  }
  friend Tensor operator+(Tensor a, const Tensor& b) { return std::move(a += b); }
  friend Tensor operator-(Tensor a, const Tensor& b) { return std::move(a -= b); }
  friend Tensor operator-(Tensor a) { return std::move(a *= T(-1)); }
  friend Tensor operator*(Tensor a, const T& factor) { return std::move(a *= factor); }
  friend Tensor operator*(const T& factor, Tensor a) { return std::move(a *= factor); }
  friend bool operator==(const Tensor& a, const Tensor& b) {
    return a.shape() == b.shape() && std::equal(a.data(), a.data() + a.coeffs().size(), b.data());
  }
  ///@}

  /// The truncated tensor product. On signatures it joins two paths (Chen's identity).
  friend Tensor operator*(const Tensor& a, const Tensor& b) {
    Tensor product(a.shape());
    detail::checked_multiply(kernel_shape(a, b), a.data(), b.data(), product.data());
    return product;
  }
  /// The same in place.
  Tensor& operator*=(const Tensor& other) { return *this = *this * other; }

 private:
  Index checked_start(Index level) const {
    const int last = shape().depth;
    require(level >= 0 && level <= last, "tensor: level ", level, " is outside 0 ... ", last);
    return level_start(shape().dim, static_cast<int>(level));
  }

  Index checked_index(std::span<const int> word) const {
    checked_start(std::ssize(word));
    return word_index(word, shape().dim);
  }

  Tensor& add(const T& factor, const Tensor& other) {
    detail::add_scaled(kernel_shape(*this, other).size, data(), data(), factor, other.data());
    return *this;
  }
};

/// The Euclidean inner product; with a signature it evaluates the linear functional `a`.
template <class T, int Dim, int Depth>
T dot(const Tensor<T, Dim, Depth>& a, const Tensor<T, Dim, Depth>& b) {
  return detail::dot_product(kernel_shape(a, b).size, a.data(), b.data());
}

/// Level m times factor^m: on a signature, the effect of scaling its path.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> dilate(Tensor<T, Dim, Depth> x, const std::type_identity_t<T>& factor) {
  T power(1);
  for (int level = 1; level <= x.shape().depth; ++level) {
    power = power * factor;
    x.level(level) *= power;
  }
  return x;
}

/// The shuffle product, truncated. For every signature S, dot(a, S) dot(b, S) equals
/// dot(shuffle(a, b), S) when the levels in use by `a` and `b` sum to at most Depth.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> shuffle(const Tensor<T, Dim, Depth>& a, const Tensor<T, Dim, Depth>& b) {
  Tensor<T, Dim, Depth> product(a.shape());
  detail::add_shuffle(kernel_shape(a, b), a.data(), b.data(), product.data());
  return product;
}

/// The gradients of a product with respect to its two factors.
template <class Gradient>
struct ProductGradients {
  Gradient left;   ///< By a, in a * b.
  Gradient right;  ///< By b.
};

/// The gradients of dot(cotangent, a * b).
template <class T, int Dim, int Depth>
ProductGradients<Tensor<T, Dim, Depth>> product_backward(const Tensor<T, Dim, Depth>& a,
                                                         const Tensor<T, Dim, Depth>& b,
                                                         const Tensor<T, Dim, Depth>& cotangent) {
  using Gradient = Tensor<T, Dim, Depth>;
  ProductGradients<Gradient> gradients{Gradient(a.shape()), Gradient(a.shape())};
  detail::checked_multiply_backward(kernel_shape(a, b, cotangent), a.data(), b.data(),
                                    cotangent.data(), gradients.left.data(),
                                    gradients.right.data());
  return gradients;
}

}  // namespace sigrep
