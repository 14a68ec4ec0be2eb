#pragma once

#include <algorithm>
#include <sigrep/core/scalar.hpp>

namespace sigrep {

/// The most coefficients that a tensor may have.
inline constexpr Index max_tensor_size = Index{1} << 27;

/// dim^level: the number of words of one length.
constexpr Index level_size(int dim, int level) {
  Index size = 1;
  for (int k = 0; k < level; ++k) size *= dim;
  return size;
}

/// 1 + dim + ... + dim^(level - 1): the index of the first word of one length.
constexpr Index level_start(int dim, int level) {
  Index start = 0;
  for (int k = 0; k < level; ++k) start = start * dim + 1;
  return start;
}

namespace detail {

/// The number of coefficients, or some number above the limit where it would wrap around.
constexpr Index capped_tensor_size(int dim, int depth) {
  Index size = 1;
  for (int k = 0; k < depth && size <= max_tensor_size; ++k) size = size * dim + 1;
  return size;
}

template <int Dim, int Depth>
constexpr int checked_tensor_size() {
  static_assert(Dim >= 1, "sigrep: the dimension must be at least 1");
  static_assert(Depth >= 1, "sigrep: the depth must be at least 1");
  constexpr Index size = capped_tensor_size(Dim, Depth);
  static_assert(size <= max_tensor_size,
                "sigrep: dim^depth is too large: a tensor would have over 2^27 coefficients. "
                "Lower the depth, or use a reservoir (sigrep::RandomizedSignature)");
  return static_cast<int>(std::clamp<Index>(size, 1, max_tensor_size));
}

}  // namespace detail

/// 1 + Dim + ... + Dim^Depth: the number of coefficients of a tensor, level 0 included.
template <int Dim, int Depth>
inline constexpr int tensor_size = detail::checked_tensor_size<Dim, Depth>();

}  // namespace sigrep
