#pragma once

#include <concepts>
#include <limits>
#include <sigrep/core/error.hpp>
#include <sigrep/data/path.hpp>
#include <string>
#include <vector>

namespace sigrep {

namespace detail {

template <class B>
concept ViewBatch = Real<typename B::Scalar> && requires(const B& batch, Index path) {
  { batch.size() } -> std::convertible_to<Index>;
  { batch[path] } -> std::same_as<PathView<typename B::Scalar, B::dim>>;
};

template <class P>
concept ContiguousPath = Real<typename P::Scalar> &&
                         (std::same_as<P, Path<typename P::Scalar, P::ColsAtCompileTime>> ||
                          std::same_as<P, PathView<typename P::Scalar, P::ColsAtCompileTime>>);

template <class B>
concept PathVector =
    ContiguousPath<typename B::value_type> && std::same_as<B, std::vector<typename B::value_type>>;

/// Throws InvalidInput unless there are `Dim` channels, or at least one if that is dynamic.
template <int Dim>
Extent<Dim> checked_channels(Index channels) {
  require(channels >= 1 && channels <= std::numeric_limits<int>::max(),
          "channels: expected at least 1, got ", channels);
  require(Dim == dynamic || channels == Dim, "channels: expected ", Dim, ", got ", channels);
  return to_extent<Dim>(channels);
}

}  // namespace detail

/// Paths of one scalar and dimension, of any lengths, each contiguous in C order: a std::vector of
/// Path or of PathView, or a type with `Scalar`, `dim`, `size()` and `[i]` as a PathView. If its
/// `dim` is dynamic it has `channels()` too.
template <class B>
concept PathBatch = detail::ViewBatch<B> || detail::PathVector<B>;

/// Paths of equal length in the caller's memory, in C order (paths, points, channels).
template <Real T, int Dim = dynamic>
class BatchView {
 public:
  using Scalar = T;                ///< Of the points.
  static constexpr int dim = Dim;  ///< The channels of a point.

  /// Copies nothing: `data` must outlive the view. A dynamic `Dim` needs `channels`.
  BatchView(const T* data, Index paths, Index points, Index channels = Dim)
      : data_(data),
        paths_(paths),
        points_(points),
        channels_(detail::checked_channels<Dim>(channels)) {
    require(paths >= 0 && points >= 0, "batch: negative shape (", paths, ", ", points, ")");
    require(data != nullptr || paths == 0 || points == 0, "batch: data is null");
  }

  /// The number of paths.
  Index size() const { return paths_; }

  /// The number of channels.
  int channels() const { return channels_; }

  /// One path.
  PathView<T, Dim> operator[](Index path) const {
    return {data_ + path * points_ * channels(), points_, channels()};
  }

 private:
  const T* data_;
  Index paths_;
  Index points_;
  [[no_unique_address]] detail::Extent<Dim> channels_;
};

/// Paths of any lengths, stored end to end.
template <Real T, int Dim = dynamic>
class RaggedBatch {
 public:
  using Scalar = T;                ///< Of the points.
  static constexpr int dim = Dim;  ///< The channels of a point.

  /// No paths.
  RaggedBatch()
    requires(Dim != dynamic)
  = default;

  /// The same for a run-time number of channels.
  explicit RaggedBatch(Index channels) : channels_(detail::checked_channels<Dim>(channels)) {}

  /// Appends a copy of `path`, which may be any Eigen expression.
  template <class Derived>
  void push_back(const Eigen::MatrixBase<Derived>& path) {
    require(path.cols() == channels(), "path ", size(), ": expected ", channels(),
            " channels, got ", path.cols());
    const Path<T, Dim> copy = path;  // it may be a view of this batch
    values_.insert(values_.end(), copy.data(), copy.data() + copy.size());
    starts_.push_back(starts_.back() + copy.rows());
  }

  /// The number of paths.
  Index size() const { return std::ssize(starts_) - 1; }

  /// The number of channels.
  int channels() const { return channels_; }

  /// One path; the view lasts until the next push_back.
  PathView<T, Dim> operator[](Index path) const {
    const auto start = starts_.begin() + path;
    return {values_.data() + start[0] * channels(), start[1] - start[0], channels()};
  }

