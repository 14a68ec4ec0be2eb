#pragma once

#include <algorithm>
#include <exception>
#include <optional>
#include <sigrep/kernel/front.hpp>
#include <sigrep/kernel/order_control.hpp>
#include <vector>

// Sweeps a grid from its first block of rows to its last for the values, and back for gradients.

namespace sigrep::detail {

/// How a sweep solves its cells.
template <Real T>
struct SweepMethod {
  TableKernel<T> kernel;
  std::optional<Scheme<T>> scheme{};  // if there is none, the power series to the tolerance
  double tolerance = 0;
};

/// A pair overflowed, or no order was high enough for it.
struct PairOutOfRange : std::exception {
  explicit PairOutOfRange(Index which) : pair(which) {}
  Index pair;
};

template <Real T>
class Sweep {
  using V = Lanes<T>;

 public:
  Sweep(const SweepMethod<T>& method, int dim) : method_(&method), grid_(method.kernel, dim) {}

  /// Takes on the pairs from `first` on, or only that one, and returns how many.
  Index start(std::span<const TrackPair<T>> pairs, Index first, bool gradients) {
    const Index count = grid_.start(pairs.subspan(static_cast<std::size_t>(first)), gradients);
    first_ = first;
    gradients_ = gradients;
    orders_.clear();
    control_.start(grid_, method_->tolerance);
    return count;
  }

  /// Their kernels, at `extra_order` above the orders that OrderControl chooses. k is linear in its
  /// value `on_axes`, so another one changes only the rounding.
  V go_forward(int extra_order, T on_axes) {
    extra_order_ = extra_order;
    on_axes_ = on_axes;
    front_.clear(method_->scheme.value_or(series_scheme<T>(1)), grid_.columns());
    for (int j = 0; j < block_height; ++j) front_.side(j)[0] += on_axes_;
    peak_ = V{};
    saved_.clear();
    enter(0);
    advance_to_last(0, grid_.shape().blocks);
    cross_block();
    V rise = front_.rise();
    if (grid_.shape().skewed) {
      peak_ = broadcast(greatest_lane<T>(peak_));
      rise = broadcast(lane_sum<T>(rise));
    }
    const V values = 1 + rise / on_axes_;
    require_finite(values);
    for (int lane = 0; lane < lane_count<T>; ++lane) {
      if (control_.failed(lane)) fail_at(lane);
    }
    return values;
  }

  /// Adds the gradients of the latest `go_forward`.
  void go_back() {
    by_front_.clear(front_.scheme, grid_.columns());
    by_front_.spread_rise(grid_.start_gradients() / on_axes_);
    retreat_over(0, grid_.shape().blocks);
  }

  /// A lane's greatest |k| on the grid, and OrderControl's estimate of its error.
  double peak(int lane) const { return peak_[lane]; }
  double error(int lane) const { return control_.error(lane); }

 private:
  [[noreturn]] void fail_at(int lane) const {
    throw PairOutOfRange(first_ + (grid_.shape().skewed ? 0 : lane));
  }

  void require_finite(V lanes) const {
    T values[lane_count<T>];
    store_lanes(values, lanes);
    if (all_finite(values, lane_count<T>)) return;
    for (int lane = 0; lane < lane_count<T>; ++lane) {
      if (!is_finite(values[lane])) fail_at(lane);
    }
  }

  /// Makes a block's r, and readies the front for it. The first visit chooses the block's order.
  void enter(Index block) {
    grid_.fill(block);
    if (!method_->scheme) {
      if (block == std::ssize(orders_)) orders_.push_back(control_.order_for(grid_, block));
      front_.set_order(std::min(orders_.data()[block] + extra_order_, max_order), spare_);
    }
    for (int j = 0; j < block_height; ++j) {
      V* const left = front_.side(j);
      for (int n = 0; n < front_.scheme.side_size; ++n) {
        const T on_axis = n == 0 ? on_axes_ : 0;
        left[n] = grid_.shape().skewed ? to_next_lane(left[n], on_axis) : broadcast(on_axis);
      }
    }
  }

  void cross_block() {
    V* const edges = front_.edges.data();
    for (int j = 0; j < block_height; ++j) {
      front_.scheme.advance(front_.scheme.order, {grid_.columns(), grid_.row(j), edges, edges,
                                                  front_.side(j), nullptr, &peak_});
    }
    require_finite(peak_);  // large paths are slow to sweep, so an overflow ends it at once
  }

  /// Crosses the block that has been entered with a tape, and takes `by_front_` back over it.
  void retreat(Index block) {
    const Scheme<T>& scheme = front_.scheme;
    const Index cells = grid_.columns(), edges = cells * scheme.edge_size;
    const Index sides = cells * scheme.side_size;
    V* const tape = tape_.reserve(block_height * (edges + sides));
    const auto bottoms = [&](int j) {
      return j == 0 ? front_.edges.data() : tape + (j - 1) * edges;
    };
    const auto lefts = [&](int j) { return tape + block_height * edges + j * sides; };
    for (int j = 0; j < block_height; ++j) {
      scheme.advance(scheme.order, {cells, grid_.row(j), bottoms(j), bottoms(j + 1), front_.side(j),
                                    lefts(j), &peak_});
    }
    by_front_.set_order(scheme.order, spare_);
    for (int j = block_height - 1; j >= 0; --j) {
      scheme.retreat(scheme.order, {cells, grid_.row(j), bottoms(j), lefts(j),
                                    by_front_.edges.data(), by_front_.side(j)});
    }
    for (V& entry : by_front_.sides) {
      entry = grid_.shape().skewed ? to_previous_lane(entry, T(0)) : V{};
    }
    grid_.pull(block);
  }

  /// A level of checkpoints keeps 64 fronts, or as many narrow ones as make some megabytes.
  Index checkpoint_stride(Index blocks) const {
    return ceil_div(blocks, std::max<Index>(64, 8192 / grid_.shape().width));
  }

  /// From block `first`, which has been entered, until the one before `end` has been.
  void advance_to_last(Index first, Index end) {
    const Index stride = checkpoint_stride(end - first);
    for (Index block = first;; enter(++block)) {
      if (gradients_ && (block - first) % stride == 0) {
        saved_.push(front_, grid_.block_numbers(), (end - block) / stride);
      }
      if (block + 1 == end) return;
      cross_block();
    }
  }

  /// Goes back over the same blocks, from their checkpoints.
  // NOLINTNEXTLINE(misc-no-recursion): one level for each factor of 64 in the length
  void retreat_over(Index first, Index end) {
    const Index stride = checkpoint_stride(end - first);
    for (Index part = ceil_div(end - first, stride) - 1; part >= 0; --part) {
      const Index start = first + part * stride, stop = std::min(start + stride, end);
      saved_.pop(front_, grid_.block_numbers(), grid_.columns());
      if (stop - start == 1) {
        retreat(start);
      } else {
        advance_to_last(start, stop);
        retreat_over(start, stop);
      }
    }
  }

  const SweepMethod<T>* method_;
  Grid<T> grid_;
  OrderControl<T> control_;
  V peak_{};
  Index first_ = 0;
  bool gradients_ = false;
  T on_axes_ = 1;
  int extra_order_ = 0;
  std::vector<int> orders_;  // of the blocks that have been visited
  Front<T> front_, by_front_;
  Checkpoints<T> saved_;
  std::vector<V> spare_;
  LaneArray<T> tape_;
};

}  // namespace sigrep::detail
