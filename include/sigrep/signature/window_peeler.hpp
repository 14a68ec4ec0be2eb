#pragma once

#include <sigrep/signature/direct_backward.hpp>
#include <sigrep/signature/plan.hpp>
#include <span>

namespace sigrep::detail {

/// The backward pass of the windows that end at each point of a path, in double and in memory that
/// depends on no length. A window of `reach` steps holds one split, a multiple of `reach`, and is
/// left (x) right about it. One sweep peels the right factors of a split, and one the left.
///
/// `V` is double, for one path at a time, or Lanes with a path in each. A lane whose path has ended
/// gets zero steps and zero cotangents, which change nothing.
template <class V, Real T, class S>
class WindowPeeler {
  using Wide = TensorBuffer<V, S>;
  using Step = Buffer<V, static_extent<decltype(S::dim)>>;

 public:
  static constexpr Index lanes = has_lanes<V> ? lane_count<double> : 1;

  /// `cotangents` and `gradients` have a row for each point of the batch.
  WindowPeeler(S shape, Index reach, TensorRows<T> cotangents, T* gradients)
      : shape_(shape),
        reach_(reach),
        cotangents_(cotangents),
        gradients_(gradients),
        peeler_(shape),
        left_(shape.size),
        right_(shape.size),
        cotangent_(shape.size),
        adjoint_(shape.size),
        unused_(shape.size),
        partials_(shape.horner(shape.depth)),
        step_(shape.dim),
        step_gradient_(shape.dim),
        zeros_(shape.size) {}

  /// Adds the gradient of each step at the point where the step ends. The longest path comes first.
  void add_step_gradients(std::span<const Segment<T>> paths) {
    paths_ = paths;
    const Index steps = paths.front().steps;
    for (Index split = 0; split < steps; split += reach_) {
      const Index last = split + std::min(reach_, steps - split);
      peel_right(split, last);
      if (split > 0) peel_left(split, last);
    }
  }

 private:
  /// The windows that hold the split end at the points after it, up to `last`.
  void peel_right(Index split, Index last) {
    integrate(left_, split > 0 ? last - reach_ : 0, split);
    integrate(right_, split, last);
    std::fill_n(adjoint_.data(), Index{shape_.size}, V{});
    for (Index end = last; end > split; --end) {
      load_cotangent(end);
      if (split == 0) {
        add_scaled(shape_.size, adjoint_.data(), adjoint_.data(), V{} + 1, cotangent_.data());
      } else {
        pull_back(unused_, adjoint_);
        if (end > split + 1) {
          prepend_step(shape_, shape_.depth, shape_.depth, left_.data(), left_.data(),
                       step_to(end - reach_), partials_.data());
        }
      }
      peeler_.peel_back(right_.data(), adjoint_.data(), step_to(end), step_gradient_.data());
      move_gradient_to(end);
    }
  }

  /// It starts from the left factor of the first window, where the other sweep ended.
  void peel_left(Index split, Index last) {
    set_identity(shape_.size, right_.data());
    std::fill_n(adjoint_.data(), Index{shape_.size}, V{});
    for (Index end = split + 1; end < split + reach_; ++end) {
      if (end <= last) {
        append(right_, end);
        load_cotangent(end);
        pull_back(adjoint_, unused_);
      }
      const Index second = end - reach_ + 1;  // the window's second point
      peeler_.peel_front(shape_.depth, left_.data(), adjoint_.data(), step_to(second),
                         step_gradient_.data());
      move_gradient_to(second);
    }
  }

  void integrate(Wide& s, Index first, Index last) {
    set_identity(shape_.size, s.data());
    for (Index point = first + 1; point <= last; ++point) append(s, point);
  }

  void append(Wide& s, Index point) {
    append_step(shape_, shape_.depth, s.data(), s.data(), step_to(point), partials_.data());
  }

  void pull_back(Wide& to_left, Wide& to_right) {
    multiply_backward(shape_, left_.data(), right_.data(), cotangent_.data(), to_left.data(),
                      to_right.data());
  }

  /// The number of lanes whose paths reach this point.
  Index lanes_at(Index point) const {
    Index count = std::ssize(paths_);
    while (paths_.data()[count - 1].steps < point) --count;
    return count;
  }

  /// The step that ends at a point, until the next call.
  const V* step_to(Index point) {
    const Index dim = shape_.dim;
    auto* const values = reinterpret_cast<double*>(step_.data());
    const Index count = lanes_at(point);
    if (count < lanes) std::fill_n(step_.data(), dim, V{});
    for (Index lane = 0; lane < count; ++lane) {
      const T* const to = paths_.data()[lane].points + point * dim;
      for (Index i = 0; i < dim; ++i) values[i * lanes + lane] = double{to[i]} - to[i - dim];
    }
    return step_.data();
  }

  /// Adds `step_gradient_` to the paths' gradients, and leaves it zero.
  void move_gradient_to(Index point) {
    const Index dim = shape_.dim;
    const auto* const values = reinterpret_cast<const double*>(step_gradient_.data());
    for (Index lane = 0, count = lanes_at(point); lane < count; ++lane) {
      T* const to = gradients_ + (paths_.data()[lane].first_point + point) * dim;
      for (Index i = 0; i < dim; ++i) to[i] += static_cast<T>(values[i * lanes + lane]);
    }
    std::fill_n(step_gradient_.data(), dim, V{});
  }

  void load_cotangent(Index point) {
    const Index size = shape_.size - 1;  // level 0 stays zero
    const auto row = [&, count = lanes_at(point)](Index lane) -> const T* {
      return lane < count ? cotangents_.from_level_one(paths_.data()[lane].first_point + point)
                          : zeros_.data();
    };
    if constexpr (has_lanes<V>) {
      gather_lanes<double>(per_lane<double>(row), all_lanes<double>(size), size,
                           cotangent_.data() + 1);
    } else {
      convert(row(0), size, cotangent_.data() + 1);
    }
  }

  S shape_;
  Index reach_;
  TensorRows<T> cotangents_;
  T* gradients_;
  std::span<const Segment<T>> paths_;
  Peeler<V, S> peeler_;
  Wide left_;
  Wide right_;
  Wide cotangent_;
  Wide adjoint_;
  Wide unused_;
  HornerBuffer<V, S> partials_;
  Step step_;
  Step step_gradient_;
  Buffer<T> zeros_;
};

}  // namespace sigrep::detail
