#pragma once

#include <cmath>
#include <sigrep/algebra/rows.hpp>
#include <sigrep/reservoir/states.hpp>

// The backward pass of any Flow with respect to the path. It is the exact transpose of the solver's
// steps. A flow's `Adjoint` supplies
//
// - `add_cotangent(features, adjoint)`, from a cotangent of the features to that of one state;
// - `step(rows, states, steps, adjoints, step_gradients, work)`, which takes the states before a
//   step, carries their adjoints back over it, and writes the gradients of the steps.

namespace sigrep {
namespace detail {

/// The backward pass of paths that run side by side, longest first. It keeps the states at every
/// k-th point, for k the root of the length, and recomputes those of one stretch at a time.
template <class Encoder, PathBatch Batch, class Adjoint>
class FlowSweep {
  using T = typename Encoder::Scalar;

 public:
  FlowSweep(const Encoder& encoder, const Adjoint& adjoint, const Batch& batch,
            std::span<const Index> block)
      : encoder_(encoder),
        adjoint_(adjoint),
        batch_(batch),
        paths_(block.data()),
        rows_(std::ssize(block)),
        width_(encoder.flow().width()),
        length_(batch[block[0]].rows() - 1),
        stretch_(1 + static_cast<Index>(std::sqrt(length_))),
        checkpoints_(length_ / stretch_ + 1, rows_ * width_),
        states_(stretch_, rows_ * width_),
        adjoints_(RowMatrix<T>::Zero(rows_, width_)),
        steps_(rows_, encoder.channels()),
        step_gradients_(rows_, encoder.channels()),
        work_(Vector<T>::Zero(adjoint.work_size(rows_))) {}

  /// `cotangent(path, point)` is that of the features, or null. `gradient(path, point)` is the
  /// point's, to which it adds.
  template <class Cotangent, class Gradient>
  void run(const Cotangent& cotangent, const Gradient& gradient) {
    for (Index row = 0; row < rows_; ++row) encoder_.flow().start(&checkpoints_(0, row * width_));
    for (Index i = 1; i < checkpoints_.rows(); ++i) {
      checkpoints_.row(i) = checkpoints_.row(i - 1);
      for (Index j = 1; j <= stretch_; ++j) advance(&checkpoints_(i, 0), (i - 1) * stretch_ + j);
    }
    for (Index first = length_ / stretch_ * stretch_; first >= 0; first -= stretch_) {
      const Index count = std::min(stretch_, length_ - first);
      states_.row(0) = checkpoints_.row(first / stretch_);
      for (Index j = 1; j < count; ++j) {
        states_.row(j) = states_.row(j - 1);
        advance(&states_(j, 0), first + j);
      }
      for (Index j = count; j > 0; --j)
        step_back(&states_(j - 1, 0), first + j, cotangent, gradient);
    }
  }

 private:
  /// Loads the steps that end at `point`, and returns how many paths have one.
  Index load_steps(Index point) {
    Index row = 0;
    for (; row < rows_ && batch_[paths_[row]].rows() > point; ++row) {
      load_scaled_step(encoder_, batch_[paths_[row]].data() + point * steps_.cols(),
                       &steps_(row, 0));
    }
    return row;
  }

  void advance(T* states, Index point) {
    const Index rows = load_steps(point);
    encoder_.flow().advance(rows, states, steps_.data(), work_.data());
    require_within_limit(encoder_.flow(), states, {paths_, static_cast<std::size_t>(rows)}, point);
  }

  template <class Cotangent, class Gradient>
  void step_back(const T* states, Index point, const Cotangent& cotangent,
                 const Gradient& gradient) {
    const Index rows = load_steps(point);
    for (Index row = 0; row < rows; ++row) {
      const T* const features = cotangent(paths_[row], point);
      if (features != nullptr) adjoint_.add_cotangent(features, &adjoints_(row, 0));
    }
    adjoint_.step(rows, states, steps_.data(), adjoints_.data(), step_gradients_.data(),
                  work_.data());
    for (Index row = 0; row < rows; ++row) {
      T* const end = gradient(paths_[row], point);
      for (Index i = 0; i < steps_.cols(); ++i) {
        const auto scaled = static_cast<T>(step_gradients_(row, i) * encoder_.scales()[i]);
        end[i] += scaled;
        end[i - steps_.cols()] -= scaled;
      }
    }
  }

