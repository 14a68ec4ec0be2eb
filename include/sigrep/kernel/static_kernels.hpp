#pragma once

#include <concepts>
#include <numbers>
#include <sigrep/core/activation.hpp>
#include <sigrep/core/storage.hpp>

// A static kernel K(a, b) compares two points. The signature kernel is then that of the paths
// which join the points' features by straight lines. Length scales come from
// `KernelOptions::scale`.

namespace sigrep {

/// K(a, b) = <a, b>, which gives the inner product of the paths' own signatures.
struct LinearKernel {};

/// A function of the squared distance, a register at a time: `value`, and its derivative `slope`.
template <class K, class T>
concept RadialKernel = Real<T> && requires(const K& kernel, Lanes<T> squared_distance) {
  { kernel.value(squared_distance) } -> std::same_as<Lanes<T>>;
  { kernel.slope(squared_distance) } -> std::same_as<Lanes<T>>;
};

/// Any symmetric, positive definite `kernel(a, b)` of two Eigen vectors, a pair at a time.
/// Gradients also need `kernel.gradient(a, b)`, the vector of derivatives by `a`.
template <class K, class T>
concept PointKernel = Real<T> && requires(const K& kernel, const Vector<T>& point) {
  { kernel(point, point) } -> std::convertible_to<double>;
};

/// What may compare the points of paths in `T`.
template <class K, class T>
concept StaticKernel = std::same_as<K, LinearKernel> || RadialKernel<K, T> || PointKernel<K, T>;

/// K = exp(-|a - b|^2 / 2).
struct GaussianKernel {
  ///@{
  /// See RadialKernel.
  template <RealLanes V>
  [[gnu::always_inline]] V value(V squared_distance) const {
    return exp_lanes(squared_distance * ScalarOf<V>(-0.5));
  }
  template <RealLanes V>
  [[gnu::always_inline]] V slope(V squared_distance) const {
    return value(squared_distance) * ScalarOf<V>(-0.5);
  }
  ///@}
};

/// The Matern kernel of smoothness nu = `TwiceNu` / 2. With u = sqrt(2 nu) |a - b| it is exp(-u)
/// times 1, 1 + u or 1 + u + u^2 / 3.
template <int TwiceNu = 3>
  requires(TwiceNu == 1 || TwiceNu == 3 || TwiceNu == 5)
struct MaternKernel {
  ///@{
  /// See RadialKernel. At the cusp of nu = 1/2 the slope is taken as zero.
  template <RealLanes V>
  [[gnu::always_inline]] V value(V squared_distance) const {
    const V u = reduced_distance(squared_distance);
    if constexpr (TwiceNu == 1) return exp_lanes(-u);
    if constexpr (TwiceNu == 3) return exp_lanes(-u) * (u + 1);
    return exp_lanes(-u) * ((u * ScalarOf<V>(1.0 / 3) + 1) * u + 1);
  }
  template <RealLanes V>
  [[gnu::always_inline]] V slope(V squared_distance) const {
    const V u = reduced_distance(squared_distance);
    if constexpr (TwiceNu == 1) return u > 0 ? exp_lanes(-u) / (u * -2) : V{};
    if constexpr (TwiceNu == 3) return exp_lanes(-u) * ScalarOf<V>(-1.5);
    return exp_lanes(-u) * (u + 1) * ScalarOf<V>(-5.0 / 6);
  }
  ///@}

 private:
  template <RealLanes V>
  [[gnu::always_inline]] static V reduced_distance(V squared_distance) {
    using T = ScalarOf<V>;
    Eigen::Array<T, lane_count<T>, 1> lanes;
    store_lanes(lanes.data(), squared_distance * T(TwiceNu));
    lanes = lanes.sqrt();
    return load_lanes(lanes.data());
  }
};

}  // namespace sigrep
