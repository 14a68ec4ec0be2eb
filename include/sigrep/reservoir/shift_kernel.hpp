#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <sigrep/reservoir/activations.hpp>
#include <sigrep/reservoir/couplings.hpp>
#include <utility>

namespace sigrep::detail {

/// The last lane of `before`, and then all but the last of `lanes`.
template <class V, int... Lane>
[[gnu::always_inline]] inline V shift_lanes(V before, V lanes,
                                            std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(before, lanes, (int{sizeof...(Lane)} - 1 + Lane)...);
}

/// 2^t in each lane, for |t| <= 100. Within that range it needs neither the division nor the split
/// logarithm of `exp_lanes`, whose latency would be most of a step.
template <Real T>
[[gnu::always_inline]] inline Lanes<T> small_exp2_lanes(Lanes<T> t) {
  using Bits = Lanes<BitsOf<T>>;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr int terms = std::same_as<T, float> ? 8 : 14;
  constexpr T rounder = T(BitsOf<T>{3} << (fraction_bits - 1));  // adding it rounds to an integer
  constexpr auto taylor = [] {
    std::array<T, terms> factors{};
    double factor = 1;
    for (int n = 0; n < terms; factor *= std::numbers::ln2 / ++n) factors[n] = T(factor);
    return factors;
  }();
  // The integer addition also keeps -ffast-math from cancelling `rounder`.
  constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  const Bits exponent = std::bit_cast<Bits>(t + rounder) + bias;
  const Lanes<T> r = t - in_register(std::bit_cast<Lanes<T>>(exponent) - (rounder + bias));
  const Lanes<T> square = r * r;
  Lanes<T> even = broadcast(taylor[terms - 2]), odd = broadcast(taylor[terms - 1]);
#pragma GCC unroll 6
  for (int n = terms - 4; n >= 0; n -= 2) {
    even = even * square + taylor[n];
    odd = odd * square + taylor[n + 1];
  }
  return (odd * r + even) * std::bit_cast<Lanes<T>>(exponent << fraction_bits);
}

/// Evaluates cyclic-shift fields. Lanes run over units, and each register of units goes through all
/// channels before it is stored.
///
/// A drawn reservoir has weights s g, for signs s and one gain g per unit. Then all channels share
/// one exponential: tanh(s g x + b) = s - 2 s / (exp(2 g x) exp(2 s b) + 1).
template <Real T>
class ShiftKernel {
  using V = Lanes<T>;
  static constexpr int lanes = lane_count<T>;

 public:
  ShiftKernel() = default;
  ShiftKernel(const ReservoirWeights<T>& weights, Index width)
      : dim_(weights.biases.rows()),
        size_(weights.start.size()),
        end_(ceil_div(size_, lanes) * lanes),
        width_(width) {
    const RowMatrix<T> factors = widened(weights.matrices, end_);
    const RowMatrix<T> biases = widened(weights.biases, end_);
    affine_ = interleaved(factors, biases);
    // Large biases could overflow, and without any the error would not be small beside the state.
    const T largest = biases.cwiseAbs().maxCoeff();
    const RowMatrix<T> gains = factors.cwiseAbs();
    if (largest > T(0.1) && largest < 15 && gains == gains.row(0).replicate(dim_, 1)) {
      const RowMatrix<T> signs = factors.unaryExpr([](T w) { return w < 0 ? T(-1) : T(1); });
      exponents_ = 2 * std::numbers::log2e_v<T> * gains.row(0).transpose();
      shared_ = interleaved(signs,
                            signs.binaryExpr(biases, [](T s, T b) { return std::exp(2 * s * b); }));
    }
  }

  /// Enough paths to hide the latency of a step, and few enough for the first-level cache.
  Index block_rows() const { return std::clamp<Index>(4096 / Index{sizeof(T)} / width_, 1, 6); }

  template <class Activation>
  void evaluate(const Activation& activation, const FieldBlock<T>& block) const {
    if (std::same_as<Activation, Tanh> && shared_.size() > 0) return evaluate_shared(block);
    shift(block, [](V x, Index /*unit*/) { return x; });
    write_changes(block, affine_, [&, dim = dim_](V x, const T* pair, const T* steps) {
      V sum{};
      for (Index i = 0; i < dim; ++i, pair += 2 * lanes) {
        const V z = load_lanes(pair) * x + load_lanes(pair + lanes);
        sum += activate_lanes<T>(activation, z) * steps[i];
      }
      return sum;
    });
  }

  /// The transpose of `evaluate`.
  template <class Activation>
  void pull_back(const Activation& activation, const RowMatrix<T>& /*matrices*/,
                 const FieldBlock<T>& block, FieldGradients<T> gradients) const {
    if (std::same_as<Activation, Tanh> && shared_.size() > 0) {
      shift_exponentials(block);
      transpose(block, gradients, shared_, [](V exponential, V sign, V factor) {
        const V value = 1 - 2 / (exponential * factor + 1);
        return std::pair(sign * value, 1 - value * value);
      });
    } else {
      shift(block, [](V x, Index /*unit*/) { return x; });
      transpose(block, gradients, affine_, [&](V x, V weight, V bias) {
        const V z = weight * x + bias;
        const V value = activate_lanes<T>(activation, z);
        return std::pair(value, slope_lanes<T>(activation, z, value));
      });
    }
  }

