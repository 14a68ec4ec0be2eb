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
template <Coefficient T, int Dim, int Depth>
class Tensor : public detail::CoefficientVector<T, tensor_size<Dim, Depth>> {
  using Base = detail::CoefficientVector<T, tensor_size<Dim, Depth>>;

 public:
  static constexpr int dim = Dim;      ///< The number of letters.
  static constexpr int depth = Depth;  ///< The last level.

  /// Zero, or a row or column of coefficients: level 0 first, and the last letter fastest.
  using Base::Base;
  using Base::data;
  using Base::size;

  /// The unit of the product, and the signature of a path that does not move.
  static Tensor identity() {
    Tensor one;
    one.data()[0] = T(1);
    return one;
  }

  ///@{
  /// The Dim^level coefficients of one level.
  Eigen::Map<Vector<T>> level(int level) {
    return {data() + checked_start(level), level_size(Dim, level)};
  }
  Eigen::Map<const Vector<T>> level(int level) const {
    return {data() + checked_start(level), level_size(Dim, level)};
  }
  ///@}

  ///@{
  /// The coefficient of a word, as in `tensor[{0, 1}]`.
  T& operator[](std::initializer_list<int> word) { return data()[checked_index(word)]; }
  const T& operator[](std::initializer_list<int> word) const { return data()[checked_index(word)]; }
  T& operator[](const Word& word) { return data()[checked_index(word)]; }
  const T& operator[](const Word& word) const { return data()[checked_index(word)]; }
  ///@}

  /// A printable name for each coefficient; see `word_name`.
  static std::vector<std::string> names(const std::vector<std::string>& channels = {}) {
    std::vector<std::string> names;
    names.reserve(size);
    for (Index i = 0; i < size; ++i) names.push_back(word_name(word_at(i, Dim), channels));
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
    return std::equal(a.data(), a.data() + size, b.data());
  }
  ///@}

  /// The truncated tensor product. On signatures it joins two paths (Chen's identity).
  friend Tensor operator*(const Tensor& a, const Tensor& b) {
    Tensor product;
    detail::checked_multiply<Dim, Depth>(a.data(), b.data(), product.data());
    return product;
  }
  /// The same in place.
  Tensor& operator*=(const Tensor& other) { return *this = *this * other; }

 private:
  static Index checked_start(Index level) {
    require(level >= 0 && level <= Depth, "tensor: level ", level, " is outside 0 ... ", Depth);
    return level_start(Dim, static_cast<int>(level));
  }

  static Index checked_index(std::span<const int> word) {
    checked_start(std::ssize(word));
    return word_index(word, Dim);
  }

  Tensor& add(const T& factor, const Tensor& other) {
    detail::add_scaled<size>(data(), data(), factor, other.data());
    return *this;
  }
};

/// The Euclidean inner product; with a signature it evaluates the linear functional `a`.
template <class T, int Dim, int Depth>
T dot(const Tensor<T, Dim, Depth>& a, const Tensor<T, Dim, Depth>& b) {
  return detail::dot_product<tensor_size<Dim, Depth>>(a.data(), b.data());
}

/// Level m times factor^m: on a signature, the effect of scaling its path.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> dilate(Tensor<T, Dim, Depth> x, const std::type_identity_t<T>& factor) {
  T power(1);
  for (int level = 1; level <= Depth; ++level) {
    power = power * factor;
    x.level(level) *= power;
  }
  return x;
}

/// The shuffle product, truncated. For every signature S, dot(a, S) dot(b, S) equals
/// dot(shuffle(a, b), S) when the levels in use by `a` and `b` sum to at most Depth.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> shuffle(const Tensor<T, Dim, Depth>& a, const Tensor<T, Dim, Depth>& b) {
  Tensor<T, Dim, Depth> product;
  detail::add_shuffle<Dim, Depth>(a.data(), b.data(), product.data());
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
  ProductGradients<Tensor<T, Dim, Depth>> gradients;
  detail::checked_multiply_backward<Dim, Depth>(a.data(), b.data(), cotangent.data(),
                                                gradients.left.data(), gradients.right.data());
  return gradients;
}

}  // namespace sigrep
