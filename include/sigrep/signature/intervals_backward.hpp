#pragma once

#include <sigrep/signature/backward.hpp>
#include <sigrep/signature/intervals.hpp>

namespace sigrep {
namespace detail {

/// Hands stretches of paths to the backward engine, a bounded number of points at a time, and adds
/// their gradients into those of the paths.
template <Real T, class S>
class StretchQueue {
 public:
  StretchQueue(S shape, Execution execution)
      : shape_(shape), execution_(execution), stretches_(shape.dim) {}

  /// A long stretch is cut into pieces of about the root of its length, which balances the memory
  /// for their tensors against that for their gradients. Below 1,024 steps neither is worth a join.
  void add(Points<T> points, TensorRows<T> cotangents, Index row, T* gradients) {
    const Index steps = points.steps();
    const Index length = std::max<Index>(1024, static_cast<Index>(std::sqrt(steps)));
    if (steps <= length) return add_piece(points, cotangents, row, gradients);
    const Index size = shape_.size;
    Paths<T> pieces(shape_.dim);
    for (Index start = 0; start < steps; start += length) {
      pieces.add({points.data + start * shape_.dim, std::min(length, steps - start) + 1});
    }
    const Scratch<T> shares = make_scratch<T>(pieces.size() * size);
    split_cotangent(TensorWords<T, S>(shape_, shape_.depth), signatures_of(pieces).get(),
                    pieces.size(), cotangents, row, shares.get());
    for (Index i = 0; i < pieces.size(); ++i) {
      add_piece(pieces[i], {shares.get(), size}, i, gradients + i * length * shape_.dim);
    }
  }

  void flush() {
    const Index dim = shape_.dim;
    const Scratch<T> gradients = make_scratch<T>(stretches_.points() * dim);
    try {
      differentiate(shape_, stretches_, {signatures_of(stretches_).get(), shape_.size},
                    {cotangents_.data(), shape_.size}, gradients.get(), execution_);
    } catch (const Error&) {  // the arguments were checked, and its message would name a piece
      fail_gradient_overflow("intervals");
    }
    const T* from = gradients.get();
    for (Index i = 0; i < stretches_.size(); from += stretches_[i++].count * dim) {
      T* const to = targets_.data()[i];
      for (Index j = 0; j < stretches_[i].count * dim; ++j) to[j] += from[j];
    }
    stretches_ = Paths<T>(shape_.dim);
    cotangents_.clear();
    targets_.clear();
  }

 private:
  void add_piece(Points<T> points, TensorRows<T> cotangents, Index row, T* gradients) {
    stretches_.add(points);
    cotangents_.insert(cotangents_.end(), static_cast<std::size_t>(cotangents.first), T(0));
    cotangents_.insert(cotangents_.end(), cotangents[row], cotangents[row + 1]);
    targets_.push_back(gradients);
    if (stretches_.size() == 4 * lane_count<T>) flush();  // four groups, for the threads to share
  }

  Scratch<T> signatures_of(const Paths<T>& paths) const {
    Scratch<T> rows = make_scratch<T>(paths.size() * shape_.size);
    if (!try_signatures(shape_, paths, rows.get(), execution_)) fail_gradient_overflow("intervals");
    return rows;
  }

  S shape_;
  Execution execution_;
  Paths<T> stretches_;
  std::vector<T> cotangents_;
  std::vector<T*> targets_;
};

template <Real T, class S>
void differentiate_intervals(S shape, const Paths<T>& paths, std::span<const Interval> intervals,
                             TensorRows<T> cotangents, T* out, Execution execution) {
  require_thread_count(execution.threads);
  require_intervals(paths, intervals);
  require(all_finite(cotangents.data, std::ssize(intervals) * cotangents.width()),
          "cotangents: expected finite numbers");
  const std::vector<Index> offsets = paths.offsets();
  std::fill_n(out, paths.points() * shape.dim, T(0));
  StretchQueue<T, S> queue(shape, execution);
  for (Index row = 0; const auto& [path, first, last] : intervals) {
    queue.add(paths.slice(path, first, last), cotangents, row++,
              out + (offsets.data()[path] + first) * shape.dim);
  }
  queue.flush();
  if (!all_finite(out, paths.points() * shape.dim)) fail_gradient_overflow("intervals");
}

}  // namespace detail

///@{
/// The gradient of the sum of `cotangents` times `interval_signatures`, with a row per point. Time
/// grows with the sum of the intervals' lengths, and working memory with the root of the longest.
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
void interval_signatures_backward_into(const Batch& batch, Depth depth,
                                       std::span<const Interval> intervals,
                                       const Eigen::MatrixBase<Cotangents>& cotangents,
                                       std::span<BatchScalar<Batch>> out,
                                       Execution execution = {}) {
  const auto shape = detail::shape_for(batch, depth);
  const auto paths = detail::paths_of(batch);
  const detail::InputTensors<BatchScalar<Batch>> rows(cotangents, "cotangents",
                                                      std::ssize(intervals), shape.size);
  detail::differentiate_intervals(shape, paths, intervals, rows.rows(),
                                  detail::checked_output(out, paths.points(), paths.dim()),
                                  execution);
}
template <PathBatch Batch, DepthArgument Depth, class Cotangents>
auto interval_signatures_backward(const Batch& batch, Depth depth,
                                  std::span<const Interval> intervals,
                                  const Eigen::MatrixBase<Cotangents>& cotangents,
                                  Execution execution = {}) {
  return detail::written_gradients(batch, detail::shape_for(batch, depth).dim, [&](auto out) {
    interval_signatures_backward_into(batch, depth, intervals, cotangents, out, execution);
  });
}
template <int Depth, PathBatch Batch, class Cotangents>
auto interval_signatures_backward(const Batch& batch, std::span<const Interval> intervals,
                                  const Eigen::MatrixBase<Cotangents>& cotangents,
                                  Execution execution = {}) {
  return interval_signatures_backward(batch, fixed_depth<Depth>, intervals, cotangents, execution);
}
///@}

}  // namespace sigrep