 private:
  std::vector<T> values_;
  std::vector<Index> starts_{0};
  [[no_unique_address]] detail::Extent<Dim> channels_{};
};

namespace detail {

/// Any Eigen expression as a batch of one path. It copies only what is not already in C order.
template <class Derived>
class SinglePath {
  static_assert((check_path_type<Derived, true>(), true));

 public:
  using Scalar = typename Derived::Scalar;
  static constexpr int dim = Derived::ColsAtCompileTime;

  explicit SinglePath(const Eigen::DenseBase<Derived>& path)
      : view_(c_order_data(path, copy_), path.rows(), path.cols()) {}
  SinglePath(const SinglePath&) = delete;
  SinglePath& operator=(const SinglePath&) = delete;

  Index size() const { return 1; }
  int channels() const { return checked_channels<dim>(view_.cols()); }
  PathView<Scalar, dim> operator[](Index /*path*/) const { return view_; }

 private:
  Path<Scalar, dim> copy_;
  PathView<Scalar, dim> view_;
};

/// A std::vector of paths with the members of the other batches.
template <ContiguousPath P>
class VectorBatch {
 public:
  using Scalar = typename P::Scalar;
  static constexpr int dim = P::ColsAtCompileTime;

  explicit VectorBatch(const std::vector<P>& paths) : paths_(&paths) {
    if constexpr (dim == dynamic) {
      require(!paths.empty(), "paths: an empty vector has no dimension; use a RaggedBatch");
      for (Index path = 0; path < size(); ++path) {
        require(paths.data()[path].cols() == channels(), "path ", path, ": expected ", channels(),
                " channels, got ", paths.data()[path].cols());
      }
    }
  }

  Index size() const { return std::ssize(*paths_); }
  int channels() const {
    return checked_channels<dim>(dim == dynamic ? paths_->front().cols() : dim);
  }
  PathView<Scalar, dim> operator[](Index path) const {
    const P& points = paths_->data()[path];
    return {points.data(), points.rows(), points.cols()};
  }

 private:
  const std::vector<P>* paths_;
};

/// Any batch as one with those members.
template <PathBatch Batch>
decltype(auto) viewed(const Batch& batch) {
  if constexpr (ViewBatch<Batch>) {
    return batch;
  } else {
    return VectorBatch(batch);
  }
}

template <PathBatch Batch>
using Viewed = std::remove_cvref_t<decltype(viewed(std::declval<const Batch&>()))>;

/// The channels of a batch or an encoder.
template <class Holder>
int channels_of([[maybe_unused]] const Holder& holder) {
  if constexpr (Holder::dim == dynamic) {
    return holder.channels();
  } else {
    return Holder::dim;
  }
}

/// A view of a batch, or of an Eigen expression as a batch of one path.
template <PathBatch Batch>
decltype(auto) as_batch(const Batch& batch) {
  return viewed(batch);
}
template <class Derived>
SinglePath<Derived> as_batch(const Eigen::DenseBase<Derived>& path) {
  return SinglePath<Derived>(path);
}

}  // namespace detail

/// A PathBatch, or one path as any Eigen expression.
template <class P>
concept PathOrBatch = requires(const P& paths) { detail::as_batch(paths); };

/// The scalar of a batch's points.
template <PathBatch Batch>
using BatchScalar = typename detail::Viewed<Batch>::Scalar;

/// Their number of channels, or `dynamic`.
template <PathBatch Batch>
inline constexpr int batch_dim = detail::Viewed<Batch>::dim;

/// Entry p counts the points before path p, and the last entry counts all. Results with a row per
/// point, such as gradients and prefixes, stack the paths at these rows.
template <PathBatch Batch>
Vector<Index> point_offsets(const Batch& paths) {
  const auto& batch = detail::viewed(paths);
  Vector<Index> offsets(batch.size() + 1);
  offsets[0] = 0;
  for (Index path = 0; path < batch.size(); ++path) {
    offsets[path + 1] = offsets[path] + batch[path].rows();
  }
  return offsets;
}

}  // namespace sigrep
