#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <sigrep/core/scalar.hpp>
#include <utility>

namespace sigrep {

/// A random stream (xoshiro256++) keyed by a seed and a stream number.
/// Unlike the distributions of `<random>`, its draws are the same under every standard library.
class Random {
 public:
  /// Different streams of one seed are independent: give each path, epoch or matrix its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) {
    std::uint64_t key = split_mix(seed) + stream;
    key = split_mix(key);
    for (std::uint64_t& word : state_) word = split_mix(key);
  }

  /// 64 uniform bits.
  std::uint64_t bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// Uniform on 0 ... count - 1, with a bias below count / 2^64.
  Index below(Index count) {
    return static_cast<Index>(bits() % static_cast<std::uint64_t>(count));
  }

  /// +1 or -1.
  double sign() { return (bits() >> 63) == 0 ? 1.0 : -1.0; }

  /// Standard normal, by Marsaglia's polar method.
  double normal() {
    if (std::exchange(has_spare_, false)) return spare_;
    // Integer coordinates make the radius exact, so fused multiply-adds cannot change a draw.
    constexpr std::int64_t one = std::int64_t{1} << 30;
    while (true) {
      const std::uint64_t word = bits();
      const std::int64_t x = static_cast<std::int64_t>(word >> 33) - one;
      const std::int64_t y = static_cast<std::int64_t>(word & 0x7fffffffU) - one;
      const std::int64_t squared = x * x + y * y;
      if (squared == 0 || squared >= one * one) continue;
      const double radius2 = static_cast<double>(squared) * 0x1p-60;
      const double scale = std::sqrt(-2 * std::log(radius2) / radius2) * 0x1p-30;
      spare_ = static_cast<double>(y) * scale;
      has_spare_ = true;
      return static_cast<double>(x) * scale;
    }
  }

  /// Fills an Eigen matrix, row by row, with N(0, deviation^2) draws.
  template <class Matrix>
  void fill_normal(Matrix&& matrix, double deviation = 1) {
    using Scalar = typename std::remove_cvref_t<Matrix>::Scalar;
    for (Index row = 0; row < matrix.rows(); ++row) {
      for (Index col = 0; col < matrix.cols(); ++col) {
        matrix(row, col) = static_cast<Scalar>(deviation * normal());
      }
    }
  }

  /// Permutes a random-access range uniformly.
  template <std::ranges::random_access_range Range>
  void shuffle(Range&& range) {
    const auto first = std::begin(range);
    for (Index last = std::ssize(range) - 1; last > 0; --last) {
      std::iter_swap(first + last, first + below(last + 1));
    }
  }

 private:
  static std::uint64_t split_mix(std::uint64_t& counter) {
    std::uint64_t word = counter += 0x9e3779b97f4a7c15U;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return word ^ (word >> 31);
  }

  std::array<std::uint64_t, 4> state_{};
  double spare_ = 0;
  bool has_spare_ = false;
};

namespace detail {

/// Mixes numbers into a hash that is the same on every machine.
template <class... Numbers>
void mix_into(std::uint64_t& hash, Numbers... numbers) {
  ((hash = Random(hash, std::bit_cast<std::uint64_t>(static_cast<double>(numbers))).bits()), ...);
}

}  // namespace detail
}  // namespace sigrep
