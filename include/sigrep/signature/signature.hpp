#pragma once

#include <sigrep/core/parallel.hpp>
#include <sigrep/data/batch.hpp>
#include <sigrep/signature/stream.hpp>

namespace sigrep {

/// The signature of a path, up to level `Depth`.
template <int Depth, class Derived>
auto signature(const Eigen::MatrixBase<Derived>& path, Execution = {}) {
  check_path_type<Derived>();
  SignatureStream<typename Derived::Scalar, Derived::ColsAtCompileTime, Depth> stream;
  for (Index point = 0; point < path.rows(); ++point) stream.push(path.row(point));
  return stream.value();
}

/// The signatures of a batch: a row per path, level 0 first.
template <int Depth, PathBatch Batch>
RowMatrix<typename Batch::Scalar> signatures(const Batch& batch, Execution execution = {}) {
  RowMatrix<typename Batch::Scalar> rows(batch.size(), tensor_size<Batch::dim, Depth>);
  parallel_for(batch.size(), execution.threads,
               [&](Index path, int) { rows.row(path) = signature<Depth>(batch[path]).coeffs(); });
  return rows;
}

}  // namespace sigrep
