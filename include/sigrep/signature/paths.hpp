#pragma once

#include <algorithm>
#include <sigrep/algebra/shape.hpp>
#include <sigrep/data/batch.hpp>
#include <span>
#include <string>
#include <vector>

// The arguments of the batch functions as the engines see them.

namespace sigrep::detail {

/// One path in C order.
template <Real Source>
struct Points {
  const Source* data;
  Index count;

  Index steps() const { return std::max<Index>(count - 1, 0); }
};

/// Any batch in one type, so that an engine compiles once for all of them. It copies no points.
template <Real Source>
class Paths {
 public:
  /// No paths yet.
  explicit Paths(int dim) : dim_(dim) {}

  template <PathBatch Batch>
  explicit Paths(const Batch& any) {
    const auto& batch = viewed(any);
    dim_ = channels_of(batch);
    if (batch.size() == 1) {
      *this = Paths(dim_, 1, {batch[0].data(), batch[0].rows()});
      return;
    }
    listed_.reserve(static_cast<std::size_t>(batch.size()));
    for (Index path = 0; path < batch.size(); ++path) add({batch[path].data(), batch[path].rows()});
  }

  template <int Dim>
  explicit Paths(const BatchView<Source, Dim>& batch)
      : Paths(batch.channels(), batch.size(), {batch[0].data(), batch[0].rows()}) {}

  template <class Derived>
  explicit Paths(const SinglePath<Derived>& one)
      : Paths(one.channels(), 1, {one[0].data(), one[0].rows()}) {
    single_ = true;
  }

  void add(Points<Source> path) {
    listed_.push_back(path);
    ++size_;
    steps_ += path.steps();
    points_ += path.count;
  }

  int dim() const { return dim_; }
  Index size() const { return size_; }

  /// Their numbers in the whole batch.
  Index steps() const { return steps_; }
  Index points() const { return points_; }

  Points<Source> operator[](Index path) const {
    if (!listed_.empty()) return listed_.data()[path];
    return {first_.data + path * first_.count * dim_, first_.count};
  }

  /// The points from `first` to `last`, both included, or those of them that the path has.
  Points<Source> slice(Index path, Index first, Index last) const {
    const Points<Source> whole = (*this)[path];
    return {whole.data + first * dim_, std::min(last + 1, whole.count) - first};
  }

  /// As `point_offsets`.
  std::vector<Index> offsets() const {
    std::vector<Index> offsets{0};
    for (Index path = 0; path < size_; ++path)
      offsets.push_back(offsets.back() + (*this)[path].count);
    return offsets;
  }

  /// What messages call a path.
  std::string name(Index path) const { return single_ ? "path" : concat("path ", path); }

  /// Throws InvalidInput at the first NaN or infinity in one path.
  void require_finite(Index path) const {
    const auto [data, count] = (*this)[path];
    if (all_finite(data, count * dim_)) return;
    for (Index i = 0;; ++i) {
      if (!is_finite(data[i])) fail_not_finite(name(path), i / dim_, i % dim_, data[i]);
    }
  }

  /// The same for all paths.
  void require_finite() const {
    for (Index path = 0; path < size_; ++path) require_finite(path);
  }

  /// An encoder starts at a path's first point, so there must be one.
  void require_finite_and_not_empty() const {
    for (Index path = 0; path < size_; ++path) {
      if ((*this)[path].count == 0) fail(name(path), ": expected at least one point");
      require_finite(path);
    }
  }

 private:
  Paths(int dim, Index size, Points<Source> first)
      : dim_(dim),
        size_(size),
        steps_(size * first.steps()),
        points_(size * first.count),
        first_(first) {}

  int dim_ = 0;
  bool single_ = false;
  Index size_ = 0;
  Index steps_ = 0;
  Index points_ = 0;
  Points<Source> first_{};  // paths of one length that lie end to end need no list
  std::vector<Points<Source>> listed_;
};

template <PathBatch Batch>
Paths<BatchScalar<Batch>> paths_of(const Batch& batch) {
  return Paths<BatchScalar<Batch>>(batch);
}

/// The shape of a batch's signatures. A fixed depth gives a fixed shape.
template <PathBatch Batch, DepthArgument Depth>
auto shape_for([[maybe_unused]] const Batch& batch, [[maybe_unused]] Depth depth) {
  if constexpr (is_fixed<Depth>) {
    static_assert(batch_dim<Batch> != dynamic,
                  "sigrep: a path's column count must be known at compile time; "
                  "use sigrep::Path<T, Dim> or .leftCols<Dim>(), or pass the depth as an argument");
    return Shape<batch_dim<Batch>, static_extent<Depth>>();
  } else {
    require_depth(static_cast<Index>(depth));
    return Shape<dynamic, dynamic>({channels_of(viewed(batch)), static_cast<int>(depth)});
  }
}

/// The scalar that the caller named, or else that of the batch.
template <class Named, PathBatch Batch>
using ResultScalar = std::conditional_t<std::is_void_v<Named>, BatchScalar<Batch>, Named>;

/// The address of the caller's memory for a result, which must have exactly its size.
template <Real T>
T* checked_output(std::span<T> out, Index rows, Index cols) {
  require(std::ssize(out) == rows * cols, "out: expected room for ", rows, " rows of ", cols,
          " values, which is ", rows * cols, ", got ", out.size());
  return out.data();
}

/// A matrix of that size, filled by `write(span)`.
template <Real T, int Cols = dynamic, class Write>
RowMatrix<T, Cols> written_rows(Index rows, Index cols, Write&& write) {
  RowMatrix<T, Cols> result(rows, cols);
  write(std::span<T>(result.data(), static_cast<std::size_t>(result.size())));
  return result;
}

/// The same with a row for each point of a batch, and a column for each channel.
template <PathBatch Batch, class Write>
auto written_gradients(const Batch& batch, int channels, Write&& write) {
  return written_rows<BatchScalar<Batch>, batch_dim<Batch>>(paths_of(batch).points(), channels,
                                                            write);
}

}  // namespace sigrep::detail
