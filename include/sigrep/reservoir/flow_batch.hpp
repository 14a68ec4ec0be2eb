#pragma once

#include <algorithm>
#include <numeric>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/parallel.hpp>
#include <sigrep/data/batch.hpp>
#include <sigrep/reservoir/flow_encoder.hpp>
#include <span>
#include <vector>

namespace sigrep::detail {

/// The step that ends at the point `to`, in the encoder's scales.
template <class Encoder, Real Source>
void load_scaled_step(const Encoder& encoder, const Source* to, typename Encoder::Scalar* step) {
  const int dim = channels_of(encoder);
  for (int i = 0; i < dim; ++i) {
    const double change = static_cast<double>(to[i]) - static_cast<double>(to[i - dim]);
    step[i] = static_cast<typename Encoder::Scalar>(change * encoder.scales()[i]);
  }
}

/// Throws Divergence at the first of the states of these `paths` that is past the limit.
template <class Flow>
void require_within_limit(const Flow& flow, const typename Flow::Scalar* states,
                          std::span<const Index> paths, Index point) {
  const Index width = flow.width();
  if (all_within(states, std::ssize(paths) * width, flow.limit())) return;
  Index row = 0;
  while (all_within(states + row * width, width, flow.limit())) ++row;
  fail_diverged(concat("path ", paths.data()[row]), point, flow.limit());
}

/// The numbers of a batch's paths, longest first.
template <PathBatch Batch>
std::vector<Index> longest_first(const Batch& batch) {
  std::vector<Index> order(static_cast<std::size_t>(batch.size()));
  std::iota(order.begin(), order.end(), Index{0});
  std::ranges::sort(order, {}, [&](Index path) { return std::pair(-batch[path].rows(), path); });
  return order;
}

/// Runs the paths `block`, longest first, side by side. Those that end drop off the block's end.
template <class Encoder, PathBatch Batch, class Sink>
void run_flow_block(const Encoder& encoder, const Batch& batch, std::span<const Index> block,
                    typename Encoder::Scalar* memory, const Sink& sink) {
  using T = typename Encoder::Scalar;
  const int dim = channels_of(encoder);
  const auto& flow = encoder.flow();
  const auto path_at = [&](Index row) { return block[static_cast<std::size_t>(row)]; };
  const Index width = flow.width();
  Index rows = std::ssize(block);
  T* states = memory;
  T* work = states + rows * width;
  T* steps = work + flow.work_size(rows);

  for (Index row = 0; row < rows; ++row) flow.start(states + row * width);
  for (Index point = 1;; ++point) {
    for (Index row = 0; row < rows; ++row) sink(path_at(row), point - 1, states + row * width);
    while (rows > 0 && batch[path_at(rows - 1)].rows() == point) --rows;
    if (rows == 0) return;
    for (Index row = 0; row < rows; ++row) {
      load_scaled_step(encoder, batch[path_at(row)].data() + point * dim, steps + row * dim);
    }
    flow.advance(rows, states, steps, work);
    require_within_limit(flow, states, block.first(static_cast<std::size_t>(rows)), point);
  }
}

/// Calls `sink(path, point, features)` at every point of every path, in blocks of like length.
template <class Encoder, PathBatch Batch, class Sink>
void run_flow(const Encoder& encoder, const Batch& batch, int threads, const Sink& sink) {
  using T = typename Encoder::Scalar;
  const auto& flow = encoder.flow();
  const std::vector<Index> order = longest_first(batch);

  // A small batch takes smaller blocks, so that several threads find work.
  const Index rows = std::min(flow.block_rows(), tile_rows * (1 + batch.size() / (8 * tile_rows)));
  const Index blocks = ceil_div(batch.size(), rows);
  const Index room = padded_to_lines<T>(rows * (flow.width() + flow.dim()) + flow.work_size(rows));
  RowMatrix<T> memory(worker_count(blocks, threads), room + padded_to_lines<T>(1));
  parallel_for(blocks, threads, [&](Index block, int worker) {
    const auto first = order.begin() + block * rows;
    run_flow_block(encoder, batch, {first, first + std::min(rows, order.end() - first)},
                   &memory(worker, 0), sink);
  });
}

}  // namespace sigrep::detail
