#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/storage.hpp>
#include <sigrep/reservoir/activations.hpp>

namespace sigrep {

/// The shape of a reservoir's matrices A_i.
enum class Coupling {
  dense,  ///< Any k x k matrices: d k^2 multiply-adds per step.
  shift   ///< (A_i x)[a] = w_i[a] x[a - 1 mod k]: d k per step.
};

/// The parameters of a reservoir of k units over d channels.
template <Real T>
struct ReservoirWeights {
  RowMatrix<T> matrices{};  ///< Dense: A_1 ... A_d, stacked to (d k, k). Shift: the w_i, (d, k).
  RowMatrix<T> biases{};    ///< The b_i, (d, k).
  Vector<T> start{};        ///< X_0, of size k.
};

namespace detail {

/// A block of states, the step of each, and where the sum of sigma(A_i x + b_i) du^i goes.
/// `states`, `changes` and `work` have rows of the kernel's width, and `steps` of d entries.
template <Real T>
struct FieldBlock {
  Index rows;
  const T* states;
  const T* steps;
  T* changes;
  T* work;
};

/// The cotangents of a FieldBlock, whose `changes` then holds that of the changes. That of the
/// states is overwritten, and that of the steps added to.
template <Real T>
struct FieldGradients {
  T* states;
  T* steps;
};

template <Real T>
RowMatrix<T> widened(const RowMatrix<T>& matrix, Index width) {
  RowMatrix<T> wide = RowMatrix<T>::Zero(matrix.rows(), width);
  wide.leftCols(matrix.cols()) = matrix;
  return wide;
}

/// Evaluates dense fields. Lanes run over units and tiles over paths, so one kernel serves a stream
/// and a ragged batch.
template <Real T>
class DenseKernel {
 public:
  /// Enough paths to hide the time that the matrices take to arrive from memory.
  static constexpr Index block_rows = 8 * tile_rows;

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

/// Evaluates cyclic-shift fields.
template <Real T>
class ShiftKernel {
 public:
  /// Few enough paths to keep their states in the first-level cache.
  static constexpr Index block_rows = 2;

  ShiftKernel() = default;
  ShiftKernel(const ReservoirWeights<T>& weights, Index width)
      : size_(weights.start.size()),
        factors_(widened(weights.matrices, width)),
        biases_(widened(weights.biases, width)),
        signs_(factors_.unaryExpr([](T factor) { return factor < 0 ? T(-1) : T(1); })) {
    // Large biases could overflow, and without any the error would not be small beside the state.
    const T largest = biases_.cwiseAbs().maxCoeff();
    const RowMatrix<T> gains = factors_.cwiseAbs();
    if (largest > T(0.1) && largest < 15 && gains == gains.row(0).replicate(gains.rows(), 1)) {
      exp_biases_ = (2 * signs_.cwiseProduct(biases_)).unaryExpr([](T b) { return std::exp(b); });
    }
  }

  template <class Activation>
  void evaluate(const Activation& activation, const FieldBlock<T> block) const {
    const Index dim = biases_.rows(), width = biases_.cols();
    const Index end = ceil_div(size_, lane_count<T>) * lane_count<T>;
    T* shifted = block.work;
    std::fill_n(block.changes, block.rows * width, T(0));
    for (Index row = 0; row < block.rows; ++row) {
      shift(block.states + row * width, shifted, end);
      const auto add_fields = [&](const T* factors, const T* biases, auto field) {
        T* change = block.changes + row * width;
        for (Index channel = 0; channel < dim; ++channel, factors += width, biases += width) {
          const T step = block.steps[row * dim + channel];
          for (Index at = 0; at < end; at += lane_count<T>) {
            const Lanes<T> value =
                field(load_lanes(factors + at), load_lanes(shifted + at), load_lanes(biases + at));
            store_lanes(change + at, value * step + load_lanes(change + at));
          }
        }
      };
      if (std::same_as<Activation, Tanh> && exp_biases_.size() > 0) {
        // With weights s g, for signs s and one gain g per unit, all channels share one
        // exponential: tanh(s g x + b) = s (1 - 2 / (exp(2 g x) exp(2 s b) + 1)).
        for (Index at = 0; at < end; at += lane_count<T>) {
          const Lanes<T> gain = load_lanes(signs_.data() + at) * load_lanes(factors_.data() + at);
          store_lanes(shifted + at, exp_lanes(2 * gain * load_lanes(shifted + at)));
        }
        add_fields(signs_.data(), exp_biases_.data(),
                   [](Lanes<T> s, Lanes<T> x, Lanes<T> b) { return s - (s + s) / (x * b + 1); });
      } else {
        add_fields(factors_.data(), biases_.data(), [&](Lanes<T> w, Lanes<T> x, Lanes<T> b) {
          return activate_lanes<T>(activation, w * x + b);
        });
      }
    }
  }

  /// The transpose of `evaluate`. `factors` are the weights' matrices, widened.
  template <class Activation>
  void pull_back(const Activation& activation, const RowMatrix<T>& factors,
                 const FieldBlock<T> block, FieldGradients<T> gradients) const {
    const Index dim = biases_.rows(), width = biases_.cols();
    const Index end = ceil_div(size_, lane_count<T>) * lane_count<T>;
    for (Index row = 0; row < block.rows; ++row) {
      T* const to_state = gradients.states + row * width;
      shift(block.states + row * width, block.work, end);
      std::fill_n(to_state, width, T(0));
      for (Index channel = 0; channel < dim; ++channel) {
        const T step = block.steps[row * dim + channel];
        Lanes<T> to_step{};
        for (Index at = 0; at < end; at += lane_count<T>) {
          const Lanes<T> w = load_lanes(&factors(channel, at));
          const Lanes<T> z = w * load_lanes(block.work + at) + load_lanes(&biases_(channel, at));
          const Lanes<T> value = activate_lanes<T>(activation, z);
          const Lanes<T> cotangent = load_lanes(block.changes + row * width + at);
          to_step += cotangent * value;
          const Lanes<T> slope = slope_lanes<T>(activation, z, value);
          store_lanes(to_state + at, cotangent * step * slope * w + load_lanes(to_state + at));
        }
        gradients.steps[row * dim + channel] += lane_sum<T>(to_step);
      }
      std::rotate(to_state, to_state + 1, to_state + size_);
    }
  }

 private:
  /// shifted[a] = state[a - 1 mod size], and zero from there to `end`.
  void shift(const T* state, T* shifted, Index end) const {
    std::fill(std::rotate_copy(state, state + size_ - 1, state + size_, shifted), shifted + end,
              T(0));
  }

  Index size_ = 0;
  RowMatrix<T> factors_, biases_, signs_;
  RowMatrix<T> exp_biases_;  // exp(2 s b), or empty where the channels cannot share an exponential
};

}  // namespace detail

}  // namespace sigrep
