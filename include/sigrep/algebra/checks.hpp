#pragma once

#include <sigrep/algebra/kernels.hpp>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <string_view>

// The checks between the public algebra and its kernels. Exact scalars need none.

namespace sigrep::detail {

/// Whether all values are finite.
template <class T>
bool is_sound(const T* values, Index count) {
  if constexpr (Real<T>) return all_finite(values, count);
  return true;
}

/// Throws InvalidInput at the first coefficient that is a NaN or an infinity.
template <class T>
void require_finite_coefficients(const T* values, Index count, std::string_view name) {
  if constexpr (Real<T>) {
    if (all_finite(values, count)) return;
    for (Index i = 0; i < count; ++i) {
      require(is_finite(values[i]), name, ", coefficient ", i, ": expected a finite number, got ",
              values[i]);
    }
  }
}

/// Throws Divergence if a result of finite arguments is not finite.
template <class T>
void require_no_overflow(const T* values, Index count, std::string_view name) {
  if (!is_sound(values, count)) fail<Divergence>(name, ": the result overflows");
}

/// out <- a (x) b
template <class S, class T>
void checked_multiply(S shape, const T* a, const T* b, T* out) {
  const Index size = shape.size;
  multiply(shape, a, b, out);
  if (is_sound(out, size)) return;
  require_finite_coefficients(a, size, "left factor");
  require_finite_coefficients(b, size, "right factor");
  require_no_overflow(out, size, "product");
}

template <class S, class T>
void checked_multiply_backward(S shape, const T* a, const T* b, const T* cotangent, T* a_gradient,
                               T* b_gradient) {
  const Index size = shape.size;
  multiply_backward(shape, a, b, cotangent, a_gradient, b_gradient);
  if (is_sound(a_gradient, size) && is_sound(b_gradient, size)) return;
  require_finite_coefficients(a, size, "left factor");
  require_finite_coefficients(b, size, "right factor");
  require_finite_coefficients(cotangent, size, "cotangent");
  fail<Divergence>("product: the gradient overflows");
}

}  // namespace sigrep::detail
