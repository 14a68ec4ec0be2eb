#pragma once

#include <algorithm>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/parallel.hpp>
#include <sigrep/core/storage.hpp>

namespace sigrep::detail {

/// Out of line, or every register of every tile would have a copy of the loop.
template <Real T>
[[gnu::noinline]] void add_leading_lanes(T* to, Lanes<T> sum, Index count) {
  for (Index lane = 0; lane < std::min<Index>(count, lane_count<T> - 1); ++lane)
    to[lane] += sum[lane];
}

/// out += a b for one packed slab of b, over the first `cols` columns.
template <Real T>
[[gnu::noinline]] void add_slab_product(T* out, Index stride, Index rows, Index cols, Index depth,
                                        BroadcastOperand<T> a, const T* panels) {
  multiply_add<T>(
      rows, ceil_div(cols, lane_count<T>), depth, a,
      {panels, panel_width<T>, depth * panel_width<T>},
      [](Index /*row*/, Index /*col*/) { return Lanes<T>{}; },
      [=](Index row, Index col, Lanes<T> sum) {
        T* to = out + row * stride + col;
        if (col + lane_count<T> <= cols) return store_lanes(to, load_lanes(to) + sum);
        add_leading_lanes(to, sum, cols - col);
      });
}

/// out += a b, for Eigen expressions of either scalar. With `lower`, entries above the diagonal may
/// be skipped. Unlike Eigen's product, it rounds alike on any number of threads.
template <Real T, class Left, class Right>
void add_product(RowMatrix<T>& out, const Left& a, const Right& b, int threads,
                 bool lower = false) {
  constexpr Index slab = 240, panel = panel_width<T>, block_rows = 8 * tile_rows;
  const Index blocks = ceil_div(a.rows(), block_rows), most = std::min(slab, a.cols());
  RowMatrix<T> panels = RowMatrix<T>::Zero(ceil_div(b.cols(), panel) * most, panel);
  RowMatrix<T> lefts(worker_count(blocks, threads), block_rows * most);
  for (Index first = 0; first < a.cols(); first += slab) {
    const Index depth = std::min(slab, a.cols() - first);
    for (Index col = 0; col < b.cols(); col += panel) {
      const Index cols = std::min(panel, b.cols() - col);
      panels.block(col / panel * depth, 0, depth, cols) =
          b.block(first, col, depth, cols).template cast<T>();
    }
    parallel_for(blocks, threads, [&](Index block, int worker) {
      // The copy keeps a's own order, so that making it is cheap.
      constexpr bool by_rows = Left::IsRowMajor;
      using Copy = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic,
                                 by_rows ? Eigen::RowMajor : Eigen::ColMajor>;
      const Index row = block * block_rows, rows = std::min(block_rows, a.rows() - row);
      Eigen::Map<Copy> left(&lefts(worker, 0), rows, depth);
      left = a.block(row, first, rows, depth).template cast<T>();
      add_slab_product<T>(out.data() + row * out.cols(), out.cols(), rows,
                          lower ? row + rows : b.cols(), depth,
                          {left.data(), left.rowStride(), left.colStride()}, panels.data());
    });
  }
}

/// a b, in the scalar `T`.
template <Real T, class Left, class Right>
RowMatrix<T> product(const Left& a, const Right& b, int threads) {
  RowMatrix<T> out = RowMatrix<T>::Zero(a.rows(), b.cols());
  add_product(out, a, b, threads);
  return out;
}

/// Copies the lower triangle over the upper one.
template <Real T>
void mirror_lower(RowMatrix<T>& square) {
  for (Index row = 1; row < square.rows(); ++row) {
    square.col(row).head(row) = square.row(row).head(row).transpose();
  }
}

}  // namespace sigrep::detail
