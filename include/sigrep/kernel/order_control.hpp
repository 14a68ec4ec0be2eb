#pragma once

#include <cmath>
#include <limits>
#include <sigrep/kernel/grid.hpp>
#include <sigrep/kernel/lane_moves.hpp>
#include <sigrep/kernel/scheme.hpp>

// The order of the power series. Derivatives build up along a whole row or column of cells, so the
// error depends on the range R of the running sum of r along each, and not on one cell's r:
//
//     E(N) = sum over rows and columns of R^(N+1) / (N + 1)!^2
//
// A block's r is known before it is solved, so one sweep both measures the ranges and raises the
// order as they grow. After a share t of the blocks E may be t times the tolerance, which keeps
// the errors of the earlier, lower orders small.

namespace sigrep::detail {

template <Real T>
class OrderControl {
  using V = Lanes<T>;

  /// A running sum, with its least and greatest values so far.
  struct Range {
    V sum{}, least{}, most{};

    [[gnu::always_inline]] void add(V r) {
      sum += r;
      least = min_lanes(least, sum);
      most = max_lanes(most, sum);
    }
    V size() const { return most - least; }
  };

 public:
  void start(const Grid<T>& grid, double tolerance) {
    tolerance_ = std::max<double>(tolerance, std::numeric_limits<T>::epsilon() / 16);
    columns_.assign(static_cast<std::size_t>(grid.columns()), Range{});
    rows_ = {};
    error_ = V{};
    order_ = 0;
    raise();
  }

  /// The order for the grid's latest block.
  int order_for(const Grid<T>& grid, Index block) {
    const bool skewed = grid.shape().skewed;
    measure(grid);
    const double allowed =
        tolerance_ * static_cast<double>(block + 1) / static_cast<double>(grid.shape().blocks);
    for (;; raise()) {
      const V rows = rows_error_ + error_of(rows_);
      const V columns = error_of(columns_);
      const V total =
          skewed ? broadcast(greatest_lane<T>(rows) + lane_sum<T>(columns)) : rows + columns;
      if (greatest_lane<T>(total) > allowed && order_ < max_order) continue;
      error_ = max_lanes(error_, total);
      rows_error_ = rows;
      return order_;
    }
  }

  /// A lane's greatest E so far.
  double error(int lane) const { return error_[lane]; }

  /// Whether no order was high enough for a lane.
  bool failed(int lane) const { return error(lane) > tolerance_; }

 private:
  void measure(const Grid<T>& grid) {
    Range rows[block_height];
#pragma GCC unroll 4
    for (int j = 0; j < block_height; ++j) {
      if (!grid.shape().skewed) continue;
      const auto& [sum, least, most] = rows_.data()[j];
      rows[j] = {to_next_lane(sum, T(0)), to_next_lane(least, T(0)), to_next_lane(most, T(0))};
    }
    const V* r = grid.row(0);
    const Index stride = grid.shape().width;
    for (Range& stored : columns_) {
      Range column = stored;
#pragma GCC unroll 4
      for (int j = 0; j < block_height; ++j) {
        column.add(r[j * stride]);
        rows[j].add(r[j * stride]);
      }
      stored = column;
      ++r;
    }
#pragma GCC unroll 4
    for (int j = 0; j < block_height; ++j) rows_.data()[j] = rows[j];
  }

  void raise() {
    ++order_;
    rows_error_ = V{};
    // (unit R)^(N+1) is the term of E, and stays in range where its two factors would not.
    static const auto units = [] {
      std::array<T, max_order> all{};
      double log_factorial = 0;
      for (double power = 2; T & unit : all) {
        log_factorial += std::log(power);
        unit = static_cast<T>(std::exp(-2 * log_factorial / power++));
      }
      return all;
    }();
    unit_ = units.data()[order_ - 1];
  }

  V error_of(std::span<const Range> ranges) const {
    V sum{};
    for (const Range& range : ranges) {
      V base = range.size() * unit_, term = base;
      for (int bits = order_; bits > 1; bits >>= 1) {
        if (bits & 1) term *= base;
        base *= base;
      }
      sum = term * base + sum;
    }
    return sum;
  }

  double tolerance_ = 0;
  int order_ = 0;
  T unit_ = 0;
  V error_{};
  V rows_error_{};  // of the rows that were solved at this order
  std::array<Range, block_height> rows_{};
  std::vector<Range> columns_;
};

}  // namespace sigrep::detail
