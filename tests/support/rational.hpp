#pragma once

#include <cstdint>
#include <numeric>
#include <stdexcept>

namespace sigrep::test {

/// An exact fraction in lowest terms. It throws where 64 bits do not suffice.
class Rational {
 public:
  Rational(std::int64_t numerator = 0, std::int64_t denominator = 1) {
    const std::int64_t common = std::gcd(numerator, denominator) * (denominator < 0 ? -1 : 1);
    numerator_ = numerator / common;
    denominator_ = denominator / common;
  }

  friend Rational operator+(Rational a, Rational b) {
    const std::int64_t common = std::gcd(a.denominator_, b.denominator_);
    return {
        times(a.numerator_, b.denominator_ / common) + times(b.numerator_, a.denominator_ / common),
        times(a.denominator_, b.denominator_ / common)};
  }
  friend Rational operator*(Rational a, Rational b) {
    return {times(a.numerator_, b.numerator_), times(a.denominator_, b.denominator_)};
  }
  friend Rational operator-(Rational a) { return {-a.numerator_, a.denominator_}; }
  friend Rational operator-(Rational a, Rational b) { return a + -b; }
  friend Rational operator/(Rational a, Rational b) {
    return a * Rational(b.denominator_, b.numerator_);
  }
  Rational& operator+=(Rational other) { return *this = *this + other; }
  Rational& operator*=(Rational other) { return *this = *this * other; }
  friend bool operator==(Rational a, Rational b) = default;

 private:
  static std::int64_t times(std::int64_t a, std::int64_t b) {
    std::int64_t twice = 0;  // the spare bit keeps the sum of two products in range
    if (__builtin_mul_overflow(2 * a, b, &twice)) throw std::overflow_error("Rational");
    return twice / 2;
  }

  std::int64_t numerator_;
  std::int64_t denominator_;
};

}  // namespace sigrep::test
