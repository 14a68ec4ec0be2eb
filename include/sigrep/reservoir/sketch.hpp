#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/reservoir/flow_encoder.hpp>
#include <sigrep/reservoir/projected.hpp>

namespace sigrep {

namespace detail {

/// The flow (see FlowEncoder) of dz_l = sum_i G_(l,i) z_(l-1) du^i. Lanes run over chains, which
/// are stored in groups of one cache line. A state is the features, then z by group, level, row and
/// chain.
template <Real T, int Depth, int Rank>
class SketchFlow {
  static constexpr Index line = padded_to_lines<T>(1);
  static constexpr Index level_values = Rank * line;

 public:
  using Scalar = T;

  SketchFlow(Index dim, Index size, Extent<Depth> depth, std::uint64_t seed)
      : depth_(depth),
        dim_(dim),
        chains_(size / Rank),
        groups_(ceil_div(chains_, line)),
        level_zero_(static_cast<T>(1 / std::sqrt(static_cast<double>(size)))),
        cores_(RowMatrix<T>::Zero(groups_ * dim, core_values() + line)) {
    for (Index chain = 0; chain < chains_; ++chain) {
      Random random(seed, static_cast<std::uint64_t>(chain));
      for (Index letter = 0; letter < dim; ++letter) {
        for (Index at = chain % line; at < core_values(); at += line) {
          cores_(chain / line * dim + letter, at) = static_cast<T>(random.sign() / std::sqrt(Rank));
        }
      }
    }
  }

  void prepare() const {
    require(all_finite(cores_.data(), cores_.size()), "sketch cores: expected finite numbers");
  }
  T limit() const { return std::numeric_limits<T>::max(); }
  Index width() const { return groups_ * (depth_ + 1) * level_values; }
  Index dim() const { return dim_; }
  Index feature_count() const { return chains_ * Rank; }
  int depth() const { return depth_; }
  Index state_size() const { return width(); }
  Index block_rows() const { return tile_rows; }
  Index work_size(Index rows) const { return rows * core_values(); }

  void start(T* state) const {
    std::fill_n(state, width(), T(0));
    publish(state);
  }

  [[gnu::noinline]] void advance(Index rows, T* states, const T* steps, T* work) const {
    for (Index group = 0; group < groups_; ++group) {
      combine_cores(group, rows, steps, work);
      for (Index row = 0; row < rows; ++row) {
        for (Index lane = 0; lane < line; lane += lane_count<T>) {
          horner(work + row * core_values() + lane,
                 states + row * width() + offset(1, 0, group * line + lane));
        }
      }
    }
    for (Index row = 0; row < rows; ++row) publish(states + row * width());
  }

  /// See flow_backward.hpp.
  class Adjoint {
   public:
    explicit Adjoint(const SketchFlow& flow) : flow_(&flow) {}

    Index work_size(Index rows) const {
      return (rows + 1) * flow_->core_values() + flow_->depth_ * level_values;
    }

    /// The features are the sum of the levels.
    void add_cotangent(const T* features, T* adjoint) const {
      for (int m = 1; m <= flow_->depth_; ++m) {
        for (Index r = 0, i = 0; r < Rank; ++r) {
          for (Index chain = 0; chain < flow_->chains_; ++chain) {
            adjoint[flow_->offset(m, r, chain)] += features[i++];
          }
        }
      }
    }

    void step(Index rows, const T* states, const T* steps, T* adjoints, T* step_gradients,
              T* work) const {
      const SketchFlow& flow = *flow_;
      const Index values = flow.core_values();
      T* const to_cores = work + rows * values;
      std::fill_n(step_gradients, rows * flow.dim_, T(0));
      for (Index group = 0; group < flow.groups_; ++group) {
        flow.combine_cores(group, rows, steps, work);
        for (Index row = 0; row < rows; ++row) {
          std::fill_n(to_cores, values, T(0));
          for (Index lane = 0; lane < line; lane += lane_count<T>) {
            const Index at = row * flow.width() + flow.offset(1, 0, group * line + lane);
            flow.horner_backward(work + row * values + lane, states + at, adjoints + at,
                                 to_cores + lane, to_cores + values);
          }
          for (Index i = 0; i < flow.dim_; ++i) {
            step_gradients[row * flow.dim_ + i] += dot_product(
                static_cast<int>(values), to_cores, &flow.cores_(group * flow.dim_ + i, 0));
          }
        }
      }
    }

