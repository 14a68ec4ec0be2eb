#pragma once

#include <array>
#include <limits>
#include <optional>
#include <sigrep/kernel/order_control.hpp>
#include <sigrep/kernel/power_series.hpp>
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
  bool in_range = true;
  double size = 1;   // sqrt(k(x, x) k(y, y)) is at least this
  double doubt = 0;  // an estimate of the error, over the size
};

template <Real T>
class Sweep {
  using V = Lanes<T>;

  /// All that the blocks so far hand on to the next one.
  struct Front {
    Scheme<T> scheme{};
    std::vector<V> edges, sides, carried;
  };

  /// The most fronts that a level of checkpoints keeps. Two levels serve 16,384 rows.
  static constexpr Index checkpoints = 64;

 public:
  Sweep(const SweepMethod<T>& method, int dim) : method_(&method), grid_(method.kernel, dim) {}

  double tolerance() const { return method_->tolerance; }

  /// Solves each pair, of which there are at most as many as lanes, and adds the gradients if
  /// asked.
  void solve(std::span<const TrackPair<T>> pairs, Solution<T>* solutions, bool gradients) {
    while (!pairs.empty()) {
      const auto count = static_cast<std::size_t>(grid_.start(pairs));
      solve_to_tolerance(pairs.first(count), solutions, gradients);
      if (gradients) go_back();
      pairs = pairs.subspan(count);
      solutions += count;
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
        solution.doubt =
            raise > 0 ? std::abs(value - solution.value) / solution.size : error * fall * fall / 4;
        solution.value = values[lane];
        solution.in_range = is_finite(value) && !control_.failed(lane++);
        settled &= solution.doubt <= allowed || !solution.in_range;
      }
      if (settled) return;
    }
  }

  V go_forward(bool with_checkpoints) {
    clear(front_, method_->scheme.value_or(series_scheme<T>(1)));
    for (int j = 0; j < block_height; ++j) side(front_, j)[0] += on_axes_;
    front_.carried.resize(static_cast<std::size_t>(grid_.carried()));
    peak_ = V{};
    if (with_checkpoints) {
      advance_with_checkpoints(0, grid_.shape().blocks, 0);
    } else {
      for (Index block = 0; block < grid_.shape().blocks; ++block) advance(block);
    }
    if (grid_.shape().skewed) peak_[0] = greatest_lane<T>(peak_);
    return corner_values();
  }

  void go_back() {
    const V cotangents = grid_.start_gradients() / on_axes_;
    const Scheme<T>& scheme = front_.scheme;
    clear(by_front_, scheme);
    for (int entry = 0; entry < scheme.edge_size; ++entry) {
      const V by_entry = cotangents * scheme.rise(entry);
      for (Index i = 0; i < grid_.columns(); ++i)
        by_front_.edges.data()[i * scheme.edge_size + entry] = by_entry;
    }
    retreat_from_checkpoints(0, grid_.shape().blocks, 0);
  }

  void clear(Front& front, const Scheme<T>& scheme) const {
    front.scheme = scheme;
    front.edges.assign(static_cast<std::size_t>(grid_.columns() * scheme.edge_size), V{});
    front.sides.assign(static_cast<std::size_t>(block_height * scheme.side_size), V{});
  }

  static V* side(Front& front, int row) {
    return front.sides.data() + row * front.scheme.side_size;
  }

  /// k at the last corner: 1, plus its rise along the top edges.
  V corner_values() const {
    const int size = front_.scheme.edge_size;
    V rise{};
    for (int entry = size - 1; entry >= 0; --entry) {
      V sum{};
      for (Index i = 0; i < grid_.columns(); ++i) sum += front_.edges.data()[i * size + entry];
      rise += sum * front_.scheme.rise(entry);
    }
    return 1 + (grid_.shape().skewed ? broadcast(lane_sum<T>(rise)) : rise) / on_axes_;
  }

  /// Adds or drops the highest derivatives.
  void set_order(Front& front, int order) {
    if (order == front.scheme.order) return;
    const Scheme<T> scheme = series_scheme<T>(order);
    const auto resize = [&](std::vector<V>& items, Index count, int from, int to) {
      spare_.assign(static_cast<std::size_t>(count * to), V{});
      for (Index i = 0; i < count; ++i) {
        copy_edge<T>(items.data() + i * from, std::min(from, to), spare_.data() + i * to);
      }
      items.swap(spare_);
    };
    resize(front.edges, grid_.columns(), front.scheme.edge_size, scheme.edge_size);
    resize(front.sides, block_height, front.scheme.side_size, scheme.side_size);
    front.scheme = scheme;
  }

  /// Makes a block's r, and readies `front` for it. The first visit chooses the block's order.
  void enter(Front& front, Index block) {
    grid_.fill(block, front.carried.data(), front.carried.data());
    if (!method_->scheme) {
      if (block == std::ssize(orders_)) orders_.push_back(control_.order_for(grid_, block));
      const int order = orders_.data()[block];
      set_order(front, std::min(order + extra_order_, max_order));
    }
    for (int j = 0; j < block_height; ++j) {
      V* const left = side(front, j);
      for (int n = 0; n < front.scheme.side_size; ++n) {
        const T on_axis = n == 0 ? on_axes_ : 0;
        left[n] = grid_.shape().skewed ? to_next_lane(left[n], on_axis) : broadcast(on_axis);
      }
    }
  }

  void advance(Index block) {
    enter(front_, block);
    V* const edges = front_.edges.data();
    for (int j = 0; j < block_height; ++j) {
      front_.scheme.advance(front_.scheme.order, {grid_.columns(), grid_.row(j), edges, edges,
                                                  side(front_, j), nullptr, &peak_});
    }
  }

  /// Solves a block again from the front before it, which it uses up, and takes `by_front_` back.
  void retreat(Front& front, Index block) {
    enter(front, block);
    const Scheme<T>& scheme = front.scheme;
    const Index cells = grid_.columns(), edges = cells * scheme.edge_size;
    const Index sides = cells * scheme.side_size;
    V* const tape = tape_.reserve(block_height * (edges + sides));
    const auto bottoms = [&](int j) {
      return j == 0 ? front.edges.data() : tape + (j - 1) * edges;
    };
    const auto lefts = [&](int j) { return tape + block_height * edges + j * sides; };
    for (int j = 0; j < block_height; ++j) {
      scheme.advance(scheme.order, {cells, grid_.row(j), bottoms(j), bottoms(j + 1), side(front, j),
                                    lefts(j), &peak_});
    }
    set_order(by_front_, scheme.order);
    for (int j = block_height - 1; j >= 0; --j) {
      scheme.retreat(scheme.order, {cells, grid_.row(j), bottoms(j), lefts(j),
                                    by_front_.edges.data(), side(by_front_, j)});
    }
    for (V& entry : by_front_.sides)
      entry = grid_.shape().skewed ? to_previous_lane<T>(entry) : V{};
    grid_.pull(block);
  }

  static Index blocks_per_checkpoint(Index blocks) { return ceil_div(blocks, checkpoints); }

  void advance_with_checkpoints(Index first, Index end, std::size_t level) {
    if (saved_.size() == level) saved_.emplace_back(checkpoints);
    const Index stride = blocks_per_checkpoint(end - first);
    for (Index block = first; block < end; ++block) {
      if ((block - first) % stride == 0) saved_[level].data()[(block - first) / stride] = front_;
      advance(block);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): one level for each factor of 64 in the length
  void retreat_from_checkpoints(Index first, Index end, std::size_t level) {
    const Index stride = blocks_per_checkpoint(end - first);
    for (Index part = ceil_div(end - first, stride) - 1; part >= 0; --part) {
      const Index start = first + part * stride, stop = std::min(start + stride, end);
      Front& saved = saved_[level].data()[part];
      if (stop - start == 1) {
        retreat(saved, start);
      } else {
        front_ = saved;
        advance_with_checkpoints(start, stop, level + 1);
        retreat_from_checkpoints(start, stop, level + 1);
      }
    }
  }

  const SweepMethod<T>* method_;
  Grid<T> grid_;
  OrderControl<T> control_;
  T on_axes_ = 1;
  V peak_{};
  int extra_order_ = 0;
  std::vector<int> orders_;  // of the blocks that have been visited
  Front front_, by_front_;
  std::vector<std::vector<Front>> saved_;
  std::vector<V> spare_;
  LaneArray<T> tape_;
};

}  // namespace sigrep::detail
