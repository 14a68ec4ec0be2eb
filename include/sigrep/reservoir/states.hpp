#pragma once

#include <algorithm>
#include <sigrep/core/parallel.hpp>
#include <sigrep/data/batch.hpp>
#include <sigrep/data/encoder.hpp>
#include <sigrep/reservoir/flow_batch.hpp>
#include <sigrep/reservoir/projected.hpp>
#include <sigrep/signature/signature.hpp>
#include <sigrep/signature/word_stream.hpp>
#include <sigrep/signature/words.hpp>

namespace sigrep {

namespace detail {

/// Like `run_flow`, for any encoder, path by path. It reads `every_point`, or else the last.
template <class Encoder, PathBatch Batch, class Sink>
void run_streams(const Encoder& encoder, const Batch& batch, int threads, bool every_point,
                 const Sink& sink) {
  constexpr Index paths_per_task = 8;
  parallel_for(ceil_div(batch.size(), paths_per_task), threads, [&](Index task, int /*worker*/) {
    Encoder stream = encoder;
    Point<double, Encoder::dim> next;
    const Index end = std::min(batch.size(), (task + 1) * paths_per_task);
    for (Index index = task * paths_per_task; index < end; ++index) {
      const auto path = batch[index];
      stream.reset();
      for (Index point = 0; point < path.rows(); ++point) {
        try {
          next = path.row(point).transpose().template cast<double>();
          stream.push(next);
        } catch (const Divergence& error) {
          fail<Divergence>("path ", index, ": ", error.what());
        }
        if (!every_point && point + 1 < path.rows()) continue;
        const Eigen::Ref<const Vector<typename Encoder::Scalar>> features = stream.features();
        sink(index, point, features.data());
      }
    }
  });
}

template <class Encoder, PathBatch Batch>
void check_batch(const Encoder& encoder, const Batch& batch) {
  static_assert(Encoder::dim == Batch::dim || Encoder::dim == dynamic || Batch::dim == dynamic,
                "sigrep: the paths' dimension differs from the encoder's");
  require(channels_of(batch) == channels_of(encoder), "paths: expected the encoder's ",
          channels_of(encoder), " channels, got ", channels_of(batch));
  paths_of(batch).require_finite_and_not_empty();
}

template <class Encoder>
Index feature_count_of([[maybe_unused]] const Encoder& encoder) {
  if constexpr (Encoder::feature_count == dynamic) {
    return Encoder(encoder).features().size();  // some encoders change when they are read
  } else {
    return Encoder::feature_count;
  }
}

/// The paths from `first` on, `count` of them.
template <PathBatch Batch>
struct BatchPart {
  using Scalar = typename Batch::Scalar;
  static constexpr int dim = Batch::dim;

  Index size() const { return count; }
  int channels() const { return channels_of(batch); }
  PathView<Scalar, dim> operator[](Index path) const { return batch[first + path]; }

