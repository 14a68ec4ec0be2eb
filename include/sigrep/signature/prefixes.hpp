#pragma once

#include <sigrep/core/parallel.hpp>
#include <sigrep/signature/stream.hpp>

namespace sigrep {
namespace detail {

/// Runs each path through a copy of `stream`, and keeps its value after every point.
/// `push(stream, path, point)` feeds it one point.
template <class Stream, PathBatch Batch, class Push>
auto stream_values(const Stream& stream, const Batch& batch, Execution execution, Push push) {
  using T = typename Stream::Scalar;
  constexpr Index size = tensor_size<Stream::dim, Stream::depth>;
  const Vector<Index> offsets = point_offsets(batch);
  RowMatrix<T> rows(offsets[batch.size()], size);
  const Index tasks = std::min({batch.size(), ceil_div(rows.size(), 8192), Index{64}});
  parallel_for(tasks, execution.threads, [&](Index task, int /*worker*/) {
    Stream own = stream;
    for (Index path = batch.size() * task / tasks; path < batch.size() * (task + 1) / tasks;
         ++path) {
      require_finite_path_of(batch, path);
      own.reset();
      const auto points = batch[path];
      try {
        for (Index point = 0; point < points.rows(); ++point) {
          push(own, points, point);
          std::copy_n(own.value().data(), size, &rows(offsets[path] + point, 0));
        }
      } catch (const Divergence& error) {
        fail<Divergence>(path_name(batch, path), ", ", error.what());
      }
    }
  });
  return rows;
}

inline constexpr auto push_point = [](auto& stream, const auto& points, Index point) {
  stream.push(points.row(point));
};

}  // namespace detail

/// The signature of every prefix: a row per point, path after path (see `point_offsets`).
/// A path's first row is the identity, and its last the whole signature.
template <int Depth, PathBatch Batch>
auto prefix_signatures(const Batch& batch, Execution execution = {}) {
  return detail::stream_values(SignatureStream<typename Batch::Scalar, Batch::dim, Depth>(), batch,
                               execution, detail::push_point);
}

/// The same for one path.
template <int Depth, class Derived>
auto prefix_signatures(const Eigen::DenseBase<Derived>& path) {
  return prefix_signatures<Depth>(detail::SinglePath<Derived>(path));
}

}  // namespace sigrep
