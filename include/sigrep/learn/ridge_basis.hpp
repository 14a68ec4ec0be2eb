#pragma once

#include <limits>
#include <sigrep/learn/ridge_solver.hpp>

// A ridge fit depends on the samples' inner products alone. With G = L L^T, the rows of L have the
// inner products G, and so stand in for samples with more features than there are samples.

namespace sigrep::detail {

template <Real T>
class GramFactor {
 public:
  /// Reads the lower triangle. A singular matrix, or one that errors have made slightly indefinite,
  /// has its diagonal raised until it factorises.
  explicit GramFactor(RowMatrix<T> gram) {
    const T trace = gram.trace();
    for (T raise = trace > 0 ? 4 * std::numeric_limits<T>::epsilon() * trace : 1;;) {
      if (!is_finite(raise))
        fail<Divergence>("ridge: the squares of the features overflow; scale them down");
      gram.diagonal().array() += raise;
      if (factor_.compute(typename Cholesky<T>::MatrixType(gram)).info() == Eigen::Success) return;
      raise *= 10;
    }
  }

  RowMatrix<T> coordinates() const { return factor_.matrixL().toDenseMatrix(); }

  /// Weights on the coordinates as weights on the inner products with the samples: L^-T w.
  RowMatrix<T> sample_weights(const RowMatrix<T>& on_coordinates) const {
    typename Cholesky<T>::MatrixType weights = on_coordinates;
    factor_.matrixU().solveInPlace(weights);
    return weights;
  }

 private:
  Cholesky<T> factor_;
};

}  // namespace sigrep::detail
