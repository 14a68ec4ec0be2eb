#pragma once

#include <concepts>
#include <sigrep/core/error.hpp>
#include <sigrep/data/path.hpp>
#include <vector>

namespace sigrep {

/// Paths of one scalar and dimension, of any lengths, each contiguous in C order.
template <class B>
concept PathBatch = Real<typename B::Scalar> && requires(const B& batch, Index path) {
  { batch.size() } -> std::convertible_to<Index>;
  { batch[path] } -> std::same_as<PathView<typename B::Scalar, B::dim>>;
};

/// Paths of equal length in the caller's memory, in C order (paths, points, Dim).
template <Real T, int Dim>
class BatchView {
 public:
  using Scalar = T;
  static constexpr int dim = Dim;

  /// Copies nothing: `data` must outlive the view.
  BatchView(const T* data, Index paths, Index points)
      : data_(data), paths_(paths), points_(points) {
    require(paths >= 0 && points >= 0, "batch: negative shape (", paths, ", ", points, ")");
    require(data != nullptr || paths == 0 || points == 0, "batch: data is null");
  }

  /// The number of paths.
  Index size() const { return paths_; }

  /// One path.
  PathView<T, Dim> operator[](Index path) const {
    return {data_ + path * points_ * Dim, points_, Dim};
  }

 private:
  const T* data_;
  Index paths_;
  Index points_;
};

/// Paths of any lengths, stored end to end.
template <Real T, int Dim>
class RaggedBatch {
 public:
  using Scalar = T;
  static constexpr int dim = Dim;

  /// Appends a copy of `path`, which may be any Eigen expression.
  template <class Derived>
  void push_back(const Eigen::MatrixBase<Derived>& path) {
    require(path.cols() == Dim, "path ", size(), ": expected ", Dim, " channels, got ",
            path.cols());
    const Path<T, Dim> copy = path;  // it may be a view of this batch
    values_.insert(values_.end(), copy.data(), copy.data() + copy.size());
    starts_.push_back(starts_.back() + copy.rows());
  }

  /// The number of paths.
  Index size() const { return std::ssize(starts_) - 1; }

  /// One path; the view lasts until the next push_back.
  PathView<T, Dim> operator[](Index path) const {
    const auto start = starts_.begin() + path;
    return {values_.data() + start[0] * Dim, start[1] - start[0], Dim};
  }

 private:
  std::vector<T> values_;
  std::vector<Index> starts_{0};
};

/// Entry p counts the points before path p, and the last entry counts all. Results with a row per
/// point, such as gradients and prefixes, stack the paths at these rows.
template <PathBatch Batch>
Vector<Index> point_offsets(const Batch& batch) {
  Vector<Index> offsets(batch.size() + 1);
  offsets[0] = 0;
  for (Index path = 0; path < batch.size(); ++path) {
    offsets[path + 1] = offsets[path] + batch[path].rows();
  }
  return offsets;
}

}  // namespace sigrep
