#pragma once

#include <cmath>
#include <sigrep/algebra/tensor.hpp>

// exp, log and the inverse. Each is its Taylor series about the argument's level 0, which is
// exact in the truncated algebra.

namespace sigrep {
namespace detail {

// `about(origin, count, taylor)` writes the first `count` Taylor coefficients.

struct Exponential {
  static constexpr const char* name = "exp";

  template <class T>
  static void about(const T& origin, int count, T* taylor) {
    if constexpr (std::floating_point<T>) {
      taylor[0] = std::exp(origin);
    } else {
      require(origin == T(0), "exp: in exact arithmetic level 0 must be 0");
      taylor[0] = T(1);
    }
    for (int n = 1; n < count; ++n) taylor[n] = taylor[n - 1] / T(n);
  }
};

struct Reciprocal {
  static constexpr const char* name = "inverse";

  template <class T>
  static void about(const T& origin, int count, T* taylor) {
    require(origin != T(0), "inverse: level 0 is zero");
    taylor[0] = T(1) / origin;
    for (int n = 1; n < count; ++n) taylor[n] = -taylor[n - 1] * taylor[0];
  }
};

struct Logarithm {
  static constexpr const char* name = "log";

  template <class T>
  static void about(const T& origin, int count, T* taylor) {
    if constexpr (std::floating_point<T>) {
      require(origin > 0, "log: level 0 must be positive, got ", origin);
      taylor[0] = std::log(origin);
    } else {
      require(origin == T(1), "log: in exact arithmetic level 0 must be 1");
      taylor[0] = T(0);
    }
    Reciprocal::about(origin, count - 1, taylor + 1);  // the derivative
    for (int n = 1; n < count; ++n) taylor[n] = taylor[n] / T(n);
  }
};

/// One of the three functions with its checks and working memory.
template <class Function, class T, class S>
class SeriesEvaluator {
 public:
  explicit SeriesEvaluator(S shape)
      : shape_(shape), scratch_(2 * shape.horner(shape.depth) + shape.depth + 2) {}

  void forward(const T* x, T* out) {
    const T* const factors = taylor(x);
    fixed_if_tiny<T>(shape_,
                     [&](auto shape) { power_series(shape, x, factors, out, scratch_.data()); });
    require_no_overflow(out, shape_.size, Function::name);
  }

  /// Adds into `gradient`.
  void backward(const T* x, const T* cotangent, T* gradient) {
    require_finite_coefficients(cotangent, shape_.size, "cotangent");
    const T* const factors = taylor(x);
    fixed_if_tiny<T>(shape_, [&](auto shape) {
      power_series_backward(shape, x, factors, cotangent, gradient, scratch_.data());
    });
    require_no_overflow(gradient, shape_.size, Function::name);
  }

 private:
  const T* taylor(const T* x) {
    require_finite_coefficients(x, shape_.size, Function::name);
    T* const coefficients = scratch_.data() + 2 * shape_.horner(shape_.depth);
    Function::about(x[0], shape_.depth + 2, coefficients);
    return coefficients;
  }

  static constexpr int static_size =
      S::static_size == dynamic ? dynamic
                                : 2 * S::static_horner_size + static_extent<decltype(S::depth)> + 2;

  S shape_;
  Buffer<T, static_size> scratch_;
};

template <class Function, class T, int Dim, int Depth>
Tensor<T, Dim, Depth> evaluate(const Tensor<T, Dim, Depth>& x) {
  Tensor<T, Dim, Depth> result(x.shape());
  SeriesEvaluator<Function, T, Shape<Dim, Depth>>(kernel_shape(x)).forward(x.data(), result.data());
  return result;
}

template <class Function, class T, int Dim, int Depth>
Tensor<T, Dim, Depth> evaluate_backward(const Tensor<T, Dim, Depth>& x,
                                        const Tensor<T, Dim, Depth>& cotangent) {
  Tensor<T, Dim, Depth> gradient(x.shape());
  SeriesEvaluator<Function, T, Shape<Dim, Depth>>(kernel_shape(x, cotangent))
      .backward(x.data(), cotangent.data(), gradient.data());
  return gradient;
}

}  // namespace detail

/// The sum of x^n / n!.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> exp(const Tensor<T, Dim, Depth>& x) {
  return detail::evaluate<detail::Exponential>(x);
}

/// The inverse function of `exp`. Level 0 must be positive.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> log(const Tensor<T, Dim, Depth>& x) {
  return detail::evaluate<detail::Logarithm>(x);
}

/// The inverse under the tensor product. Level 0 must not be zero.
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> inverse(const Tensor<T, Dim, Depth>& x) {
  return detail::evaluate<detail::Reciprocal>(x);
}

/// The gradient of dot(cotangent, exp(x)).
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> exp_backward(const Tensor<T, Dim, Depth>& x,
                                   const Tensor<T, Dim, Depth>& cotangent) {
  return detail::evaluate_backward<detail::Exponential>(x, cotangent);
}

/// The gradient of dot(cotangent, log(x)).
template <class T, int Dim, int Depth>
Tensor<T, Dim, Depth> log_backward(const Tensor<T, Dim, Depth>& x,
                                   const Tensor<T, Dim, Depth>& cotangent) {
  return detail::evaluate_backward<detail::Logarithm>(x, cotangent);
}

}  // namespace sigrep
