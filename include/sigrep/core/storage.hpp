#pragma once

#include <cstddef>
#include <memory>
#include <sigrep/core/scalar.hpp>
#include <type_traits>

#include <Eigen/Core>

namespace sigrep {

/// Objects above this size go on the heap, because worker threads have small stacks.
inline constexpr std::size_t inline_bytes = 2048;

/// A column vector of run-time size.
template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

/// A matrix in C order with a row per point, path or sample.
template <class T, int Cols = Eigen::Dynamic>
using RowMatrix =
    Eigen::Matrix<T, Eigen::Dynamic, Cols, Cols == 1 ? Eigen::ColMajor : Eigen::RowMajor>;

/// A vector of `Size` entries, inline when small and on the heap otherwise.
template <class T, int Size>
using SizedVector = Eigen::Matrix<T, (Size * sizeof(T) <= inline_bytes ? Size : Eigen::Dynamic), 1>;

/// A SizedVector of zeros.
template <class T, int Size>
SizedVector<T, Size> zero_vector() {
  return SizedVector<T, Size>::Constant(Size, T(0));  // Eigen 5's Zero would memset an exact type
}

/// The address of a matrix's entries in C order: its own if they lie so, and else those of `copy`.
template <class Derived, class Copy>
const typename Derived::Scalar* c_order_data(const Eigen::DenseBase<Derived>& matrix, Copy& copy) {
  if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
    const Derived& direct = matrix.derived();
    const bool dense_rows = direct.cols() == 1 || direct.colStride() == 1;
    if (dense_rows && direct.rowStride() == direct.cols()) return direct.data();
  }
  copy = matrix.derived();
  return copy.data();
}

namespace detail {

/// Frees the block that a Scratch lies in.
struct FreeBlock {
  void* block = nullptr;

  void operator()(const void* /*values*/) const { ::operator delete(block); }
};

}  // namespace detail

/// Uninitialised heap storage for a kernel's working values.
template <class T>
using Scratch = std::unique_ptr<T[], detail::FreeBlock>;

/// Room for `count` values, from the start of a cache line. It aligns a plain block, because an
/// aligned `new` takes longer than the signature of a short path.
template <class T>
  requires std::is_trivial_v<T>
Scratch<T> make_scratch(Index count) {
  constexpr std::size_t line = 64;
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  std::size_t room = bytes + line;
  void* const block = ::operator new(room);
  void* start = block;
  return Scratch<T>(static_cast<T*>(std::align(line, bytes, start, room)), {block});
}

}  // namespace sigrep
