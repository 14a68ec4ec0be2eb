#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/storage.hpp>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace sigrep {

/// The settings of one step of Adam.
struct AdamOptions {
  double learning_rate = 1e-3;  ///< About the largest move of a parameter.
  double clip = 1;              ///< A gradient of larger norm is scaled down to it.
  double beta1 = 0.9;           ///< The memory of the mean gradient.
  double beta2 = 0.99;          ///< The memory of the mean squared gradient.
};

/// Adam with gradient clipping, over one flat vector of parameters.
template <Real T>
class Adam {
 public:
  /// The state before the first step, for `size` parameters.
  explicit Adam(Index size) : mean_(Vector<T>::Zero(size)), square_(Vector<T>::Zero(size)) {}

  /// Moves `parameters` one step against `gradient`.
  void step(Eigen::Ref<Vector<T>> parameters, const Eigen::Ref<const Vector<T>>& gradient,
            const AdamOptions& options) {
    const auto steps = static_cast<double>(++steps_);
    const double norm = gradient.norm();
    const double scale = norm > options.clip ? options.clip / norm : 1;
    const double rate = options.learning_rate / (1 - std::pow(options.beta1, steps));
    const double unbias = 1 / (1 - std::pow(options.beta2, steps));
    const T beta1 = T(options.beta1), gain1 = T((1 - options.beta1) * scale);
    const T beta2 = T(options.beta2), gain2 = T((1 - options.beta2) * scale * scale);
    constexpr T tiny = T(1e-25);  // keeps the moments of an idle weight from slow subnormal numbers
    const auto move = [&](Index first, Index count) __attribute__((always_inline)) {
      const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(count);
      const auto load = [&](const T* from) {
        Lanes<T> lanes{};
        std::memcpy(&lanes, from + first, bytes);
        return lanes;
      };
      const Lanes<T> slope = load(gradient.data());
      Lanes<T> mean = beta1 * load(mean_.data()) + gain1 * slope;
      mean = max_lanes(mean, -mean) < tiny ? Lanes<T>{} : mean;
      const Lanes<T> square = beta2 * load(square_.data()) + gain2 * (slope * slope) + tiny;
      const Lanes<T> moved =
          load(parameters.data()) - T(rate) * mean / (exact_root(T(unbias) * square) + T(1e-8));
      std::memcpy(mean_.data() + first, &mean, bytes);
      std::memcpy(square_.data() + first, &square, bytes);
      std::memcpy(parameters.data() + first, &moved, bytes);
    };
    const Index whole = mean_.size() - mean_.size() % lane_count<T>;
    for (Index first = 0; first < whole; first += lane_count<T>) move(first, lane_count<T>);
    if (whole < mean_.size()) move(whole, mean_.size() - whole);
  }

  /// The number of steps taken.
  Index steps() const { return steps_; }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("steps", self.steps_);
    visit("mean", self.mean_);
    visit("square", self.square_);
  }

 private:
  /// Eigen's root starts from an estimate that differs between CPUs, and would part the weights of
  /// processes that train together. std::sqrt is exactly rounded too, but is not vectorised.
  static Lanes<T> exact_root(Lanes<T> x) {
#if defined(__SSE2__)
    using Piece = Lanes<T, 16 / sizeof(T)>;
    auto pieces = std::bit_cast<std::array<Piece, sizeof(x) / sizeof(Piece)>>(x);
    for (Piece& piece : pieces) {
      if constexpr (std::same_as<T, float>) {
        piece = _mm_sqrt_ps(piece);
      } else {
        piece = _mm_sqrt_pd(piece);
      }
    }
    return std::bit_cast<Lanes<T>>(pieces);
#else
    for (int lane = 0; lane < lane_count<T>; ++lane) x[lane] = std::sqrt(x[lane]);
    return x;
#endif
  }

  Index steps_ = 0;
  Vector<T> mean_;
  Vector<T> square_;
};

/// The learning rate as a share of its peak, when the share `progress` of training is done:
/// a straight rise over the first tenth, then half a cosine wave down to zero.
inline double one_cycle(double progress) {
  constexpr double rise = 0.1;
  if (progress < rise) return progress / rise;
  return (1 + std::cos(std::numbers::pi * (progress - rise) / (1 - rise))) / 2;
}

}  // namespace sigrep
