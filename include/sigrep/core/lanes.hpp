#pragma once

#include <cstring>
#include <sigrep/core/scalar.hpp>
#include <type_traits>
#include <utility>

namespace sigrep {

/// The width of the target's vector registers.
#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

/// How many of them a kernel's tile may fill.
#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

/// How many values of `T` one register holds.
template <class T>
inline constexpr int lane_count = vector_bytes / static_cast<int>(sizeof(T));

namespace detail {
template <class T, int Count>
struct LanesOf {
  using Type [[gnu::vector_size(Count * sizeof(T))]] = T;
};
}  // namespace detail

/// One register of `T`, with elementwise arithmetic, `[]`, and scalars broadcast in mixed
/// expressions. Write `a * b + c` as one expression, so that every compiler fuses it.
template <class T, int Count = lane_count<T>>
using Lanes = typename detail::LanesOf<T, Count>::Type;

/// `value` in every lane.
template <Real T, int Count = lane_count<T>>
[[gnu::always_inline]] inline Lanes<T, Count> broadcast(T value) {
  return value - Lanes<T, Count>{};  // subtracting zero costs nothing; adding it would change -0
}

/// Reads a register from memory of any alignment.
template <Real T, int Count = lane_count<T>>
[[gnu::always_inline]] inline Lanes<T, Count> load_lanes(const T* from) {
  Lanes<T, Count> lanes;
  std::memcpy(&lanes, from, sizeof(lanes));
  return lanes;
}

/// Writes a register to memory of any alignment.
template <Real T, int Count = lane_count<T>>
[[gnu::always_inline]] inline void store_lanes(T* to, Lanes<T, Count> lanes) {
  using Unaligned [[gnu::aligned(alignof(T))]] = Lanes<T, Count>;
  *reinterpret_cast<Unaligned*>(to) = lanes;  // unlike memcpy, this aliases only `T`
}

/// The sum of all lanes, by halves.
template <Real T, int Count = lane_count<T>>
[[gnu::always_inline]] inline T lane_sum(Lanes<T, Count> lanes) {
  if constexpr (Count == 2) {
    return lanes[0] + lanes[1];
  } else {
    Lanes<T, Count / 2> halves[2];
    std::memcpy(halves, &lanes, sizeof(lanes));
    return lane_sum<T, Count / 2>(halves[0] + halves[1]);
  }
}

/// The lesser value in each lane; `b` may be a scalar.
template <class V, class Other>
[[gnu::always_inline]] inline V min_lanes(V a, Other b) {
  return a < b ? a : b - V{};
}

/// The greater value in each lane; `b` may be a scalar.
template <class V, class Other>
[[gnu::always_inline]] inline V max_lanes(V a, Other b) {
  return a > b ? a : b - V{};
}

/// `value`, held in a register. Left alone, g++ loads an operand again for each use, and the loads
/// become the bottleneck.
template <class V>
[[gnu::always_inline]] inline V in_register(V value) {
#if defined(__x86_64__)
  asm("" : "+v"(value));
#endif
  return value;
}

/// Copies `count` values, rounding or widening each.
template <Real From, Real To>
void convert(const From* from, Index count, To* to) {
  constexpr int width = lane_count<double>;
  const Index whole = count - count % width;
  for (Index i = 0; i < whole; i += width) {
    Lanes<From, width> source;
    std::memcpy(&source, from + i, sizeof(source));
    const auto converted = __builtin_convertvector(source, Lanes<To, width>);
    std::memcpy(to + i, &converted, sizeof(converted));
  }
  for (Index i = whole; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

/// Calls `body(i)` for i = 0 ... Count - 1, with `i` a compile-time constant.
template <int Count, class Body>
[[gnu::always_inline]] inline constexpr void unroll(Body&& body) {
  [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    (body(std::integral_constant<int, I>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

}  // namespace sigrep