   private:
    const SketchFlow* flow_;
  };

  /// z_level, in the order of the features.
  Vector<T> level(const T* state, int level) const {
    return Vector<T>::NullaryExpr(chains_ * Rank, [&](Index i) {
      return level == 0 ? level_zero_ : state[offset(level, i / chains_, i % chains_)];
    });
  }

  static void visit_fields(auto& self, auto&& visit) {
    const int rank = Rank;
    visit("rank", rank);
    visit("chains", std::as_const(self.chains_));
    visit("cores", self.cores_);
  }

 private:
  Index core_values() const { return depth_ * Rank * level_values; }

  /// G_l = sum_i G_(l,i) du^i, for one group of chains and each row of steps.
  void combine_cores(Index group, Index rows, const T* steps, T* out) const {
    const Index values = core_values();
    multiply_add<T>(
        rows, values / lane_count<T>, dim_, {steps, dim_, 1},
        {&cores_(group * dim_, 0), cores_.cols()},
        [](Index /*row*/, Index /*col*/) { return Lanes<T>{}; },
        [=](Index row, Index col, Lanes<T> sum) { store_lanes(out + row * values + col, sum); });
  }

  /// Where a state holds entry `r` of one chain's z_level.
  Index offset(Index level, Index r, Index chain) const {
    return (groups_ + chain / line * depth_ + level - 1) * level_values + r * line + chain % line;
  }

  /// One round of the rule below: h <- z_(l + 1) + share G_(l + 1) h.
  [[gnu::always_inline]] static void horner_round(const T* cores, const T* levels, int l, T share,
                                                  Lanes<T> (&h)[Rank]) {
    Lanes<T> sums[Rank]{};
#pragma GCC unroll 16
    for (int c = 0; c < Rank; ++c) {
#pragma GCC unroll 16
      for (int r = 0; r < Rank; ++r) {
        sums[r] = load_lanes(cores + ((l * Rank + c) * Rank + r) * line) * h[c] + sums[r];
      }
    }
    unroll<Rank>(
        [&](int r) { h[r] = sums[r] * share + load_lanes(levels + (l * Rank + r) * line); });
  }

  /// The exact step: for target level m, h <- z_l + G_l h / (m - l + 1) over l = 1 ... m,
  /// from h = z_0. Levels go from the top down, because each reads the old values below it.
  void horner(const T* cores, T* levels) const {
    for (int m = depth_; m >= 1; --m) {
      Lanes<T> h[Rank];
      unroll<Rank>([&](int r) { h[r] = broadcast(level_zero_); });
      for (int l = 0; l < m; ++l) horner_round(cores, levels, l, 1 / static_cast<T>(m - l), h);
      unroll<Rank>([&](int r) { store_lanes(levels + ((m - 1) * Rank + r) * line, h[r]); });
    }
  }

