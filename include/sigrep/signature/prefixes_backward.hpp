#pragma once

#include <sigrep/signature/backward.hpp>
#include <sigrep/signature/prefixes.hpp>
#include <sigrep/signature/window_peeler.hpp>

namespace sigrep {
namespace detail {

/// Adds the gradient of each step of these paths, which come longest first.
template <class V, Real T, class S>
void peel_windows(S shape, std::span<const Segment<T>> paths, Index reach, TensorRows<T> cotangents,
                  T* out, int threads) {
  using Worker = WindowPeeler<V, T, S>;
  const auto run = [&](Index group, Worker& worker) {
    const auto rest = paths.subspan(static_cast<std::size_t>(group * Worker::lanes));
    worker.add_step_gradients(rest.first(std::min<std::size_t>(rest.size(), Worker::lanes)));
  };
  parallel_chunks<Worker>(ceil_div(std::ssize(paths), Worker::lanes), 1, threads, run, shape, reach,
                          cotangents, out);
}

template <Real T, class S>
void differentiate_windows(S shape, const Paths<T>& paths, Index reach, TensorRows<T> cotangents,
                           T* out, Execution execution) {
  require_thread_count(execution.threads);
  const std::vector<Index> offsets = paths.offsets();
  for (Index path = 0; path < paths.size(); ++path) {
    paths.require_finite(path);
    if (!all_finite(cotangents[offsets.data()[path]], paths[path].count * cotangents.width()))
      fail("cotangents of ", paths.name(path), ": expected finite numbers");
  }
  std::fill_n(out, paths.points() * shape.dim, T(0));
  if (reach == 0 || paths.steps() == 0) return;

  const Plan<double, T> plan(paths, /*joinable=*/false);
  const Index longest = plan.whole.front().steps;
  reach = std::min(reach, longest);
  // A step on the lanes costs two to four steps of one path, and more once the cache is outgrown.
  if (paths.steps() >= 4 * longest && shape.size <= 8192) {
    peel_windows<Lanes<double>, T>(shape, plan.whole, reach, cotangents, out, execution.threads);
  } else {
    peel_windows<double, T>(shape, plan.whole, reach, cotangents, out, execution.threads);
  }
  for (Index path = 0; path < paths.size(); ++path) {
    if (paths[path].count < 2) continue;
    T* const gradients = out + offsets.data()[path] * shape.dim;
    if (!step_to_point_gradients(shape.dim, gradients, paths[path].steps()))
      fail_gradient_overflow(paths.name(path));
  }
}

}  // namespace detail

///@{
/// The gradient of the sum of `cotangents` times `sliding_signatures`. Both it and the cotangents
/// have a row per point. Working memory depends neither on the length nor on the window.
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
void sliding_signatures_backward_into(const Batch& batch, Depth depth, Index points,
                                      const Eigen::MatrixBase<Cotangents>& cotangents,
                                      std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  const auto shape = detail::shape_for(batch, depth);
  const auto paths = detail::paths_of(batch);
  const detail::InputTensors<BatchScalar<Batch>> rows(cotangents, "cotangents", paths.points(),
                                                      shape.size);
  detail::differentiate_windows(shape, paths, detail::checked_window(points) - 1, rows.rows(),
                                detail::checked_output(out, paths.points(), paths.dim()),
                                execution);
}
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
auto sliding_signatures_backward(const Batch& batch, Depth depth, Index points,
                                 const Eigen::MatrixBase<Cotangents>& cotangents,
                                 Execution execution = {}) {
  return detail::written_gradients(batch, detail::shape_for(batch, depth).dim, [&](auto out) {
    sliding_signatures_backward_into(batch, depth, points, cotangents, out, execution);
  });
}
template <int Depth, PathBatch Batch, class Cotangents>
auto sliding_signatures_backward(const Batch& batch, Index points,
                                 const Eigen::MatrixBase<Cotangents>& cotangents,
                                 Execution execution = {}) {
  return sliding_signatures_backward(batch, fixed_depth<Depth>, points, cotangents, execution);
}
///@}

///@{
/// The same for `prefix_signatures`.
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
void prefix_signatures_backward_into(const Batch& batch, Depth depth,
                                     const Eigen::MatrixBase<Cotangents>& cotangents,
                                     std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  sliding_signatures_backward_into(batch, depth, detail::whole_past, cotangents, out, execution);
}
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
auto prefix_signatures_backward(const Batch& batch, Depth depth,
                                const Eigen::MatrixBase<Cotangents>& cotangents,
                                Execution execution = {}) {
  return detail::written_gradients(batch, detail::shape_for(batch, depth).dim, [&](auto out) {
    prefix_signatures_backward_into(batch, depth, cotangents, out, execution);
  });
}
template <int Depth, PathBatch Batch, class Cotangents>
auto prefix_signatures_backward(const Batch& batch, const Eigen::MatrixBase<Cotangents>& cotangents,
                                Execution execution = {}) {
  return prefix_signatures_backward(batch, fixed_depth<Depth>, cotangents, execution);
}
///@}

}  // namespace sigrep