  const Encoder& encoder_;
  const Adjoint& adjoint_;
  const Batch& batch_;
  const Index* paths_;
  Index rows_;
  Index width_;
  Index length_;
  Index stretch_;
  RowMatrix<T> checkpoints_;
  RowMatrix<T> states_;
  RowMatrix<T> adjoints_;
  RowMatrix<T> steps_;
  RowMatrix<T> step_gradients_;
  Vector<T> work_;
};

/// `cotangents` has a row for `every_point`, or else one per path.
template <class Encoder, PathBatch Batch, class Cotangents>
auto differentiate_flow(const Encoder& encoder, const Batch& batch,
                        const Eigen::MatrixBase<Cotangents>& cotangents, int threads,
                        bool every_point) {
  using T = typename Encoder::Scalar;
  check_batch(encoder, batch);
  const Vector<Index> offsets = point_offsets(batch);
  const Index count = every_point ? offsets[batch.size()] : batch.size();
  const InputRows<T> rows(cotangents, "cotangents", count, encoder.features().size());
  require(all_finite(rows[0], cotangents.size()), "cotangents: expected finite numbers");
  using Gradients = Path<T, Batch::dim>;
  Gradients gradients = Gradients::Zero(offsets[batch.size()], encoder.channels());
  const auto cotangent = [&](Index path, Index point) -> const T* {
    if (every_point) return rows[offsets[path] + point];
    return point + 1 == batch[path].rows() ? rows[path] : nullptr;
  };
  const auto gradient = [&](Index path, Index point) {
    return &gradients(offsets[path] + point, 0);
  };

  const typename std::remove_cvref_t<decltype(encoder.flow())>::Adjoint adjoint(encoder.flow());
  const std::vector<Index> order = longest_first(batch);
  const Index block_rows = std::min<Index>(encoder.flow().block_rows(), 2 * tile_rows);
  parallel_for(ceil_div(batch.size(), block_rows), threads, [&](Index block, int /*worker*/) {
    const auto first = order.begin() + block * block_rows;
    const std::span<const Index> paths(first, first + std::min(block_rows, order.end() - first));
    FlowSweep(encoder, adjoint, batch, paths).run(cotangent, gradient);
  });
  if (!all_finite(gradients.data(), gradients.size())) {
    fail_gradient_overflow(concat("path ", first_bad_gradient(paths_of(batch), gradients.data())));
  }
  return gradients;
}

}  // namespace detail

/// The reservoirs and the sketch: the encoders with a backward pass of their own.
template <class E>
concept DifferentiableFlow = PathEncoder<E> && requires(const E& encoder) { encoder.flow(); };

/// The gradient of the sum of `cotangents` times `final_states` with respect to the paths, with a
/// row per point. Working memory grows as the root of the length.
template <DifferentiableFlow Encoder, PathBatch Batch, class Cotangents>
auto final_states_backward(const Encoder& encoder, const Batch& batch,
                           const Eigen::MatrixBase<Cotangents>& cotangents,
                           Execution execution = {}) {
  return detail::differentiate_flow(encoder, detail::viewed(batch), cotangents, execution.threads,
                                    /*every_point=*/false);
}

/// The same for `prefix_states`, where the cotangents have a row per point.
template <DifferentiableFlow Encoder, PathBatch Batch, class Cotangents>
auto prefix_states_backward(const Encoder& encoder, const Batch& batch,
                            const Eigen::MatrixBase<Cotangents>& cotangents,
                            Execution execution = {}) {
  return detail::differentiate_flow(encoder, detail::viewed(batch), cotangents, execution.threads,
                                    /*every_point=*/true);
}

}  // namespace sigrep
