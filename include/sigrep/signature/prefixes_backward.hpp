#pragma once

#include <sigrep/signature/backward.hpp>
#include <sigrep/signature/prefixes.hpp>

namespace sigrep {
namespace detail {

/// The backward pass of the windows that end at each point of a path, in double and in memory that
/// depends on no length. A window of `reach` steps holds one split, a multiple of `reach`, and is
/// left (x) right about it. One sweep peels the right factors of a split, and one the left.
template <Real T, class S>
class WindowPeeler {
  using Wide = TensorBuffer<double, S>;

 public:
  explicit WindowPeeler(S shape)
      : shape_(shape),
        stepper_(shape),
        peeler_(shape),
        left_(shape.size),
        right_(shape.size),
        cotangent_(shape.size),
        adjoint_(shape.size),
        unused_(shape.size) {}

  /// Adds the gradient of each step at the point where the step ends.
  void add_step_gradients(Points<T> path, Index reach, const T* cotangents, T* gradients) {
    for (Index split = 0; split < path.steps(); split += reach) {
      const Split around{path.data + split * shape_.dim, cotangents + split * shape_.size,
                         gradients + split * shape_.dim, split > 0 ? reach : 0,
                         std::min(reach, path.steps() - split)};
      peel_right(around);
      if (split > 0) peel_left(around);
    }
  }

 private:
  /// Window j = 1 ... windows runs from point j - before to point j, counted from the split. If
  /// `before` is 0 it starts at the split.
  struct Split {
    const T* points;
    const T* cotangents;
    T* gradients;
    Index before;
    Index windows;
  };

  void peel_right(const Split& split) {
    const Index dim = shape_.dim;
    const Index size = shape_.size;
    const Index earlier = std::max<Index>(split.before - split.windows, 0);
    stepper_.integrate(left_.data(), split.points - earlier * dim, earlier);
    stepper_.integrate(right_.data(), split.points, split.windows);
    std::fill_n(adjoint_.data(), size, 0.0);
    for (Index j = split.windows; j > 0; --j) {
      convert(split.cotangents + j * size, size, cotangent_.data());
      if (split.before > 0) {
        pull_back(unused_, adjoint_);
        if (j > 1) {
          stepper_.prepend(left_.data(), left_.data(), split.points + (j - 1 - split.before) * dim);
        }
      } else {
        add_scaled(shape_.size, adjoint_.data(), adjoint_.data(), 1.0, cotangent_.data());
      }
      peeler_.peel_back(right_.data(), adjoint_.data(), split.points + (j - 1) * dim,
                        split.gradients + j * dim);
    }
  }

  /// It starts from the left factor of window 1, where the first sweep ended.
  void peel_left(const Split& split) {
    const Index dim = shape_.dim;
    const Index size = shape_.size;
    set_identity(size, right_.data());
    std::fill_n(adjoint_.data(), size, 0.0);
    for (Index j = 1; j < split.before; ++j) {
      if (j <= split.windows) {
        stepper_.append(right_.data(), right_.data(), split.points + (j - 1) * dim);
        convert(split.cotangents + j * size, size, cotangent_.data());
        pull_back(adjoint_, unused_);
      }
      const Index start = (j - split.before) * dim;
      peeler_.peel_front(shape_.depth, left_.data(), adjoint_.data(), split.points + start,
                         split.gradients + start + dim);
    }
  }

  void pull_back(Wide& to_left, Wide& to_right) {
    multiply_backward(shape_, left_.data(), right_.data(), cotangent_.data(), to_left.data(),
                      to_right.data());
  }

  S shape_;
  Stepper<double, S> stepper_;
  Peeler<double, S> peeler_;
  Wide left_;
  Wide right_;
  Wide cotangent_;
  Wide adjoint_;
  Wide unused_;
};

template <Real T, class S>
void differentiate_windows(S shape, const Paths<T>& paths, Index reach, const T* cotangents, T* out,
                           Execution execution) {
  const std::vector<Index> offsets = paths.offsets();
  const auto differentiate_path = [&](Index path, WindowPeeler<T, S>& peeler) {
    const Points<T> points = paths[path];
    const T* const own = cotangents + offsets.data()[path] * shape.size;
    T* const gradients = out + offsets.data()[path] * shape.dim;
    paths.require_finite(path);
    require(all_finite(own, points.count * shape.size), "cotangents of ", paths.name(path),
            ": expected finite numbers");
    std::fill_n(gradients, points.count * shape.dim, T(0));
    if (reach == 0 || points.count < 2) return;
    peeler.add_step_gradients(points, std::min(reach, points.steps()), own, gradients);
    if (!step_to_point_gradients(shape.dim, gradients, points.steps())) {
      fail_gradient_overflow(paths.name(path));
    }
  };
  parallel_chunks<WindowPeeler<T, S>>(paths.size(), 1, execution.threads, differentiate_path,
                                      shape);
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
  const detail::InputRows<BatchScalar<Batch>> rows(cotangents, "cotangents", paths.points(),
                                                   shape.size);
  detail::differentiate_windows(shape, paths, detail::checked_window(points) - 1, rows[0],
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
