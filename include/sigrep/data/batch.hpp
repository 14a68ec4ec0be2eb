#pragma once

#include <concepts>
#include <sigrep/core/error.hpp>
#include <sigrep/data/path.hpp>
#include <string>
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
  using Scalar = T;                ///< Of the points.
  static constexpr int dim = Dim;  ///< The channels of a point.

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
  using Scalar = T;                ///< Of the points.
  static constexpr int dim = Dim;  ///< The channels of a point.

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

namespace detail {

/// Any Eigen expression as a batch of one path. It copies only what is not already in C order.
template <class Derived>
class SinglePath {
  static_assert((check_path_type<Derived>(), true));

 public:
  using Scalar = typename Derived::Scalar;
  static constexpr int dim = Derived::ColsAtCompileTime;

  explicit SinglePath(const Eigen::DenseBase<Derived>& path)
      : view_(c_order_data(path, copy_), path.rows(), dim) {}
  SinglePath(const SinglePath&) = delete;
  SinglePath& operator=(const SinglePath&) = delete;

  Index size() const { return 1; }
  PathView<Scalar, dim> operator[](Index /*path*/) const { return view_; }

 private:
  Path<Scalar, dim> copy_;
  PathView<Scalar, dim> view_;
};

/// What messages call a path: "path 3" in a batch, and "path" for a single one.
template <PathBatch Batch>
std::string path_name(const Batch& /*batch*/, Index path) {
  return concat("path ", path);
}

template <class Derived>
std::string path_name(const SinglePath<Derived>& /*batch*/, Index /*path*/) {
  return "path";
}

/// Throws InvalidInput at the first NaN or infinity in one path of a batch.
template <PathBatch Batch>
void require_finite_path_of(const Batch& batch, Index path) {
  const auto points = batch[path];
  if (!all_finite(points.data(), points.size()))
    require_finite_path(points, path_name(batch, path));
}

}  // namespace detail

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
