#pragma once

#include <array>
#include <sigrep/core/storage.hpp>
#include <type_traits>
#include <utility>
#include <vector>

// Sizes that are known when the program is compiled, or only when it runs. A kernel takes either
// kind as an argument, so that one source serves both.

namespace sigrep {

/// As a template argument, a size that is given at run time.
inline constexpr int dynamic = Eigen::Dynamic;

/// A size in a type. Sums and differences of two of them stay in the type.
template <int Size>
struct Fixed {
  /// The size.
  constexpr operator int() const { return Size; }
};

///@{
/// Arithmetic at compile time.
template <int A, int B>
constexpr Fixed<A + B> operator+(Fixed<A> /*a*/, Fixed<B> /*b*/) {
  return {};
}
template <int A, int B>
constexpr Fixed<A - B> operator-(Fixed<A> /*a*/, Fixed<B> /*b*/) {
  return {};
}
///@}

/// A depth known at compile time, for the functions that take their depth as an argument.
template <int Depth>
inline constexpr Fixed<Depth> fixed_depth{};

namespace detail {

template <int Size>
inline constexpr Fixed<Size> fixed{};

/// The type that holds the template argument `Size`.
template <int Size>
using Extent = std::conditional_t<Size == dynamic, int, Fixed<Size>>;

/// The way back: the size in the type `E`, or `dynamic`.
template <class E>
inline constexpr int static_extent = dynamic;
template <int Size>
inline constexpr int static_extent<Fixed<Size>> = Size;

template <class E>
inline constexpr bool is_fixed = static_extent<E> != dynamic;

/// `size`, which must be `Size` unless that is dynamic.
template <int Size>
constexpr Extent<Size> to_extent([[maybe_unused]] Index size) {
  if constexpr (Size == dynamic) {
    return static_cast<int>(size);
  } else {
    return {};
  }
}

/// `Function(a, b)`, at compile time if both are fixed.
template <auto Function, class A, class B>
[[gnu::always_inline]] constexpr auto extent_of([[maybe_unused]] A a, [[maybe_unused]] B b) {
  if constexpr (is_fixed<A> && is_fixed<B>) {
    return Fixed<static_cast<int>(Function(static_extent<A>, static_extent<B>))>{};
  } else {
    return static_cast<int>(Function(a, b));
  }
}

template <class Body, int... I>
[[gnu::always_inline]] inline void for_each_of(std::integer_sequence<int, I...>, Body& body) {
  (body(Fixed<I>{}), ...);
}

/// Calls `body(i)` for i = 0 ... count - 1. A fixed count is unrolled, and each `i` is fixed too.
template <class Count, class Body>
[[gnu::always_inline]] inline void for_each_index([[maybe_unused]] Count count, Body&& body) {
  if constexpr (is_fixed<Count>) {
    for_each_of(std::make_integer_sequence<int, static_extent<Count>>{}, body);
  } else {
    for (int i = 0; i < count; ++i) body(i);
  }
}

/// Calls `body(size)` with a fixed size. It must be in Min ... Max.
template <int Min, int Max, class Body>
[[gnu::always_inline]] inline void as_fixed([[maybe_unused]] int size, Body&& body) {
  if constexpr (Min < Max) {
    if (size < Max) return as_fixed<Min, Max - 1>(size, body);
  }
  body(Fixed<Max>{});
}

/// Calls `body(size)`, with a fixed size if it is at most `Max`. It must be at least `Min`.
template <int Min, int Max, class Size, class Body>
[[gnu::always_inline]] inline void fixed_if_small(Size size, Body&& body) {
  if constexpr (!is_fixed<Size>) {
    if (size <= Max) return as_fixed<Min, Max>(size, body);
  }
  body(size);
}

/// Zeros. A few stay inline, which spares a call on a tiny shape its allocations.
template <class T, int Size = dynamic>
class Buffer {
 public:
  explicit Buffer(Index size)
      : many_(size > std::ssize(few_) ? static_cast<std::size_t>(size) : 0) {}

  T* data() { return many_.empty() ? few_.data() : many_.data(); }
  const T* data() const { return many_.empty() ? few_.data() : many_.data(); }

 private:
  std::array<T, 256 / sizeof(T)> few_{};
  std::vector<T> many_;
};

/// A small fixed number of them needs no heap at all.
template <class T, int Size>
  requires(Size > 0 && Size <= static_cast<int>(inline_bytes / sizeof(T)))
class Buffer<T, Size> {
 public:
  explicit Buffer(Index /*size*/) {}

  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }

 private:
  std::array<T, Size> values_{};
};

/// Working room like `member`: a local variable if it is inline, which can stay in registers.
template <class T, int Size>
[[gnu::always_inline]] inline decltype(auto) local_room(Buffer<T, Size>& member) {
  if constexpr (std::is_trivially_copyable_v<Buffer<T, Size>>) {
    return Buffer<T, Size>(Size);
  } else {
    return member;
  }
}

}  // namespace detail

/// An integer, or `fixed_depth<Depth>`.
template <class D>
concept DepthArgument = std::integral<D> || detail::is_fixed<D>;

}  // namespace sigrep