  /// Its transpose, from the bottom up. `levels` are those before the step, and `tape` has room for
  /// as many values.
  void horner_backward(const T* cores, const T* levels, T* adjoints, T* to_cores, T* tape) const {
    const auto add = [](T* to, Lanes<T> value) { store_lanes(to, load_lanes(to) + value); };
    for (int m = 1; m <= depth_; ++m) {
      Lanes<T> h[Rank];
      unroll<Rank>([&](int r) { h[r] = broadcast(level_zero_); });
      for (int l = 0; l < m; ++l) {
        unroll<Rank>([&](int r) { store_lanes(tape + (l * Rank + r) * line, h[r]); });
        horner_round(cores, levels, l, 1 / static_cast<T>(m - l), h);
      }
      Lanes<T> g[Rank];
      unroll<Rank>([&](int r) { g[r] = load_lanes(adjoints + ((m - 1) * Rank + r) * line); });
      for (int l = m - 1; l >= 0; --l) {
        const T share = 1 / static_cast<T>(m - l);
        Lanes<T> earlier[Rank]{};
        for (int c = 0; c < Rank; ++c) {
          const Lanes<T> input = load_lanes(tape + (l * Rank + c) * line) * share;
#pragma GCC unroll 16
          for (int r = 0; r < Rank; ++r) {
            const Index at = ((l * Rank + c) * Rank + r) * line;
            add(to_cores + at, g[r] * input);
            earlier[c] += load_lanes(cores + at) * g[r];
          }
        }
        unroll<Rank>([&](int r) {
          g[r] = earlier[r] * share;
          if (l > 0) add(adjoints + ((l - 1) * Rank + r) * line, g[r]);
        });
      }
    }
  }

  /// Sums the levels into the features, by row and then by chain. A row's last register may reach
  /// into the next row, which then overwrites it.
  void publish(T* state) const {
    for (Index r = 0; r < Rank; ++r) {
      for (Index chain = 0; chain < chains_; chain += lane_count<T>) {
        Lanes<T> sum = broadcast(level_zero_);
        for (int m = 1; m <= depth_; ++m) sum += load_lanes(state + offset(m, r, chain));
        store_lanes(state + r * chains_ + chain, sum);
      }
    }
  }

  Extent<Depth> depth_;
  Index dim_, chains_, groups_;
  T level_zero_;
  // A row per group and letter; within it by level, column, row and chain. A spare line at the end
  // of each row spreads them over the cache.
  RowMatrix<T> cores_;
};

}  // namespace detail

/// A random linear map of the signature up to level `Depth` that never forms the tensor:
/// Size / Rank tensor trains with Rank x Rank cores of random signs. Inner products of its features
/// are unbiased for those of signatures, and a higher rank lowers their variance. It is a
/// PathEncoder, and a step costs about Size * Rank * Depth * (Dim + Depth / 2) multiply-adds.
template <Real T, int Dim = dynamic, int Depth = dynamic, int Size = dynamic, int Rank = 4>
class SignatureSketch : public FlowEncoder<detail::SketchFlow<T, Depth, Rank>, Dim, Size> {
  static_assert(
      (Depth >= 1 || Depth == dynamic) && Rank >= 1 && (Size % Rank == 0 || Size == dynamic),
      "sigrep: a sketch needs a depth of at least 1, and a size that is a multiple of its rank");
  using Base = FlowEncoder<detail::SketchFlow<T, Depth, Rank>, Dim, Size>;

 public:
  /// Draws the cores.
  explicit SignatureSketch(const ProjectionOptions& options = {})
    requires(Dim != dynamic && Depth != dynamic)
      : Base({Dim, Size, {}, options.seed}) {}

  /// The same for sizes that are given at run time. The rank is always fixed.
  SignatureSketch(EncoderShape shape, int depth, const ProjectionOptions& options = {})
      : Base(checked_flow(shape, depth, options.seed)) {}

  /// The projection of one level of the stream's signature. The features are the sum of all levels.
  Vector<T> level(int level) const {
    const int last = this->flow().depth();
    require(level >= 0 && level <= last, "sketch: level ", level, " is outside 0 ... ", last);
    return this->flow().level(this->state(), level);
  }

 private:
  static detail::SketchFlow<T, Depth, Rank> checked_flow(EncoderShape shape, int depth,
                                                         std::uint64_t seed) {
    detail::checked_size<Dim>("dim", shape.dim);
    detail::checked_size<Size>("size", shape.size);
    detail::checked_size<Depth>("depth", depth);
    require(shape.size % Rank == 0, "size: expected a multiple of the rank ", Rank, ", got ",
            shape.size);
    detail::require_model_fits("sketch", shape.dim, shape.size, depth, Rank);
    return {shape.dim, shape.size, detail::to_extent<Depth>(depth), seed};
  }
};

}  // namespace sigrep
