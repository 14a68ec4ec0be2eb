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
  static constexpr Index core_values = Depth * Rank * level_values;

 public:
  using Scalar = T;
  static constexpr Index block_rows = tile_rows;

  SketchFlow(Index dim, Index size, std::uint64_t seed)
      : dim_(dim),
        chains_(size / Rank),
        groups_(ceil_div(chains_, line)),
        level_zero_(static_cast<T>(1 / std::sqrt(static_cast<double>(size)))),
        cores_(RowMatrix<T>::Zero(groups_ * dim, core_values + line)) {
    for (Index chain = 0; chain < chains_; ++chain) {
      Random random(seed, static_cast<std::uint64_t>(chain));
      for (Index letter = 0; letter < dim; ++letter) {
        for (Index at = chain % line; at < core_values; at += line) {
          cores_(chain / line * dim + letter, at) = static_cast<T>(random.sign() / std::sqrt(Rank));
        }
      }
    }
  }

  void prepare() const {
    require(all_finite(cores_.data(), cores_.size()), "sketch cores: expected finite numbers");
  }
  T limit() const { return std::numeric_limits<T>::max(); }
  Index width() const { return groups_ * (Depth + 1) * level_values; }
  Index state_size() const { return width(); }
  Index work_size(Index rows) const { return rows * core_values; }

  void start(T* state) const {
    std::fill_n(state, width(), T(0));
    publish(state);
  }

  [[gnu::noinline]] void advance(Index rows, T* states, const T* steps, T* work) const {
    for (Index group = 0; group < groups_; ++group) {
      multiply_add<T>(  // G_l = sum_i G_(l,i) du^i
          rows, core_values / lane_count<T>, dim_, {steps, dim_, 1},
          {&cores_(group * dim_, 0), cores_.cols()},
          [](Index /*row*/, Index /*col*/) { return Lanes<T>{}; },
          [work](Index row, Index col, Lanes<T> sum) {
            store_lanes(work + row * core_values + col, sum);
          });
      for (Index row = 0; row < rows; ++row) {
        for (Index lane = 0; lane < line; lane += lane_count<T>) {
          horner(work + row * core_values + lane,
                 states + row * width() + offset(1, 0, group * line + lane));
        }
      }
    }
    for (Index row = 0; row < rows; ++row) publish(states + row * width());
  }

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
  /// Where a state holds entry `r` of one chain's z_level.
  Index offset(Index level, Index r, Index chain) const {
    return (groups_ + chain / line * Depth + level - 1) * level_values + r * line + chain % line;
  }

  /// The exact step: for target level m, h <- z_l + G_l h / (m - l + 1) over l = 1 ... m,
  /// from h = z_0. Levels go from the top down, because each reads the old values below it.
  void horner(const T* cores, T* levels) const {
    for (int m = Depth; m >= 1; --m) {
      Lanes<T> h[Rank];
      unroll<Rank>([&](int r) { h[r] = broadcast(level_zero_); });
      for (int l = 0; l < m; ++l) {
        const T share = 1 / static_cast<T>(m - l);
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
      unroll<Rank>([&](int r) { store_lanes(levels + ((m - 1) * Rank + r) * line, h[r]); });
    }
  }

  /// Sums the levels into the features, by row and then by chain. A row's last register may reach
  /// into the next row, which then overwrites it.
  void publish(T* state) const {
    for (Index r = 0; r < Rank; ++r) {
      for (Index chain = 0; chain < chains_; chain += lane_count<T>) {
        Lanes<T> sum = broadcast(level_zero_);
        for (int m = 1; m <= Depth; ++m) sum += load_lanes(state + offset(m, r, chain));
        store_lanes(state + r * chains_ + chain, sum);
      }
    }
  }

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
template <Real T, int Dim, int Depth, int Size, int Rank = 4>
class SignatureSketch : public FlowEncoder<detail::SketchFlow<T, Depth, Rank>, Dim, Size> {
  static_assert(
      Depth >= 1 && Rank >= 1 && Size % Rank == 0,
      "sigrep: a sketch needs a depth of at least 1, and a size that is a multiple of its rank");
  using Base = FlowEncoder<detail::SketchFlow<T, Depth, Rank>, Dim, Size>;

 public:
  /// Draws the cores.
  explicit SignatureSketch(const ProjectionOptions& options = {})
      : Base({Dim, Size, options.seed}) {}

  /// The projection of one level of the stream's signature. The features are the sum of all levels.
  Vector<T> level(int level) const {
    require(level >= 0 && level <= Depth, "sketch: level ", level, " is outside 0 ... ", Depth);
    return this->flow().level(this->state(), level);
  }
};

}  // namespace sigrep
