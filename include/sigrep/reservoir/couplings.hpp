#pragma once

#include <sigrep/core/storage.hpp>

namespace sigrep {

/// The shape of a reservoir's matrices A_i.
enum class Coupling {
  dense,  ///< Any k x k matrices: d k^2 multiply-adds per step.
  shift   ///< (A_i x)[a] = w_i[a] x[a - 1 mod k]: d k per step.
};

/// The parameters of a reservoir of k units over d channels.
template <Real T>
struct ReservoirWeights {
  RowMatrix<T> matrices{};  ///< Dense: A_1 ... A_d, stacked to (d k, k). Shift: the w_i, (d, k).
  RowMatrix<T> biases{};    ///< The b_i, (d, k).
  Vector<T> start{};        ///< X_0, of size k.
};

namespace detail {

/// A block of states, the step of each, and where the sum of sigma(A_i x + b_i) du^i goes.
/// `states`, `changes` and `work` have rows of the kernel's width, and `steps` of d entries.
template <Real T>
struct FieldBlock {
  Index rows;
  const T* states;
  const T* steps;
  T* changes;
  T* work;
};

/// The cotangents of a FieldBlock, whose `changes` then holds that of the changes. That of the
/// states is overwritten, and that of the steps added to.
template <Real T>
struct FieldGradients {
  T* states;
  T* steps;
};

template <Real T>
RowMatrix<T> widened(const RowMatrix<T>& matrix, Index width) {
  RowMatrix<T> wide = RowMatrix<T>::Zero(matrix.rows(), width);
  wide.leftCols(matrix.cols()) = matrix;
  return wide;
}

}  // namespace detail

}  // namespace sigrep
