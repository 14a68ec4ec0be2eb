#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sigrep/core/storage.hpp>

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
    // The tiny terms keep the moments of an idle weight away from slow subnormal numbers.
    mean_ = T(options.beta1) * mean_.array() + T((1 - options.beta1) * scale) * gradient.array();
    mean_ = (mean_.array().abs() < T(1e-25)).select(T(0), mean_);
    square_ = T(options.beta2) * square_.array() +
              T((1 - options.beta2) * scale * scale) * gradient.array().square() + T(1e-25);
    // Eigen's root starts from an estimate that differs between CPUs, and would part the weights of
    // processes that train together. std::sqrt is exactly rounded.
    const auto root = [](T square) { return std::sqrt(square); };
    parameters.array() -=
        T(rate) * mean_.array() / ((T(unbias) * square_.array()).unaryExpr(root) + T(1e-8));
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
