#pragma once

#include <algorithm>
#include <exception>
#include <limits>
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

template <Real T>
struct Solution {
  T value = 0;
  double size = 1;   // sqrt(k(x, x) k(y, y)) is at least this
  double doubt = 0;  // an estimate of the error, over the size
  double fall = 1;   // the greatest |k| on the grid, over the size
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

  double tolerance() const { return method_->tolerance; }

  /// Solves each pair, of which there are at most as many as lanes, and adds the gradients if
  /// asked.
  void solve(std::span<const TrackPair<T>> pairs, Solution<T>* solutions, bool gradients) {
    for (solved_ = 0; solved_ < std::ssize(pairs);) {
      const auto left = pairs.subspan(static_cast<std::size_t>(solved_));
      const Index count = grid_.start(left, gradients);
      solve_to_tolerance(left.first(static_cast<std::size_t>(count)), solutions + solved_,
                         gradients);
      if (gradients) go_back();
      solved_ += count;
    }
  }

 private:
  /// OrderControl takes errors to grow no faster than k. They outgrow it where k rises and falls
  /// again, as on a path that retraces itself; then the order goes up until two sweeps agree.
  void solve_to_tolerance(std::span<const TrackPair<T>> pairs, Solution<T>* solutions,
                          bool gradients) {
    constexpr double epsilon = std::numeric_limits<T>::epsilon();
    const double allowed = std::max(method_->tolerance, 256 * epsilon);
    orders_.clear();
    control_.start(grid_, method_->tolerance);
    extra_order_ = gradients ? 1 : 0;  // they lose a power of R
    for (const int raise : {0, 2, 4, 8}) {
      extra_order_ += raise;
      on_axes_ = 1 - static_cast<T>(raise) / 19;  // k is linear in it, and so rounds anew
      const V values = go_forward(gradients);
      bool settled = true;
      for (int lane = 0; const TrackPair<T>& pair : pairs) {
        const double value = values[lane], peak = peak_[lane];
        const double error = control_.error(lane) + epsilon;
        const double least_norms = pair.x.least_norm * pair.y.least_norm;
        Solution<T>& solution = solutions[lane];
        solution.size = std::max(least_norms, std::abs(value));
        // At worst an error at the peak grows as much again, and could then pass for the value.
        const double fall = peak / (error * peak < 0.01 ? solution.size : least_norms);
        const double doubt =
            raise > 0 ? std::abs(value - solution.value) / solution.size : error * fall * fall / 4;
        const bool only_rounding_left = raise > 2 && doubt > solution.doubt / 4;
        solution = {values[lane], solution.size, doubt, peak / solution.size};
        if (!is_finite(value) || control_.failed(lane)) throw PairOutOfRange(solved_ + lane);
        settled &= doubt <= allowed || only_rounding_left;
        ++lane;
      }
      if (settled) return;
    }
  }

  /// Large paths are slow to sweep, so an overflow ends the sweep at once.
  void require_finite_peaks() const {
    PerLane<T, T> peaks;
    store_lanes(peaks.data(), peak_);
    if (all_finite(peaks.data(), lane_count<T>)) return;
    const auto lane = std::ranges::find_if_not(peaks, is_finite<T>) - peaks.begin();
    throw PairOutOfRange(solved_ + (grid_.shape().skewed ? 0 : lane));
  }

  V go_forward(bool with_checkpoints) {
    front_.clear(method_->scheme.value_or(series_scheme<T>(1)), grid_.columns());
    for (int j = 0; j < block_height; ++j) front_.side(j)[0] += on_axes_;
    peak_ = V{};
    saved_.clear();
    enter(0);
    advance_to_last(0, grid_.shape().blocks, with_checkpoints);
    cross_block();
    V rise = front_.rise();
    if (grid_.shape().skewed) {
      peak_[0] = greatest_lane<T>(peak_);
      rise[0] = lane_sum<T>(rise);
    }
    return 1 + rise / on_axes_;
  }

  void go_back() {
    by_front_.clear(front_.scheme, grid_.columns());
    by_front_.spread_rise(grid_.start_gradients() / on_axes_);
    retreat_over(0, grid_.shape().blocks);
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
    require_finite_peaks();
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
  void advance_to_last(Index first, Index end, bool with_checkpoints) {
    const Index stride = checkpoint_stride(end - first);
    for (Index block = first;; enter(++block)) {
      if (with_checkpoints && (block - first) % stride == 0) {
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
        advance_to_last(start, stop, true);
        retreat_over(start, stop);
      }
    }
  }

  const SweepMethod<T>* method_;
  Grid<T> grid_;
  OrderControl<T> control_;
  V peak_{};
  Index solved_ = 0;  // pairs of this call
  T on_axes_ = 1;
  int extra_order_ = 0;
  std::vector<int> orders_;  // of the blocks that have been visited
  Front<T> front_, by_front_;
  Checkpoints<T> saved_;
  std::vector<V> spare_;
  LaneArray<T> tape_;
};

}  // namespace sigrep::detail
