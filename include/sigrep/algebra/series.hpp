#pragma once

#include <cmath>
#include <sigrep/algebra/tensor.hpp>

// exp, log and the inverse. Each is its Taylor series about the argument's level 0, which is
// exact in the truncated algebra.

namespace sigrep {
namespace detail {

struct Exponential {
  static constexpr const char* name = "exp";

  template <int Depth, class T>
  static TaylorSeries<T, Depth> about(const T& origin) {
    TaylorSeries<T, Depth> taylor{T(1)};
    if constexpr (std::floating_point<T>) {
      taylor[0] = std::exp(origin);
    } else {
      require(origin == T(0), "exp: in exact arithmetic level 0 must be 0");
    }
    for (int n = 1; n < Depth + 2; ++n) taylor[n] = taylor[n - 1] / T(n);
    return taylor;
  }
};

struct Reciprocal {
  static constexpr const char* name = "inverse";

  template <int Depth, class T>
  static TaylorSeries<T, Depth> about(const T& origin) {
    require(origin != T(0), "inverse: level 0 is zero");
    TaylorSeries<T, Depth> taylor{T(1) / origin};
    for (int n = 1; n < Depth + 2; ++n) taylor[n] = -taylor[n - 1] * taylor[0];
    return taylor;
  }
};

struct Logarithm {
  static constexpr const char* name = "log";

  template <int Depth, class T>
  static TaylorSeries<T, Depth> about(const T& origin) {
    TaylorSeries<T, Depth> taylor{};
    if constexpr (std::floating_point<T>) {
      require(origin > 0, "log: level 0 must be positive, got ", origin);
      taylor[0] = std::log(origin);
    } else {
      require(origin == T(1), "log: in exact arithmetic level 0 must be 1");
    }
    const auto derivative = Reciprocal::about<Depth>(origin);
    for (int n = 1; n < Depth + 2; ++n) taylor[n] = derivative[n - 1] / T(n);
    return taylor;
  }
};

/// One of the three functions with its checks and working memory.
template <class Function, class T, int Dim, int Depth>
class SeriesEvaluator {
  static constexpr Index size = tensor_size<Dim, Depth>;
  static constexpr int scratch_size = 2 * horner_start(Dim, Depth);

 public:
  void forward(const T* x, T* out) {
    power_series<Dim, Depth>(x, taylor(x), out, scratch_.data());
    require_no_overflow(out, size, Function::name);
  }

  /// Adds into `gradient`.
  void backward(const T* x, const T* cotangent, T* gradient) {
    require_finite_coefficients(cotangent, size, "cotangent");
    power_series_backward<Dim, Depth>(x, taylor(x), cotangent, gradient, scratch_.data());
    require_no_overflow(gradient, size, Function::name);
  }

 private:
  static TaylorSeries<T, Depth> taylor(const T* x) {
    require_finite_coefficients(x, size, Function::name);
    return Function::template about<Depth>(x[0]);
  }

  SizedVector<T, scratch_size> scratch_ = zero_vector<T, scratch_size>();
};

template <class Function, class T, int Dim, int Depth>
Tensor<T, Dim, Depth> evaluate(const Tensor<T, Dim, Depth>& x) {
  Tensor<T, Dim, Depth> result;
  SeriesEvaluator<Function, T, Dim, Depth>().forward(x.data(), result.data());
  return result;
}

template <class Function, class T, int Dim, int Depth>
Tensor<T, Dim, Depth> evaluate_backward(const Tensor<T, Dim, Depth>& x,
                                        const Tensor<T, Dim, Depth>& cotangent) {
  Tensor<T, Dim, Depth> gradient;
  SeriesEvaluator<Function, T, Dim, Depth>().backward(x.data(), cotangent.data(), gradient.data());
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
