#pragma once

#include <functional>
#include <sigrep/core/error.hpp>
#include <sigrep/kernel/static_kernels.hpp>

// A static kernel on a few entries of y against many of x, with another pair of paths in each lane.
// An entry is a step for the linear kernel, and a point for the others.

namespace sigrep::detail {

/// The entries of y that are taken together.
inline constexpr int block_height = 4;

/// The entries of x in a tile of sums, which fills half of the registers.
inline constexpr int tile_columns = vector_registers / 8;

template <Real T>
struct TableBlock {
  const Lanes<T>* x;  // width entries of dim channels; the width is a multiple of block_height
  const Lanes<T>* y;  // block_height entries
  Index width;
  int dim;
  Lanes<T>* table;   // a row of width for each entry of y
  Lanes<T>* slopes;  // for gradients, a radial kernel keeps its slopes here alike
};

/// A static kernel in one type, so that the solver compiles once for all of them.
template <Real T>
struct TableKernel {
  enum class Entries { steps, centred_points, points };
  Entries entries;
  std::function<void(const TableBlock<T>&)> fill;
  /// Adds the gradients by the entries, for cotangents in the table, which it may overwrite.
  std::function<void(const TableBlock<T>&, Lanes<T>* x_gradient, Lanes<T>* y_gradient)> pull;
};

/// Fills the table with `sum = add(sum, x, y)` over the channels.
template <Real T, class Add>
[[gnu::always_inline]] inline void sum_channels(const TableBlock<T>& block, Add add) {
  const auto [x, y, width, dim, table, slopes] = block;
  for (Index first = 0; first < width; first += tile_columns) {
    Lanes<T> sums[block_height * tile_columns];
#pragma GCC unroll 16
    for (auto& sum : sums) sum = Lanes<T>{};
    for (Index channel = 0; channel < dim; ++channel) {
      Lanes<T> columns[tile_columns];
#pragma GCC unroll 4
      for (int i = 0; i < tile_columns; ++i)
        columns[i] = in_register(x[(first + i) * dim + channel]);
#pragma GCC unroll 4
      for (Index row = 0; row < block_height; ++row) {
        const Lanes<T> entry = in_register(y[row * dim + channel]);
#pragma GCC unroll 4
        for (int i = 0; i < tile_columns; ++i) {
          Lanes<T>& sum = sums[row * tile_columns + i];
          sum = add(sum, columns[i], entry);
        }
      }
    }
#pragma GCC unroll 16
    for (int at = 0; at < block_height * tile_columns; ++at) {
      table[at / tile_columns * width + first + at % tile_columns] = sums[at];
    }
  }
}

/// Calls `add(cell of the table, x, y, x's gradient, y's gradient)` for each cell and channel.
template <Real T, class Add>
[[gnu::always_inline]] inline void spread_over_channels(const TableBlock<T>& block,
                                                        Lanes<T>* x_gradient, Lanes<T>* y_gradient,
                                                        Add add) {
  const auto [x, y, width, dim, table, slopes] = block;
  for (Index first = 0; first < width; first += tile_columns) {
    Lanes<T> cells[block_height * tile_columns];
#pragma GCC unroll 16
    for (int at = 0; at < block_height * tile_columns; ++at) {
      cells[at] = table[at / tile_columns * width + first + at % tile_columns];
    }
    for (Index channel = 0; channel < dim; ++channel) {
      Lanes<T> columns[tile_columns], by_columns[tile_columns];
#pragma GCC unroll 4
      for (int i = 0; i < tile_columns; ++i) {
        columns[i] = in_register(x[(first + i) * dim + channel]);
        by_columns[i] = x_gradient[(first + i) * dim + channel];
      }
#pragma GCC unroll 4
      for (Index row = 0; row < block_height; ++row) {
        const Lanes<T> entry = in_register(y[row * dim + channel]);
        Lanes<T> by_entry = y_gradient[row * dim + channel];
#pragma GCC unroll 4
        for (int i = 0; i < tile_columns; ++i) {
          add(cells[row * tile_columns + i], columns[i], entry, by_columns[i], by_entry);
        }
        y_gradient[row * dim + channel] = by_entry;
      }
#pragma GCC unroll 4
      for (int i = 0; i < tile_columns; ++i)
        x_gradient[(first + i) * dim + channel] = by_columns[i];
    }
  }
}

template <Real T>
TableKernel<T> table_kernel(LinearKernel /*kernel*/) {
  using V = Lanes<T>;
  return {TableKernel<T>::Entries::steps,
          [](const TableBlock<T>& block) {
            sum_channels(block, [](V sum, V x, V y) { return x * y + sum; });
          },
          [](const TableBlock<T>& block, V* x_gradient, V* y_gradient) {
            spread_over_channels(block, x_gradient, y_gradient,
                                 [](V cell, V x, V y, V& by_x, V& by_y) {
                                   by_x = cell * y + by_x;
                                   by_y = cell * x + by_y;
                                 });
          }};
}

template <Real T, RadialKernel<T> K>
TableKernel<T> table_kernel(const K& kernel) {
  using V = Lanes<T>;
  const auto fill = [=](const TableBlock<T>& block) {
    sum_channels(block, [](V sum, V x, V y) { return (x - y) * (x - y) + sum; });
    V* const table = block.table;
    V* const slopes = block.slopes;
    const Index cells = block_height * block.width;
    for (Index at = 0; !slopes && at < cells; ++at) table[at] = kernel.value(table[at]);
    for (Index at = 0; slopes && at < cells; ++at) {
      const V square = table[at];
      table[at] = kernel.value(square);
      slopes[at] = 2 * kernel.slope(square);
    }
  };
  const auto pull = [](const TableBlock<T>& block, V* x_gradient, V* y_gradient) {
    for (Index at = 0; at < block_height * block.width; ++at) block.table[at] *= block.slopes[at];
    spread_over_channels(block, x_gradient, y_gradient, [](V cell, V x, V y, V& by_x, V& by_y) {
      by_x = by_x + cell * (x - y);
      by_y = by_y - cell * (x - y);
    });
  };
  return {TableKernel<T>::Entries::centred_points, fill, pull};
}

/// Calls `visit(row, column, lane, x, y)` with each lane's points as vectors.
template <Real T, class Visit>
void for_each_point_pair(const TableBlock<T>& block, Visit visit) {
  Vector<T> x(block.dim), y(block.dim);
  for (int lane = 0; lane < lane_count<T>; ++lane) {
    for (Index row = 0; row < block_height; ++row) {
      for (int c = 0; c < block.dim; ++c) y[c] = block.y[row * block.dim + c][lane];
      for (Index column = 0; column < block.width; ++column) {
        for (int c = 0; c < block.dim; ++c) x[c] = block.x[column * block.dim + c][lane];
        visit(row, column, lane, std::as_const(x), std::as_const(y));
      }
    }
  }
}

template <Real T, PointKernel<T> K>
  requires(!RadialKernel<K, T>)
TableKernel<T> table_kernel(const K& kernel) {
  using P = const Vector<T>&;
  const auto fill = [=](const TableBlock<T>& block) {
    for_each_point_pair(block, [&](Index row, Index column, int lane, P x, P y) {
      block.table[row * block.width + column][lane] = static_cast<T>(kernel(x, y));
    });
  };
  const auto pull = [=]([[maybe_unused]] const TableBlock<T>& block,
                        [[maybe_unused]] Lanes<T>* x_gradient,
                        [[maybe_unused]] Lanes<T>* y_gradient) {
    if constexpr (requires(P point) { kernel.gradient(point, point); }) {
      Vector<T> by_x, by_y;
      for_each_point_pair(block, [&](Index row, Index column, int lane, P x, P y) {
        const T cell = block.table[row * block.width + column][lane];
        by_x = kernel.gradient(x, y);
        by_y = kernel.gradient(y, x);
        require(by_x.size() == block.dim && by_y.size() == block.dim,
                "static kernel: expected a gradient of ", block.dim, " channels, got ",
                by_x.size());
        for (int c = 0; c < block.dim; ++c) {
          x_gradient[column * block.dim + c][lane] += cell * by_x[c];
          y_gradient[row * block.dim + c][lane] += cell * by_y[c];
        }
      });
    } else {
      fail("static kernel: gradients need its member gradient(a, b)");
    }
  };
  return {TableKernel<T>::Entries::points, fill, pull};
}

}  // namespace sigrep::detail
