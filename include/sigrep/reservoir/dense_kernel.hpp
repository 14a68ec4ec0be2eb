#pragma once

#include <algorithm>
#include <sigrep/core/gemm.hpp>
#include <sigrep/reservoir/activations.hpp>
#include <sigrep/reservoir/couplings.hpp>

namespace sigrep::detail {

/// Evaluates dense fields. Lanes run over units and tiles over paths, so one kernel serves a stream
/// and a ragged batch.
template <Real T>
class DenseKernel {
 public:
  /// Enough paths to hide the time that the matrices take to arrive from memory.
  Index block_rows() const { return 8 * tile_rows; }

  DenseKernel() = default;
  DenseKernel(const ReservoirWeights<T>& weights, Index width)
      : size_(weights.start.size()),
        vectors_(ceil_div(size_, lane_count<T>)),
        biases_(widened(weights.biases, width)) {
    constexpr Index panel = panel_width<T>;
    panels_.setZero(biases_.rows(), ceil_div(size_, panel) * panel * size_);
    for (Index channel = 0; channel < biases_.rows(); ++channel) {
      for (Index unit = 0; unit < size_; ++unit) {
        T* column = &panels_(channel, transposed(channel).offset(unit));
        for (Index from = 0; from < size_; ++from) {
          column[from * panel] = weights.matrices(channel * size_ + unit, from);
        }
      }
    }
  }

  template <class Activation>
  void evaluate(const Activation& activation, const FieldBlock<T> block) const {
    const Index dim = biases_.rows(), width = biases_.cols(), end = vectors_ * lane_count<T>;
    std::fill_n(block.changes, block.rows * width, T(0));
    for (Index channel = 0; channel < dim; ++channel) {
      if (block.rows == 1) {
        affine(fixed_size<1>, channel, block);
      } else {
        affine(block.rows, channel, block);
      }
      for (Index row = 0; row < block.rows; ++row) {
        const T step = block.steps[row * dim + channel];
        for (Index at = row * width; at < row * width + end; at += lane_count<T>) {
          const Lanes<T> value = activate_lanes<T>(activation, load_lanes(block.work + at));
          store_lanes(block.changes + at, value * step + load_lanes(block.changes + at));
        }
      }
    }
  }

  /// The transpose of `evaluate`. `matrices` are those of the weights, widened.
  template <class Activation>
  void pull_back(const Activation& activation, const RowMatrix<T>& matrices,
                 const FieldBlock<T> block, FieldGradients<T> gradients) const {
    const Index dim = biases_.rows(), width = biases_.cols(), end = vectors_ * lane_count<T>;
    std::fill_n(gradients.states, block.rows * width, T(0));
    for (Index channel = 0; channel < dim; ++channel) {
      affine(block.rows, channel, block);
      for (Index row = 0; row < block.rows; ++row) {
        const T step = block.steps[row * dim + channel];
        Lanes<T> to_step{};
        for (Index at = row * width; at < row * width + end; at += lane_count<T>) {
          const Lanes<T> z = load_lanes(block.work + at);
          const Lanes<T> value = activate_lanes<T>(activation, z);
          const Lanes<T> cotangent = load_lanes(block.changes + at);
          to_step += cotangent * value;
          store_lanes(block.work + at, cotangent * step * slope_lanes<T>(activation, z, value));
        }
        gradients.steps[row * dim + channel] += lane_sum<T>(to_step);
      }
      add_product(block, &matrices(channel * size_, 0), gradients.states);
    }
  }

 private:
  /// out += work A_i
  [[gnu::noinline]] void add_product(const FieldBlock<T>& block, const T* matrix, T* out) const {
    const Index width = biases_.cols();
    multiply_add<T>(
        block.rows, vectors_, size_, {block.work, width, 1}, {matrix, width},
        [=](Index row, Index col) { return load_lanes(out + row * width + col); },
        [=](Index row, Index col, Lanes<T> sum) { store_lanes(out + row * width + col, sum); });
  }

  LanesOperand<T> transposed(Index channel) const {
    return {&panels_(channel, 0), panel_width<T>, size_ * panel_width<T>};
  }

  /// work = A_i x + b_i. It stands apart so that it compiles once for all activations.
  template <class Rows>
  [[gnu::noinline]] void affine(Rows rows, Index channel, const FieldBlock<T>& block) const {
    const Index width = biases_.cols();
    multiply_add<T>(
        rows, vectors_, size_, {block.states, width, 1}, transposed(channel),
        [bias = &biases_(channel, 0)](Index /*row*/, Index col) { return load_lanes(bias + col); },
        [out = block.work, width](Index row, Index col, Lanes<T> sum) {
          store_lanes(out + row * width + col, sum);
        });
  }

  Index size_ = 0, vectors_ = 0;
  RowMatrix<T> biases_;
  RowMatrix<T> panels_;  // row i is the transpose of A_i, packed
};

}  // namespace sigrep::detail
