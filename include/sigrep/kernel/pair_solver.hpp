#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <sigrep/kernel/sweep.hpp>

// Holds sweeps to the tolerance. OrderControl takes errors to grow no faster than k. They outgrow
// it where k rises and falls again, as on a path that retraces itself; then the order goes up until
// two sweeps agree.

namespace sigrep::detail {

template <Real T>
struct Solution {
  T value = 0;
  double size = 1;   // sqrt(k(x, x) k(y, y)) is at least this
  double doubt = 0;  // an estimate of the error, over the size
  double fall = 1;   // the greatest |k| on the grid, over the size
};

template <Real T>
class PairSolver {
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

 public:
  PairSolver(const SweepMethod<T>& method, int dim)
      : sweep_(method, dim), tolerance_(method.tolerance) {}

  /// Solves at most as many pairs as there are lanes, and adds their gradients if asked.
  void solve(std::span<const TrackPair<T>> pairs, Solution<T>* solutions, bool gradients) {
    for (Index first = 0; first < std::ssize(pairs);) {
      const Index count = sweep_.start(pairs, first, gradients);
      // Gradients lose a power of R, and so take one order more.
      settle({pairs.data() + first, static_cast<std::size_t>(count)}, solutions + first,
             gradients ? 1 : 0);
      if (gradients) sweep_.go_back();
      first += count;
    }
  }

  /// Whether a solution kept its digits. Rounding may miss a tight tolerance, but it may not take
  /// half of the digits as well.
  bool is_reliable(const Solution<T>& solution, const TrackPair<T>& pair) {
    const double allowed = std::max(tolerance_, std::sqrt(epsilon));
    if (solution.doubt <= allowed) return true;
    const std::array<TrackPair<T>, 2> with_themselves{{{pair.x, pair.x}, {pair.y, pair.y}}};
    std::array<Solution<T>, 2> squares;
    try {
      solve(with_themselves, squares.data(), false);
    } catch (const PairOutOfRange&) {
      return false;
    }
    const double norms = std::sqrt(squares[0].size) * std::sqrt(squares[1].size);
    return std::max({squares[0].doubt, squares[1].doubt,
                     solution.doubt * (solution.size / norms)}) <= allowed;
  }

 private:
  void settle(std::span<const TrackPair<T>> pairs, Solution<T>* solutions, int extra_order) {
    const double allowed = std::max(tolerance_, 256 * epsilon);
    for (const int raise : {0, 2, 4, 8}) {
      // Each sweep rounds anew, or two of them could agree on a value that rounding has lost.
      const Lanes<T> values =
          sweep_.go_forward(extra_order += raise, 1 - static_cast<T>(raise) / 19);
      bool settled = true;
      for (int lane = 0; const TrackPair<T>& pair : pairs) {
        const double value = values[lane], peak = sweep_.peak(lane);
        const double error = sweep_.error(lane) + epsilon;
        const double least_norms = pair.x.least_norm * pair.y.least_norm;
        const double size = std::max(least_norms, std::abs(value));
        // At worst an error at the peak grows as much again, and could then pass for the value.
        const double fall = peak / (error * peak < 0.01 ? size : least_norms);
        Solution<T>& solution = solutions[lane];
        const double doubt =
            raise > 0 ? std::abs(value - solution.value) / size : error * fall * fall / 4;
        const bool only_rounding_left = raise > 2 && doubt > solution.doubt / 4;
        settled &= doubt <= allowed || only_rounding_left;
        solution = {values[lane++], size, doubt, peak / size};
      }
      if (settled) return;
    }
  }

  Sweep<T> sweep_;
  double tolerance_;
};

}  // namespace sigrep::detail