 private:
  /// For each register of units and then each channel, a register of `a` and one of `b`.
  Vector<T> interleaved(const RowMatrix<T>& a, const RowMatrix<T>& b) const {
    Vector<T> pairs(2 * a.size());
    T* out = pairs.data();
    for (Index at = 0; at < end_; at += lanes) {
      for (Index channel = 0; channel < dim_; ++channel) {
        out = std::copy_n(&a(channel, at), lanes, out);
        out = std::copy_n(&b(channel, at), lanes, out);
      }
    }
    return pairs;
  }

  /// work[a] = f(state[a - 1 mod size], a). The units that pad the last register have no weights.
  template <class Function>
  [[gnu::always_inline]] void shift(const FieldBlock<T>& block, Function f) const {
    const Index end = end_;
    for (Index row = 0; row < block.rows; ++row) {
      const T* const state = block.states + row * width_;
      T* const out = block.work + row * width_;
      V before = broadcast(state[size_ - 1]);
      for (Index at = 0; at < end; at += lanes) {
        const V x = load_lanes(state + at);
        store_lanes(out + at,
                    f(shift_lanes(before, x, std::make_integer_sequence<int, lanes>{}), at));
        before = x;
      }
    }
  }

  /// Writes `change(x, pairs, steps)` for each register x of `work`, and zeros after the units.
  template <class Change>
  [[gnu::always_inline]] void write_changes(const FieldBlock<T>& block, const Vector<T>& pairs,
                                            Change change) const {
    const Index dim = dim_, end = end_, width = width_;
    for (Index row = 0; row < block.rows; ++row) {
      const T* const in = block.work + row * width;
      const T* const steps = block.steps + row * dim;
      T* const out = block.changes + row * width;
      for (Index at = 0; at < width; at += lanes) {
        store_lanes(out + at, at < end
                                  ? change(load_lanes(in + at), pairs.data() + 2 * dim * at, steps)
                                  : V{});
      }
    }
  }

  /// `field(x, a, b)` takes a register of `work` and a pair, and returns sigma and its slope.
  template <class Field>
  [[gnu::always_inline]] void transpose(const FieldBlock<T>& block, FieldGradients<T> gradients,
                                        const Vector<T>& pairs, Field field) const {
    const Index dim = dim_, end = end_;
    const T* const weights = affine_.data();
    const T* const table = pairs.data();
    std::fill_n(gradients.states, block.rows * width_, T(0));
    for (Index row = 0; row < block.rows; ++row) {
      const T* const in = block.work + row * width_;
      const T* const to_change = block.changes + row * width_;
      T* const to_state = gradients.states + row * width_;
      for (Index channel = 0; channel < dim; ++channel) {
        const T step = block.steps[row * dim + channel];
        V to_step{};
        for (Index at = 0; at < end; at += lanes) {
          const Index pair = 2 * (at * dim + channel * lanes);
          const auto [value, slope] = field(load_lanes(in + at), load_lanes(table + pair),
                                            load_lanes(table + pair + lanes));
          const V cotangent = load_lanes(to_change + at);
          const V to_z = cotangent * step * slope;
          to_step += cotangent * value;
          store_lanes(to_state + at, to_z * load_lanes(weights + pair) + load_lanes(to_state + at));
        }
        gradients.steps[row * dim + channel] += lane_sum<T>(to_step);
      }
      std::rotate(to_state, to_state + 1, to_state + size_);
    }
  }

  /// work = exp(2 g x), shifted. Past the bounds tanh is saturated; held in registers, each of them
  /// costs one instruction.
  void shift_exponentials(const FieldBlock<T>& block) const {
    const V low = in_register(broadcast(T(-100))), high = in_register(broadcast(T(100)));
    shift(block, [=, exponents = exponents_.data()](V x, Index unit) {
      return small_exp2_lanes<T>(min_lanes(max_lanes(load_lanes(exponents + unit) * x, low), high));
    });
  }

  /// Divisions are the bottleneck, so two channels share one: a / p + c / q = (a q + c p) / (p q).
  void evaluate_shared(const FieldBlock<T>& block) const {
    const V most = in_register(broadcast(T(0x1p60)));  // saturated too, and p q stays finite
    shift_exponentials(block);
    write_changes(block, shared_, [most, dim = dim_](V exponential, const T* pair, const T* steps) {
      V signed_steps{}, fractions{};
      const auto next = [&]() __attribute__((always_inline)) {
        const V above = load_lanes(pair) * *steps++;
        const V below = exponential * load_lanes(pair + lanes) + 1;
        pair += 2 * lanes;
        signed_steps += above;
        return std::pair(above, min_lanes(below, most));
      };
      for (Index left = dim; left >= 2; left -= 2) {
        const auto [a, p] = next();
        const auto [c, q] = next();
        fractions += (a * q + c * p) / (p * q);
      }
      if (dim % 2 == 1) {
        const auto [a, p] = next();
        fractions += a / p;
      }
      return signed_steps - 2 * fractions;
    });
  }

  Index dim_ = 0, size_ = 0;
  Index end_ = 0;  // the size, in whole registers
  Index width_ = 0;
  Vector<T> affine_;  // w and b, interleaved
  Vector<T> shared_;  // s and exp(2 s b), or empty where the channels cannot share an exponential
  Vector<T> exponents_;  // 2 g / ln 2
};

}  // namespace sigrep::detail
