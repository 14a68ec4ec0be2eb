#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>
#include <sigrep/core/activation.hpp>
#include <sigrep/core/random.hpp>
#include <utility>

namespace sigrep {

/// The sigma of a reservoir: a copyable function of one `T`, or, for speed, of `Lanes<T>` alone.
template <class A, class T>
concept ReservoirActivation =
    std::copyable<A> &&
    (std::is_invocable_r_v<T, const A&, T> || std::is_invocable_r_v<Lanes<T>, const A&, Lanes<T>>);

namespace detail {

/// cos z and sin z in each lane, with an absolute error of a few epsilon times max(1, |z|).
template <Real T>
[[gnu::always_inline]] inline auto cos_sin_lanes(Lanes<T> z) {
  constexpr T rounder = T(BitsOf<T>{3} << (std::numeric_limits<T>::digits - 2));
  const Lanes<T> turns = z * T(0.5 * std::numbers::inv_pi);
  // The integer addition keeps -ffast-math from cancelling `rounder`.
  const auto above = std::bit_cast<Lanes<T>>(std::bit_cast<Lanes<BitsOf<T>>>(turns + rounder) + 1);
  const Lanes<T> rest = turns - (above - (rounder + 1));
  const Lanes<T> half = (rest * rest > 1 ? Lanes<T>{} : rest) * std::numbers::pi_v<T>;

  const Lanes<T> square = half * half;  // Taylor series at |half| <= pi / 2, then the double angle
  Lanes<T> cosine = broadcast(T(1)), sine = cosine;
#pragma GCC unroll 10
  for (int n = std::same_as<T, float> ? 12 : 20; n > 0; n -= 2) {
    cosine = 1 - square * (1 / T(n * (n - 1))) * cosine;
    sine = 1 - square * (1 / T(n * (n + 1))) * sine;
  }
  sine *= half;
  return std::array<Lanes<T>, 2>{1 - 2 * sine * sine, 2 * sine * cosine};
}

}  // namespace detail

/// A bounded analytic activation with random coefficients:
/// sigma(z) = sum over j = 1 ... 8 of 2^-j (a_j cos jz + b_j sin jz) / N, where a and b are
/// standard normal and N^2 = sum 4^-j (a_j^2 + b_j^2).
class RandomAnalytic {
 public:
  /// Row j - 1 holds the factors of cos jz and sin jz.
  using Coefficients = Eigen::Matrix<double, 8, 2>;

  /// Draws the coefficients. A reservoir draws its own from its seed.
  explicit RandomAnalytic(std::uint64_t seed) {
    Random random(seed, std::numeric_limits<std::uint64_t>::max());
    double norm2 = 0;
    for (int j = 0; j < coefficients_.rows(); ++j) {
      random.fill_normal(coefficients_.row(j), std::ldexp(1.0, -j - 1));
      for (const double value : coefficients_.row(j)) norm2 = std::fma(value, value, norm2);
    }
    for (double& value : coefficients_.reshaped()) value /= std::sqrt(norm2);
  }

  /// Its value in each lane.
  template <RealLanes V>
  V operator()(V z) const {
    const auto [cosine, sine] = detail::cos_sin_lanes<ScalarOf<V>>(z);
    return from_circle<ScalarOf<V>>(cosine, sine);
  }

  /// sigma(z) from cos z and sin z, in any arithmetic, by Clenshaw's recurrence.
  template <class Factor = double, class Number>
  Number from_circle(const Number& cosine, const Number& sine) const {
    const Number twice = cosine + cosine;
    Number a{}, a_before{}, b{}, b_before{};
    for (Index j = coefficients_.rows() - 1; j >= 0; --j) {
      a_before =
          std::exchange(a, twice * a + (static_cast<Factor>(coefficients_(j, 0)) - a_before));
      b_before =
          std::exchange(b, twice * b + (static_cast<Factor>(coefficients_(j, 1)) - b_before));
    }
    return a * cosine - a_before + b * sine;
  }

  /// Its derivative in each lane: a_j cos jz + b_j sin jz gives j b_j cos jz - j a_j sin jz.
  template <RealLanes V>
  V slope(V z) const {
    RandomAnalytic derivative = *this;
    for (Index j = 0; j < coefficients_.rows(); ++j) {
      const auto order = static_cast<double>(j + 1);
      derivative.coefficients_.row(j) << order * coefficients_(j, 1), -order * coefficients_(j, 0);
    }
    return derivative(z);
  }

  /// The drawn factors.
  const Coefficients& coefficients() const { return coefficients_; }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) { visit("coefficients", self.coefficients_); }

 private:
  Coefficients coefficients_;
};

namespace detail {

/// How a model file tells the activations apart; 0 is the user's own.
template <class A>
inline constexpr int kind_of_activation =
    std::same_as<A, Identity> + 2 * std::same_as<A, Tanh> + 3 * std::same_as<A, Sigmoid> +
    4 * std::same_as<A, RandomAnalytic>;

template <Real T, class Activation>
[[gnu::always_inline]] inline Lanes<T> activate_lanes(const Activation& activation, Lanes<T> z) {
  if constexpr (std::invocable<const Activation&, T>) {
    Lanes<T> values{};
    for (int lane = 0; lane < lane_count<T>; ++lane) {
      values[lane] = static_cast<T>(activation(T{z[lane]}));
    }
    return values;
  } else {
    return activation(z);
  }
}

/// The derivative at `z`, where the activation is `value`.
template <Real T, class Activation>
[[gnu::always_inline]] inline Lanes<T> slope_lanes(const Activation& activation, Lanes<T> z,
                                                   Lanes<T> value) {
  if constexpr (std::same_as<Activation, Identity>) {
    return broadcast(T(1));
  } else if constexpr (std::same_as<Activation, Tanh>) {
    return 1 - value * value;
  } else if constexpr (std::same_as<Activation, Sigmoid>) {
    return value * (1 - value);
  } else {
    using Argument = std::conditional_t<std::invocable<const Activation&, T>, T, Lanes<T>>;
    static_assert(
        requires(Argument x) { activation.slope(x); },
        "sigrep: for a backward pass, give your activation its derivative as a member slope(z)");
    return activate_lanes<T>([&](Argument x) { return activation.slope(x); }, z);
  }
}

/// The activation at one number, which may be real, complex or a Jet.
template <class Activation, class Number>
Number activate_number(const Activation& activation, const Number& z) {
  using std::cos, std::sin, std::tanh;
  if constexpr (std::same_as<Activation, Identity>) {
    return z;
  } else if constexpr (std::same_as<Activation, Tanh>) {
    return tanh(z);
  } else if constexpr (std::same_as<Activation, Sigmoid>) {
    return 0.5 * tanh(0.5 * z) + 0.5;
  } else if constexpr (std::same_as<Activation, RandomAnalytic>) {
    return activation.from_circle(cos(z), sin(z));
  } else {
    return activation(z);
  }
}

}  // namespace detail

}  // namespace sigrep
