#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <sigrep/core/scalar.hpp>

#include <Eigen/Core>

namespace sigrep {

/// A number plus `Order` infinitesimals e_j, each with e_j^2 = 0. A function of jets yields its
/// mixed derivatives exactly. Call `tanh`, `exp` and the like on it unqualified, as for
/// std::complex.
template <class T, int Order>
class Jet {
 public:
  /// A constant.
  Jet(const T& value = T(0)) {
    parts_.fill(T(0));
    parts_[0] = value;
  }

  ///@{
  /// The factor of the product of those e_j whose bits are set in `subset`.
  T& operator[](std::size_t subset) { return parts_[subset]; }
  const T& operator[](std::size_t subset) const { return parts_[subset]; }
  ///@}

  ///@{
  /// Arithmetic.
  Jet& operator+=(const Jet& other) {
    for (std::size_t i = 0; i < size; ++i) parts_[i] += other[i];
    return *this;
  }
  Jet& operator-=(const Jet& other) { return *this += -other; }
  Jet& operator*=(const Jet& other) { return *this = *this * other; }
  Jet& operator/=(const Jet& other) { return *this = *this / other; }
  friend Jet operator+(Jet a, const Jet& b) { return a += b; }
  friend Jet operator-(Jet a, const Jet& b) { return a -= b; }
  friend Jet operator-(const Jet& a) { return T(-1) * a; }
  friend Jet operator*(const Jet& a, const T& factor) { return factor * a; }
  friend Jet operator*(const T& factor, Jet a) {
    for (T& part : a.parts_) part = factor * part;
    return a;
  }
  friend Jet operator*(const Jet& a, const Jet& b) {
    Jet product = a[0] * b;
    for (std::size_t all = 1; all < size; ++all) {
      for (std::size_t some = all; some > 0; some = (some - 1) & all)
        product[all] += a[some] * b[all ^ some];
    }
    return product;
  }
  friend Jet operator/(const Jet& a, const Jet& b) { return a * pow(b, T(-1)); }
  ///@}

  ///@{
  /// Elementary functions.
  friend Jet exp(const Jet& x) {
    return x.compose([&](int /*n*/) { return std::exp(x[0]); });
  }
  friend Jet sin(const Jet& x) {
    return x.compose([&](int n) { return std::sin(x[0] + T(n) * std::numbers::pi_v<T> / 2); });
  }
  friend Jet cos(const Jet& x) { return sin(x + std::numbers::pi_v<T> / 2); }
  friend Jet pow(const Jet& x, const T& power) {
    return x.compose([&](int n) {
      const T factor = falling(power, n);
      return factor == 0 ? factor : factor * std::pow(x[0], power - T(n));
    });
  }
  friend Jet sqrt(const Jet& x) { return pow(x, T(0.5)); }
  friend Jet log(const Jet& x) {
    return x.compose([&](int n) {
      return n == 0 ? std::log(x[0]) : falling(T(-1), n - 1) * std::pow(x[0], T(-n));
    });
  }
  friend Jet tanh(const Jet& x) {
    const T sign = x[0] < 0 ? -1 : 1;
    const Jet small = exp(-2 * sign * x);
    return sign * (T(1) - small) / (T(1) + small);
  }
  ///@}

 private:
  static constexpr std::size_t size = std::size_t{1} << Order;

  static T falling(T from, int count) {
    return count == 0 ? T(1) : from * falling(from - 1, count - 1);
  }

  /// f(*this) from the derivatives of f at the value. Taylor's series ends at the power `Order`.
  template <class Derivative>
  Jet compose(Derivative derivative) const {
    const Jet small = *this - parts_[0];
    Jet sum = derivative(Order);
    for (int n = Order; n > 0; --n) sum = sum * small * (1 / T(n)) + derivative(n - 1);
    return sum;
  }

  std::array<T, size> parts_;
};

}  // namespace sigrep

/// \cond
// Lets Eigen hold jets, and mix them with their own scalar.
template <class T, int Order>
struct Eigen::NumTraits<sigrep::Jet<T, Order>> : Eigen::GenericNumTraits<sigrep::Jet<T, Order>> {};

template <class T, int Order, class Operation>
struct Eigen::ScalarBinaryOpTraits<sigrep::Jet<T, Order>, T, Operation> {
  using ReturnType = sigrep::Jet<T, Order>;
};

template <class T, int Order, class Operation>
struct Eigen::ScalarBinaryOpTraits<T, sigrep::Jet<T, Order>, Operation> {
  using ReturnType = sigrep::Jet<T, Order>;
};
/// \endcond