  const Batch& batch;
  Index first, count;
};

/// Encoders with no faster way than their streams.
template <class Encoder, class Batch, class States>
bool encode_by_signatures(const Encoder& /*encoder*/, const Batch& /*batch*/, int /*threads*/,
                          States& /*states*/) {
  return false;
}

template <Real T, int Dim, int Depth, PathBatch Batch>
  requires(sizeof(T) <= sizeof(typename Batch::Scalar) && (Dim == dynamic || Dim == Batch::dim))
bool encode_by_signatures(const SignatureStream<T, Dim, Depth>& encoder, const Batch& batch,
                          int threads, Eigen::Map<RowMatrix<T>>& states) {
  const auto depth = kernel_shape(encoder.value()).depth;
  states = signatures(batch, depth, {threads}).rightCols(states.cols()).template cast<T>();
  return sizeof(T) == sizeof(typename Batch::Scalar) || all_finite(states.data(), states.size());
}

template <Real T, int Dim, int Count, PathBatch Batch>
  requires std::same_as<T, typename Batch::Scalar>
bool encode_by_signatures(const WordStream<T, Dim, Count>& encoder, const Batch& batch, int threads,
                          Eigen::Map<RowMatrix<T>>& states) {
  word_signatures_into(batch, encoder.words(),
                       {states.data(), static_cast<std::size_t>(states.size())}, {threads});
  return true;
}

/// It holds a bounded number of signatures at a time, and lets the streams report an overflow.
template <Real T, int Dim, int Depth, int Size, PathBatch Batch>
  requires(sizeof(T) <= sizeof(typename Batch::Scalar) && (Dim == dynamic || Dim == Batch::dim))
bool encode_by_signatures(const ProjectedSignature<T, Dim, Depth, Size>& encoder,
                          const Batch& batch, int threads, Eigen::Map<RowMatrix<T>>& states) try {
  const Shape<Dim, Depth> shape(encoder.shape());
  // About 2^22 coefficients, but enough paths to fill the lanes and the tiles of the product.
  const Index most = std::max(96, (1 << 22) / shape.size);
  for (Index first = 0; first < batch.size(); first += most) {
    const BatchPart<Batch> part{batch, first, std::min(most, batch.size() - first)};
    states.middleRows(first, part.count) =
        encoder.map().apply_to_rows(signatures(part, shape.depth, {threads}), {threads});
  }
  return all_finite(states.data(), states.size());
} catch (const Divergence&) {
  return false;
}

template <class Encoder, PathBatch Batch>
void encode_into(const Encoder& encoder, const Batch& batch,
                 std::span<typename Encoder::Scalar> out, int threads, bool every_point) {
  using T = typename Encoder::Scalar;
  check_batch(encoder, batch);
  const Vector<Index> offsets = point_offsets(batch);
  const Index rows = every_point ? offsets[batch.size()] : batch.size();
  const Index cols = feature_count_of(encoder);
  Eigen::Map<RowMatrix<T>> states(checked_output(out, rows, cols), rows, cols);
  const auto sink = [&](Index path, Index point, const T* features) {
    const Index row = offsets[path] + point;
    if (every_point || row + 1 == offsets[path + 1]) {
      std::copy_n(features, states.cols(), &states(every_point ? row : path, 0));
    }
  };
  if constexpr (requires { encoder.flow(); }) {
    run_flow(encoder, batch, threads, sink);
  } else if (every_point || !encode_by_signatures(encoder, batch, threads, states)) {
    run_streams(encoder, batch, threads, every_point, sink);
  }
}

template <class Encoder, PathBatch Batch>
auto encode_batch(const Encoder& encoder, const Batch& batch, int threads, bool every_point) {
  static_assert(PathEncoder<Encoder>, "sigrep: expected a PathEncoder, such as a reservoir");
  return written_rows<typename Encoder::Scalar>(
      every_point ? paths_of(batch).points() : batch.size(), feature_count_of(encoder),
      [&](auto out) { encode_into(encoder, batch, out, threads, every_point); });
}

}  // namespace detail

/// The features of each whole path, a row per path. It takes any PathEncoder, and ignores the
/// points pushed to it. Reservoirs and sketches run many paths at once.
template <class Encoder, PathBatch Batch>
auto final_states(const Encoder& encoder, const Batch& batch, Execution execution = {}) {
  return detail::encode_batch(encoder, detail::viewed(batch), execution.threads,
                              /*every_point=*/false);
}

/// The features at every point of every path, the first included, stacked at `point_offsets`.
template <class Encoder, PathBatch Batch>
auto prefix_states(const Encoder& encoder, const Batch& batch, Execution execution = {}) {
  return detail::encode_batch(encoder, detail::viewed(batch), execution.threads,
                              /*every_point=*/true);
}

///@{
/// The same two into the caller's memory, in C order.
template <PathEncoder Encoder, PathBatch Batch>
void final_states_into(const Encoder& encoder, const Batch& batch,
                       std::span<typename Encoder::Scalar> out, Execution execution = {}) {
  detail::encode_into(encoder, detail::viewed(batch), out, execution.threads,
                      /*every_point=*/false);
}
template <PathEncoder Encoder, PathBatch Batch>
void prefix_states_into(const Encoder& encoder, const Batch& batch,
                        std::span<typename Encoder::Scalar> out, Execution execution = {}) {
  detail::encode_into(encoder, detail::viewed(batch), out, execution.threads,
                      /*every_point=*/true);
}
///@}

}  // namespace sigrep
