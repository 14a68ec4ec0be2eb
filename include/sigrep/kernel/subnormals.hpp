#pragma once

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace sigrep::detail {

/// While it lives, its thread rounds subnormal results to zero. High powers of a small r underflow
/// all the time, and many x86 processors take a hundred cycles over each.
class WithoutSubnormals {
#if defined(__SSE2__)
 public:
  WithoutSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  WithoutSubnormals(const WithoutSubnormals&) = delete;
  WithoutSubnormals& operator=(const WithoutSubnormals&) = delete;
  ~WithoutSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace sigrep::detail
