#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <memory>
#include <sigrep/core/scalar.hpp>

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
/// Create one with `SizedVector<T, Size>::Zero(Size)`, which suits both.
template <class T, int Size>
using SizedVector = Eigen::Matrix<T, (Size * sizeof(T) <= inline_bytes ? Size : Eigen::Dynamic), 1>;

/// Uninitialised heap storage for a kernel's working values.
template <class T>
using Scratch = std::unique_ptr<T[]>;

/// Room for `count` values.
template <class T>
Scratch<T> make_scratch(Index count) {
  return Scratch<T>(new T[static_cast<std::size_t>(count)]);
}

}  // namespace sigrep
