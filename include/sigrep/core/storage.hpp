#pragma once

#include <cstddef>
#include <memory>
#include <sigrep/core/scalar.hpp>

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

/// Uninitialised heap storage for a kernel's working values.
template <class T>
using Scratch = std::unique_ptr<T[]>;

/// Room for `count` values.
template <class T>
Scratch<T> make_scratch(Index count) {
  return Scratch<T>(new T[static_cast<std::size_t>(count)]);
}

}  // namespace sigrep
