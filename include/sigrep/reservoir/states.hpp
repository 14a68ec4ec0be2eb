#pragma once

#include <algorithm>
#include <numeric>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/parallel.hpp>
#include <sigrep/data/batch.hpp>
#include <sigrep/data/encoder.hpp>
#include <sigrep/reservoir/flow_encoder.hpp>
#include <span>
#include <vector>

namespace sigrep {

namespace detail {

template <PathBatch Batch>
void check_batch_path(const Batch& batch, Index index) {
  const auto path = batch[index];
  require(path.rows() > 0, "path ", index, ": expected at least one point");
  if (!all_finite(path.data(), path.size())) require_finite_path(path, concat("path ", index));
}

/// Runs the paths `block`, longest first, side by side. Those that end drop off the block's end.
template <class Encoder, PathBatch Batch, class Sink>
void run_flow_block(const Encoder& encoder, const Batch& batch, std::span<const Index> block,
                    typename Encoder::Scalar* memory, const Sink& sink) {
  using T = typename Encoder::Scalar;
  constexpr int dim = Encoder::dim;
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
      const auto* to = batch[path_at(row)].data() + point * dim;
      for (int i = 0; i < dim; ++i) {
        const double step = static_cast<double>(to[i]) - static_cast<double>(to[i - dim]);
        steps[row * dim + i] = static_cast<T>(step * encoder.scales()[i]);
      }
    }
    flow.advance(rows, states, steps, work);
    if (all_within(states, rows * width, flow.limit())) continue;
    Index row = 0;
    while (all_within(states + row * width, width, flow.limit())) ++row;
    fail_diverged(concat("path ", path_at(row)), point, flow.limit());
  }
}

/// Calls `sink(path, point, features)` at every point of every path, in blocks of like length.
template <class Encoder, PathBatch Batch, class Sink>
void run_flow(const Encoder& encoder, const Batch& batch, int threads, const Sink& sink) {
  using T = typename Encoder::Scalar;
  const auto& flow = encoder.flow();
  std::vector<Index> order(static_cast<std::size_t>(batch.size()));
  std::iota(order.begin(), order.end(), Index{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return batch[a].rows() > batch[b].rows(); });

  // A small batch takes smaller blocks, so that several threads find work.
  const Index rows = std::min(flow.block_rows, tile_rows * (1 + batch.size() / (8 * tile_rows)));
  const Index blocks = ceil_div(batch.size(), rows);
  const Index room =
      padded_to_lines<T>(rows * (flow.width() + Encoder::dim) + flow.work_size(rows));
  RowMatrix<T> memory(worker_count(blocks, threads), room + padded_to_lines<T>(1));
  parallel_for(blocks, threads, [&](Index block, int worker) {
    const auto first = order.begin() + block * rows;
    run_flow_block(encoder, batch, {first, first + std::min(rows, order.end() - first)},
                   &memory(worker, 0), sink);
  });
}

/// The same for any encoder, one path at a time. It skips the points before the last unless `all`.
template <class Encoder, PathBatch Batch, class Sink>
void run_streams(const Encoder& encoder, const Batch& batch, int threads, bool all,
                 const Sink& sink) {
  constexpr Index paths_per_task = 8;
  parallel_for(ceil_div(batch.size(), paths_per_task), threads, [&](Index task, int /*worker*/) {
    Encoder stream = encoder;
    Vector<typename Encoder::Scalar> features;
    const Index end = std::min(batch.size(), (task + 1) * paths_per_task);
    for (Index index = task * paths_per_task; index < end; ++index) {
      const auto path = batch[index];
      stream.reset();
      for (Index point = 0; point < path.rows(); ++point) {
        try {
          stream.push(
              Point<double, Encoder::dim>(path.row(point).transpose().template cast<double>()));
          if (!all && point + 1 < path.rows()) continue;
          features = stream.features();
        } catch (const Divergence& error) {
          fail<Divergence>("path ", index, ": ", error.what());
        }
        sink(index, point, features.data());
      }
    }
  });
}

template <class Encoder, PathBatch Batch>
auto encode_batch(const Encoder& encoder, const Batch& batch, int threads, bool all) {
  static_assert(PathEncoder<Encoder>, "sigrep: expected a PathEncoder, such as a reservoir");
  static_assert(Encoder::dim == Batch::dim,
                "sigrep: the paths' dimension differs from the encoder's");
  using T = typename Encoder::Scalar;
  for (Index index = 0; index < batch.size(); ++index) check_batch_path(batch, index);
  const Vector<Index> offsets = point_offsets(batch);
  RowMatrix<T> states(all ? offsets[batch.size()] : batch.size(), Index{Encoder::feature_count});
  const auto sink = [&](Index path, Index point, const T* features) {
    const Index row = offsets[path] + point;
    if (all || row + 1 == offsets[path + 1]) {
      std::copy_n(features, states.cols(), &states(all ? row : path, 0));
    }
  };
  if constexpr (requires { encoder.flow(); }) {
    run_flow(encoder, batch, threads, sink);
  } else {
    run_streams(encoder, batch, threads, all, sink);
  }
  return states;
}

}  // namespace detail

/// The features of each whole path, a row per path. It takes any PathEncoder, and ignores the
/// points pushed to it. Reservoirs and sketches run many paths at once.
template <class Encoder, PathBatch Batch>
auto final_states(const Encoder& encoder, const Batch& batch, Execution execution = {}) {
  return detail::encode_batch(encoder, batch, execution.threads, false);
}

/// The features at every point of every path, the first included, stacked at `point_offsets`.
template <class Encoder, PathBatch Batch>
auto prefix_states(const Encoder& encoder, const Batch& batch, Execution execution = {}) {
  return detail::encode_batch(encoder, batch, execution.threads, true);
}

}  // namespace sigrep
