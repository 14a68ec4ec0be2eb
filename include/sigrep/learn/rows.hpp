#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/scalar.hpp>
#include <vector>

namespace sigrep {

namespace detail {
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t line{64};

  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), line)); }
  void deallocate(T* data, std::size_t /*count*/) { operator delete(data, line); }
  bool operator==(const CacheLineAllocator&) const = default;
};
}  // namespace detail

/// The distance between rows of `width` numbers. It is the same on every target, so that saved
/// weights are portable, and no multiple of 128, whose rows would share few cache sets.
constexpr Index row_stride(Index width) {
  const Index whole = ceil_div(width, 16) * 16;
  return whole % 128 == 0 ? whole + 16 : whole;
}

/// A matrix in C order whose rows are padded to whole registers. It starts as zeros.
template <Real T>
class PaddedRows {
 public:
  /// `rows` rows of `width` numbers.
  explicit PaddedRows(Index width = 0, Index rows = 0) : width_(width), stride_(row_stride(width)) {
    grow(rows);
  }

  /// Makes room for `rows` rows and keeps the contents. Storage never shrinks.
  void grow(Index rows) {
    const auto size = static_cast<std::size_t>(rows * stride_);
    if (size > values_.size()) values_.resize(size);
  }

  /// Makes room for `rows` rows and sets them to zero.
  void zero(Index rows) {
    grow(rows);
    std::fill_n(values_.data(), rows * stride_, T(0));
  }

  /// The numbers in a row, without padding.
  Index width() const { return width_; }

  /// The distance between rows.
  Index stride() const { return stride_; }

  ///@{
  /// The start of a row.
  T* operator[](Index row) { return values_.data() + row * stride_; }
  const T* operator[](Index row) const { return values_.data() + row * stride_; }
  ///@}

  ///@{
  /// A row without its padding, as an Eigen array.
  auto array(Index row) { return Eigen::Map<Eigen::ArrayX<T>>((*this)[row], width_); }
  auto array(Index row) const { return Eigen::Map<const Eigen::ArrayX<T>>((*this)[row], width_); }
  ///@}

 private:
  Index width_;
  Index stride_;
  std::vector<T, detail::CacheLineAllocator<T>> values_;
};

/// to <- from, for padded rows of `width` numbers.
template <Real T>
void copy_row(T* to, const T* from, Index width) {
  for (Index col = 0; col < width; col += lane_count<T>) {
    store_lanes(to + col, load_lanes(from + col));
  }
}

/// to <- to + factor * from, for padded rows of `width` numbers.
template <Real T>
void add_row(T* to, const T* from, Index width, T factor = 1) {
  for (Index col = 0; col < width; col += lane_count<T>) {
    store_lanes(to + col, load_lanes(from + col) * factor + load_lanes(to + col));
  }
}

}  // namespace sigrep
