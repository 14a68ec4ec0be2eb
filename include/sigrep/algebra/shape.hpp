#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/core/error.hpp>
#include <sigrep/core/extent.hpp>
#include <sigrep/core/lanes.hpp>

namespace sigrep {

/// The most coefficients that a tensor may have.
inline constexpr Index max_tensor_size = Index{1} << 27;

/// The greatest depth at run time. Only dimension 1 reaches it below `max_tensor_size`.
inline constexpr int max_depth = 200;

/// The dimension and the depth of a tensor, at run time.
struct TensorShape {
  int dim = 0;    ///< The number of letters.
  int depth = 0;  ///< The last level.

  /// Whether both numbers agree.
  bool operator==(const TensorShape& other) const = default;
};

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

/// The number of Lyndon words of one length, from dim^level = the sum of k L(k) over k | level.
constexpr Index lyndon_count(int dim, int level) {
  Index aperiodic = level_size(dim, level);
  for (int k = 1; k < level; ++k) {
    if (level % k == 0) aperiodic -= k * lyndon_count(dim, k);
  }
  return aperiodic / level;
}

/// The number of Lyndon words shorter than `level`: the position of the first of that length.
constexpr Index lyndon_start(int dim, int level) {
  Index start = 0;
  for (int k = 1; k < level; ++k) start += lyndon_count(dim, k);
  return start;
}

namespace detail {

/// The number of coefficients, or some number above the limit where it would wrap around.
constexpr Index capped_tensor_size(int dim, int depth) {
  Index size = 1;
  for (int k = 0; k < depth && size <= max_tensor_size; ++k) size = size * dim + 1;
  return size;
}

inline void require_depth(Index depth) {
  require(depth >= 1 && depth <= max_depth, "depth: expected 1 ... ", max_depth, ", got ", depth);
}

template <int Dim, int Depth>
constexpr int checked_tensor_size() {
  static_assert((Dim == dynamic) == (Depth == dynamic),
                "sigrep: the dimension and the depth are both fixed or both dynamic; for paths "
                "of a run-time dimension pass the depth as an argument");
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

/// It is dynamic for a run-time shape; see `signature_size`.
template <>
inline constexpr int tensor_size<dynamic, dynamic> = dynamic;

/// The number of Lyndon words up to length `Depth`, which is that of a log-signature's coordinates.
template <int Dim, int Depth>
inline constexpr int log_signature_size = tensor_size<Dim, Depth> > 0
                                              ? static_cast<int>(lyndon_start(Dim, Depth + 1))
                                              : dynamic;

/// The number of coefficients of a run-time shape, level 0 included. It throws InvalidInput if
/// there is no such tensor, or if it is too large.
inline int signature_size(TensorShape shape) {
  const auto [dim, depth] = shape;
  require(dim >= 1, "dimension: expected at least 1, got ", dim);
  detail::require_depth(depth);
  const Index size = detail::capped_tensor_size(dim, depth);
  if (size > max_tensor_size) {
    fail(
        "dimension ", dim, " at depth ", depth, " needs ",
        (std::pow(static_cast<long double>(dim), depth + 1) - 1) / (dim - 1),
        " coefficients, over the limit of 2^27; lower the depth, choose words, or use a reservoir");
  }
  return static_cast<int>(size);
}

/// The number of coordinates of a log-signature of a run-time shape.
inline int lyndon_size(TensorShape shape) {
  signature_size(shape);
  return shape.dim == 1 ? 1 : static_cast<int>(lyndon_start(shape.dim, shape.depth + 1));
}

namespace detail {

/// Horner's rule keeps a tensor up to level 0, one up to level 1, and so on. This is where the one
/// up to `top_level` starts.
constexpr Index horner_start(int dim, int top_level) {
  Index start = 0;
  for (Index top = 0, size = 1; top < top_level; ++top, size = size * dim + 1) start += size;
  return start;
}

inline void require_same_shape(TensorShape a, TensorShape b) {
  require(a == b, "shapes differ: dimension ", a.dim, " and depth ", a.depth, " against dimension ",
          b.dim, " and depth ", b.depth);
}

/// A valid shape as kernels take it. Its sizes are all `Fixed`, or all `int`.
template <int Dim, int Depth>
struct Shape {
  static constexpr int static_size = tensor_size<Dim, Depth>;
  static constexpr int static_horner_size =
      static_size == dynamic ? dynamic : static_cast<int>(horner_start(Dim, Depth));

  Shape()
    requires(Dim != dynamic)
  = default;

  explicit Shape(TensorShape shape) {
    if constexpr (Dim == dynamic) {
      size = signature_size(shape);
      dim = shape.dim;
      depth = shape.depth;
    } else {
      require_same_shape(shape, {Dim, Depth});
    }
  }

  operator TensorShape() const { return {dim, depth}; }

  /// The number of words of one length, and the index of the first.
  [[gnu::always_inline]] auto words(auto level) const { return extent_of<level_size>(dim, level); }
  [[gnu::always_inline]] auto start(auto level) const { return extent_of<level_start>(dim, level); }
  [[gnu::always_inline]] auto horner(auto top) const { return extent_of<horner_start>(dim, top); }

  [[no_unique_address]] Extent<Dim> dim{};
  [[no_unique_address]] Extent<Depth> depth{};
  [[no_unique_address]] Extent<static_size> size{};
};

/// A shape is tiny if most of a tensor fits in the registers.
inline constexpr int max_tiny_size = 2 * vector_registers;

/// At run time dimension and depth must also be 2 to 4, which bounds the shapes to compile.
template <int Dim, int Depth>
constexpr bool is_tiny(Shape<Dim, Depth> shape) {
  return shape.size <= max_tiny_size && (Dim != dynamic || (shape.dim >= 2 && shape.dim <= 4 &&
                                                            shape.depth >= 2 && shape.depth <= 4));
}

template <class S>
inline constexpr bool is_fixed_and_tiny =
    S::static_size != dynamic && S::static_size <= max_tiny_size;

/// Calls `body(shape)`, with the fixed shape in place of a tiny run-time one, whose loops would
/// cost more than their arithmetic. That is so where the coefficients `V` are plain numbers.
template <class V, class S, class Body>
[[gnu::always_inline]] inline void fixed_if_tiny(S shape, Body&& body) {
  if constexpr (S::static_size == dynamic && Real<V>) {
    if (is_tiny(shape)) {
      return as_fixed<2, 4>(shape.dim, [&](auto dim) {
        as_fixed<2, 4>(shape.depth, [&](auto depth) {
          using Tiny = Shape<static_extent<decltype(dim)>, static_extent<decltype(depth)>>;
          if constexpr (is_fixed_and_tiny<Tiny>) body(Tiny());
        });
      });
    }
  }
  body(shape);
}

/// How many tensors of this size make a task: a few microseconds, which is worth a thread.
constexpr Index tensors_per_task(Index size) { return ceil_div(8192, size); }

/// Working memory for one tensor, and for the partial results of Horner's rule.
template <class T, class S>
using TensorBuffer = Buffer<T, S::static_size>;
template <class T, class S>
using HornerBuffer = Buffer<T, S::static_horner_size>;

}  // namespace detail

}  // namespace sigrep
