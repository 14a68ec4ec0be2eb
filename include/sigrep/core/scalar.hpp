#pragma once

// g++ 12 falsely reports uninitialised values in its own AVX-512 intrinsics, wherever Eigen uses
// them. That can be silenced only where they are first included, which must be before Eigen.
#if defined(__AVX512F__) && __GNUC__ == 12
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <Eigen/Core>

namespace sigrep {

/// The signed type of every size and position.
using Index = Eigen::Index;

/// The scalars that the numerical kernels run on.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// The unsigned integer as wide as `T`.
template <Real T>
using BitsOf = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;

/// a / b rounded up, for a >= 0 and b > 0.
constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace sigrep
