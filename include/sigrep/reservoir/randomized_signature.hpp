#pragma once

#include <cmath>
#include <cstdint>
#include <sigrep/core/fields.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/reservoir/activations.hpp>
#include <sigrep/reservoir/couplings.hpp>
#include <sigrep/reservoir/flow_encoder.hpp>
#include <sigrep/reservoir/solver.hpp>
#include <type_traits>
#include <utility>

namespace sigrep {

/// How a reservoir is drawn and stepped.
struct ReservoirOptions {
  std::uint64_t seed = 0;   ///< Draws the matrices, the biases and X_0.
  double weight_scale = 1;  ///< Dense entries are N(0, 1/k), and shift weights +-1, times this.
  double bias_scale = 1;    ///< The standard deviation of the biases.
  double start_scale = 1;   ///< The standard deviation of X_0.
  CdeSolver solver{};       ///< How each segment is stepped.
  double limit = 1e12;      ///< A state beyond this size has diverged.
};

/// Draws the parameters of `size` units over `dim` channels, the same under any standard library.
/// A channel's draw does not depend on how many channels follow it.
template <Real T>
ReservoirWeights<T> draw_reservoir(Index dim, Index size, Coupling coupling,
                                   const ReservoirOptions& options) {
  require(dim >= 1 && size >= 1, "reservoir: expected a dimension and a size of 1 or more");
  const bool dense = coupling == Coupling::dense;
  ReservoirWeights<T> weights{RowMatrix<T>(dense ? dim * size : dim, size), RowMatrix<T>(dim, size),
                              Vector<T>(size)};
  Random(options.seed).fill_normal(weights.start, options.start_scale);
  for (Index channel = 0; channel < dim; ++channel) {
    Random random(options.seed, static_cast<std::uint64_t>(channel + 1));
    random.fill_normal(weights.biases.row(channel), options.bias_scale);
    if (dense) {
      random.fill_normal(weights.matrices.middleRows(channel * size, size),
                         options.weight_scale / std::sqrt(static_cast<double>(size)));
    } else {
      for (T& weight : weights.matrices.row(channel)) {
        weight = static_cast<T>(options.weight_scale * random.sign());
      }
    }
  }
  return weights;
}

namespace detail {

/// The flow (see FlowEncoder) of dX = sum_i sigma(A_i X + b_i) du^i.
template <Real T, class Activation, Coupling Kind>
class ReservoirFlow {
  using Kernel = std::conditional_t<Kind == Coupling::dense, DenseKernel<T>, ShiftKernel<T>>;

 public:
  using Scalar = T;
  static constexpr Index block_rows = Kernel::block_rows;

  ReservoirFlow(Index dim, Index size, const ReservoirOptions& options, ReservoirWeights<T> weights,
                Activation activation)
      : dim_(dim),
        size_(size),
        weights_(std::move(weights)),
        activation_(std::move(activation)),
        solver_(options.solver),
        limit_(static_cast<T>(options.limit)) {
    prepare();
  }

  /// Checks the stored fields, and derives the kernel's layout from them.
  void prepare() {
    const auto check = [](const char* name, const auto& matrix, Index rows, Index cols) {
      require(matrix.rows() == rows && matrix.cols() == cols, "reservoir ", name, ": expected (",
              rows, ", ", cols, "), got (", matrix.rows(), ", ", matrix.cols(), ")");
      require(all_finite(matrix.data(), matrix.size()), "reservoir ", name,
              ": expected finite numbers");
    };
    check("matrices", weights_.matrices, Kind == Coupling::dense ? dim_ * size_ : dim_, size_);
    check("biases", weights_.biases, dim_, size_);
    check("start", weights_.start, size_, 1);
    check_solver(solver_);
    require(is_finite(limit_) && limit_ > 0, "limit: expected a finite positive number, got ",
            limit_);
    kernel_ = Kernel(weights_, width());
  }

  const ReservoirWeights<T>& weights() const { return weights_; }
  const Activation& activation() const { return activation_; }
  T limit() const { return limit_; }
  Index state_size() const { return size_; }

