#pragma once

#include <cmath>
#include <cstdint>
#include <sigrep/core/fields.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/reservoir/activations.hpp>
#include <sigrep/reservoir/dense_kernel.hpp>
#include <sigrep/reservoir/flow_encoder.hpp>
#include <sigrep/reservoir/shift_kernel.hpp>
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
  detail::require_model_fits("reservoir", dim, size, dense ? size : 1);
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
  using Block = Eigen::Map<Vector<T>>;

 public:
  using Scalar = T;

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
  Index dim() const { return dim_; }
  Index feature_count() const { return size_; }
  Index state_size() const { return size_; }
  Index block_rows() const { return kernel_.block_rows(); }

  /// An odd number of cache lines, so that the rows of a tile do not evict each other.
  Index width() const { return padded_to_lines<T>(size_) | padded_to_lines<T>(1); }
  Index work_size(Index rows) const { return rows * (4 * width() + dim_); }

  void start(T* state) const {
    std::fill(std::copy_n(weights_.start.data(), size_, state), state + width(), T(0));
  }

  /// With a `tape` it also keeps the states at which the fields are evaluated.
  [[gnu::noinline]] void advance(Index rows, T* states, const T* steps, T* work,
                                 T* tape = nullptr) const {
    const Index count = rows * width();
    Block x(states, count), change(work, count), at(work + count, count),
        sum(work + 2 * count, count);
    T* substeps = work + 4 * count;
    for (Index i = 0; i < rows * dim_; ++i)
      substeps[i] = steps[i] / static_cast<T>(solver_.substeps);
    solve_segment<T>(solver_, x, change, at, sum, [&](const Block& from, Block& to) {
      if (tape != nullptr) tape = std::copy_n(from.data(), count, tape);
      kernel_.evaluate(activation_, {rows, from.data(), substeps, to.data(), work + 3 * count});
    });
  }

  /// See flow_backward.hpp.
  class Adjoint {
   public:
    explicit Adjoint(const ReservoirFlow& flow)
        : flow_(&flow), matrices_(widened(flow.weights_.matrices, flow.width())) {}

    Index work_size(Index rows) const {
      const CdeSolver& solver = flow_->solver_;
      const auto stages = static_cast<Index>(tableau_of<T>(solver.method).stages);
      return flow_->work_size(rows) + (1 + stages * solver.substeps) * rows * flow_->width();
    }

    void add_cotangent(const T* features, T* adjoint) const {
      for (Index i = 0; i < flow_->size_; ++i) adjoint[i] += features[i];
    }

    void step(Index rows, const T* states, const T* steps, T* adjoints, T* step_gradients,
              T* work) const {
      const ReservoirFlow& flow = *flow_;
      const Index count = rows * flow.width();
      T* const moved = work + flow.work_size(rows);
      std::copy_n(states, count, moved);
      flow.advance(rows, moved, steps, work, moved + count);  // it leaves the substeps in `work`

      const T* tape = work + work_size(rows);
      Block adjoint(adjoints, count), change(work, count), at(work + count, count),
          sum(work + 2 * count, count);
      std::fill_n(step_gradients, rows * flow.dim_, T(0));
      solve_segment_backward<T>(
          flow.solver_, adjoint, change, at, sum, [&](Block& from, Block& to) {
            tape -= count;
            flow.kernel_.pull_back(flow.activation_, matrices_,
                                   {rows, tape, work + 4 * count, from.data(), work + 3 * count},
                                   {to.data(), step_gradients});
          });
      Block(step_gradients, rows * flow.dim_) /= static_cast<T>(flow.solver_.substeps);
    }

   private:
    const ReservoirFlow* flow_;
    RowMatrix<T> matrices_;
  };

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
/// batches. With dynamic sizes, give them as in `RandomizedSignature<double>({.dim = 3, .size =
/// 64})`.
template <Real T, int Dim = dynamic, int Size = dynamic, class Activation = Tanh,
          Coupling Kind = Coupling::dense>
class RandomizedSignature
    : public FlowEncoder<detail::ReservoirFlow<T, Activation, Kind>, Dim, Size> {
  static_assert(ReservoirActivation<Activation, T>,
                "sigrep: an activation is a copyable function from a scalar to a scalar, or from "
                "Lanes to Lanes");
  using Base = FlowEncoder<detail::ReservoirFlow<T, Activation, Kind>, Dim, Size>;

 public:
  /// Draws the matrices from `options.seed`.
  explicit RandomizedSignature(const ReservoirOptions& options = {})
    requires(Dim != dynamic)
      : RandomizedSignature(options, draw_reservoir<T>(Dim, Size, Kind, options)) {}

  /// The same for sizes that are given at run time.
  explicit RandomizedSignature(EncoderShape shape, const ReservoirOptions& options = {})
    requires(Dim == dynamic)
      : RandomizedSignature(
            options,
            draw_reservoir<T>(detail::checked_size<Dim>("dim", shape.dim),
                              detail::checked_size<Size>("size", shape.size), Kind, options)) {}

  /// Takes the matrices as given; the options' three scales are not applied to them.
  RandomizedSignature(const ReservoirOptions& options, ReservoirWeights<T> weights)
      : RandomizedSignature(options, std::move(weights), default_activation(options.seed)) {}

  /// The same, for an activation with settings of its own.
  RandomizedSignature(const ReservoirOptions& options, ReservoirWeights<T> weights,
                      Activation activation)
      : Base({detail::checked_size<Dim>("dim", Dim == dynamic ? weights.biases.rows() : Dim),
              detail::checked_size<Size>("size", Size == dynamic ? weights.start.size() : Size),
              options, std::move(weights), std::move(activation)}) {}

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
template <Real T, int Dim = dynamic, int Size = dynamic, Coupling Kind = Coupling::dense>
using LinearReservoir = RandomizedSignature<T, Dim, Size, Identity, Kind>;

/// dX[a] = sum_i sigma(w_i[a] X[a - 1 mod Size] + b_i[a]) du^i, at a cost linear in Size.
template <Real T, int Dim = dynamic, int Size = dynamic, class Activation = Tanh>
using ShiftReservoir = RandomizedSignature<T, Dim, Size, Activation, Coupling::shift>;

}  // namespace sigrep
