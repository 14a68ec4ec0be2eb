#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sigrep/core/error.hpp>
#include <sigrep/core/storage.hpp>
#include <sigrep/io/binary.hpp>
#include <sigrep/io/file.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sigrep::io {

static_assert(std::endian::native == std::endian::little, "sigrep: io needs a little-endian CPU");

/// The extents of an array, outermost first.
using Shape = std::vector<Index>;

/// The most axes that an array in a file may have.
inline constexpr std::size_t max_rank = 32;

/// An array of any rank, in C order.
template <Real T>
struct Array {
  Shape shape;            ///< Empty for a single number.
  std::vector<T> values;  ///< The last axis varies fastest.

  /// The values with a row for each index of the first axis. A path is `matrix<Dim>()`.
  template <int Cols = Eigen::Dynamic>
  Eigen::Map<const RowMatrix<T, Cols>> matrix() const {
    const Index rows = shape.empty() ? 1 : shape[0];
    Index cols = 1;
    for (std::size_t axis = 1; axis < shape.size(); ++axis) cols *= shape[axis];
    require(Cols == Eigen::Dynamic || cols == Cols, "array: expected ", Cols, " columns, got ",
            cols);
    return {values.data(), rows, cols};
  }
};

}  // namespace sigrep::io

namespace sigrep::detail {

/// A stored number type: NumPy's kind ('f', 'i', 'u' or 'b'), or 'B' for bfloat16 and 0 for any
/// other; and a size in bytes.
struct Element {
  char kind = 0;
  std::size_t bytes = 0;

  bool operator==(const Element&) const = default;
};

template <class T>
inline constexpr Element element_of{std::is_same_v<T, bool>  ? 'b'
                                    : !std::is_integral_v<T> ? 'f'
                                    : std::is_signed_v<T>    ? 'i'
                                                             : 'u',
                                    sizeof(T)};

template <>
inline constexpr Element element_of<Eigen::bfloat16>{'B', 2};

/// Calls `body(T{})` with the type that `element` stands for, and returns whether there is one.
template <class Body>
bool visit_element(Element element, Body&& body) {
  const auto any_of = [&]<class... T>(T...) {
    return ((element == element_of<T> && (body(T{}), true)) || ...);
  };
  if (element == element_of<bool>) element = element_of<std::uint8_t>;
  return any_of(double{}, float{}, Eigen::half{}, Eigen::bfloat16{}, std::int64_t{}, std::int32_t{},
                std::int16_t{}, std::int8_t{}, std::uint64_t{}, std::uint32_t{}, std::uint16_t{},
                std::uint8_t{});
}

inline std::string shown(const io::Shape& shape) {
  std::string text;
  for (const Index extent : shape) text += concat(text.empty() ? "" : ", ", extent);
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

/// The size of an array's data. Throws, before anything can overflow, if it is past the limits.
inline std::size_t checked_bytes(const io::Shape& shape, Element element,
                                 const std::string& place) {
  require(shape.size() <= io::max_rank, place, ": more than the limit of ", io::max_rank, " axes");
  std::size_t bytes = element.bytes;
  for (const Index extent : shape) {
    if (extent < 0 || static_cast<std::size_t>(extent) > io::max_file_bytes / bytes) {
      fail(place, ": the shape ", shown(shape), " is negative or past the limit of ",
           io::max_file_bytes >> 30, " GiB");
    }
    bytes *= static_cast<std::size_t>(std::max<Index>(extent, 1));
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

template <class T>
std::string_view bytes_of(const T* values, Index count) {
  return {reinterpret_cast<const char*>(values), static_cast<std::size_t>(count) * sizeof(T)};
}

/// Reads `count` elements a block at a time, and hands each to `store` as a T.
template <Real T, class Store>
void read_elements(io::BinaryInput& input, Element element, bool big_endian, std::size_t count,
                   Store&& store) {
  visit_element(element, [&]<class Stored>(Stored value) {
    input.read_blocks(count * sizeof(Stored), [&](std::string& block) {
      for (char* at = block.data(); at != block.data() + block.size(); at += sizeof(Stored)) {
        if (big_endian) std::reverse(at, at + sizeof(Stored));
        std::memcpy(static_cast<void*>(&value), at, sizeof(Stored));
        store(static_cast<T>(value));
      }
    });
  });
}

}  // namespace sigrep::detail