  /// An odd number of cache lines, so that the rows of a tile do not evict each other.
  Index width() const { return padded_to_lines<T>(size_) | padded_to_lines<T>(1); }
  Index work_size(Index rows) const { return rows * (4 * width() + dim_); }

  void start(T* state) const {
    std::fill(std::copy_n(weights_.start.data(), size_, state), state + width(), T(0));
  }

  [[gnu::noinline]] void advance(Index rows, T* states, const T* steps, T* work) const {
    using Block = Eigen::Map<Vector<T>>;
    const Index count = rows * width();
    Block x(states, count), change(work, count), at(work + count, count),
        sum(work + 2 * count, count);
    T* substeps = work + 4 * count;
    for (Index i = 0; i < rows * dim_; ++i)
      substeps[i] = steps[i] / static_cast<T>(solver_.substeps);
    solve_segment<T>(solver_, x, change, at, sum, [&](const Block& from, Block& to) {
      kernel_.evaluate(activation_, {rows, from.data(), substeps, to.data(), work + 3 * count});
    });
  }

  static void visit_fields(auto& self, auto&& visit) {
    const int activation_kind = kind_of_activation<Activation>;
    visit("activation_kind", activation_kind);
    visit("matrices", self.weights_.matrices);
    visit("biases", self.weights_.biases);
    visit("start", self.weights_.start);
    if constexpr (HasFields<Activation>) visit("activation", self.activation_);
    visit("method", self.solver_.method);
    visit("substeps", self.solver_.substeps);
    visit("limit", self.limit_);
  }

 private:
  Index dim_, size_;
  ReservoirWeights<T> weights_;
  Activation activation_;
  CdeSolver solver_;
  T limit_;
  Kernel kernel_;
};

}  // namespace detail

/// The randomized signature: the solution in R^Size of dX = sum_i sigma(A_i X + b_i) du^i, for
/// fixed random A_i, b_i and X_0. It is a PathEncoder; `final_states` and `prefix_states` run
/// batches.
template <Real T, int Dim, int Size, class Activation = Tanh, Coupling Kind = Coupling::dense>
class RandomizedSignature
    : public FlowEncoder<detail::ReservoirFlow<T, Activation, Kind>, Dim, Size> {
  static_assert(ReservoirActivation<Activation, T>,
                "sigrep: an activation is a copyable function from a scalar to a scalar, or from "
                "Lanes to Lanes");
  using Base = FlowEncoder<detail::ReservoirFlow<T, Activation, Kind>, Dim, Size>;

 public:
  /// Draws the matrices from `options.seed`.
  explicit RandomizedSignature(const ReservoirOptions& options = {})
      : RandomizedSignature(options, draw_reservoir<T>(Dim, Size, Kind, options)) {}

  /// Takes the matrices as given; the options' three scales are not applied to them.
  RandomizedSignature(const ReservoirOptions& options, ReservoirWeights<T> weights)
      : RandomizedSignature(options, std::move(weights), default_activation(options.seed)) {}

  /// The same, for an activation with settings of its own.
  RandomizedSignature(const ReservoirOptions& options, ReservoirWeights<T> weights,
                      Activation activation)
      : Base({Dim, Size, options, std::move(weights), std::move(activation)}) {}

  /// The A_i, b_i and X_0.
  const ReservoirWeights<T>& weights() const { return this->flow().weights(); }

  /// The sigma.
  const Activation& activation() const { return this->flow().activation(); }

 private:
  static Activation default_activation([[maybe_unused]] std::uint64_t seed) {
    if constexpr (std::same_as<Activation, RandomAnalytic>) {
      return RandomAnalytic(seed);
    } else {
      return Activation{};
    }
  }
};

/// dX = sum_i (A_i X + b_i) du^i.
template <Real T, int Dim, int Size, Coupling Kind = Coupling::dense>
using LinearReservoir = RandomizedSignature<T, Dim, Size, Identity, Kind>;

/// dX[a] = sum_i sigma(w_i[a] X[a - 1 mod Size] + b_i[a]) du^i, at a cost linear in Size.
template <Real T, int Dim, int Size, class Activation = Tanh>
using ShiftReservoir = RandomizedSignature<T, Dim, Size, Activation, Coupling::shift>;

}  // namespace sigrep
