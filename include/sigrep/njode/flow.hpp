#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <sigrep/learn/rows.hpp>
#include <sigrep/njode/calibration.hpp>

namespace sigrep::detail {

/// Call number n of f or rho keeps the state that it read in one slot, and its result in the next.
constexpr Index input_slot(Index call) { return 2 * call; }
constexpr Index output_slot(Index call) { return 2 * call + 1; }

/// A latent state, as a linear combination of slots. Every solver stage and every state between two
/// steps has this form, so one backward pass serves all solvers.
template <Real T>
struct Mix {
  std::size_t terms = 0;
  std::array<Index, 3> slots{};
  std::array<T, 3> weights{};

  void evaluate(const PaddedRows<T>& values, T* state) const {
    for (Index col = 0; col < values.width(); col += lane_count<T>) {
      Lanes<T> sum{};
      for (std::size_t term = 0; term < terms; ++term) {
        sum = load_lanes(values[slots[term]] + col) * weights[term] + sum;
      }
      store_lanes(state + col, sum);
    }
  }

  void backward(const T* state_adjoint, PaddedRows<T>& adjoints) const {
    for (std::size_t term = 0; term < terms; ++term) {
      add_row(adjoints[slots[term]], state_adjoint, adjoints.width(), weights[term]);
    }
  }
};

/// The inputs of f that change between observations; equation (1) has only the first, t.
template <Real T>
using Clock = std::array<T, 4>;

/// Solves dH = rate(s) f(H, s) ds, where s is the time since the last observation.
///
/// The steps start at the observation and grow geometrically, so a gap costs the logarithm of its
/// length. They do not depend on where states are asked for: the solver's continuous extension
/// gives those. A forecast therefore does not depend on the other queries, or on when the next row
/// comes.
template <Real T>
class Flow {
 public:
  Flow(const NjodeShape& shape, bool log_clock, const Calibration& calibration)
      : calibration_(&calibration),
        heun_(shape.solver == NjodeSolver::heun),
        log_clock_(log_clock) {}

  /// Starts from the result of the call `jump`, at the time `age` after the window's start.
  void restart(Index jump, double age) {
    jump_ = jump;
    age_ = age;
    knot_ = length_ = 0;
  }

  /// The state right after the jump.
  Mix<T> origin() const { return {1, {output_slot(jump_)}, {1}}; }

  /// The state at s = `elapsed`, which must not decrease until the next restart.
  /// `drift(state, clock)` makes a call of f and returns its number.
  template <class Drift>
  Mix<T> at(double elapsed, Drift&& drift) {
    elapsed = std::min(std::max(elapsed, calibration_->shortest_lead), calibration_->horizon);
    if (elapsed == 0) return origin();
    while (elapsed > knot_ + calibration_->rules.step_slack * length_) {
      const Mix<T> state = length_ == 0 ? origin() : within_step(1);
      knot_ += length_;
      length_ = length_ == 0 ? calibration_->step : length_ * calibration_->step_growth;
      first_ = drift(state, clock(knot_));
      if (heun_) second_ = drift(euler(1), clock(knot_ + length_));
    }
    return within_step((elapsed - knot_) / length_);
  }

 private:
  /// The step's length times rate(s). A rate of 1 / (step + s) makes f a drift in log time, where
  /// the steep start of a rough process's forecast is smooth.
  double gain(double elapsed) const {
    return length_ / (log_clock_ ? 2 * (calibration_->step + elapsed) : calibration_->span);
  }

  /// t from -1 to 1 over a usual window, and s in logarithms, near 0, and over a window.
  Clock<T> clock(double elapsed) const {
    const Calibration& scales = *calibration_;
    const double shifted = scales.step + elapsed;
    return {T(std::min(2 * (age_ + elapsed) / scales.span - 1, scales.rules.clock_limit)),
            T(std::log(shifted / (scales.step + scales.gap))), T(2 * scales.step / shifted),
            T(std::min(4 * elapsed / scales.span, scales.rules.clock_limit))};
  }

  Mix<T> euler(double share) const {
    return {2, {input_slot(first_), output_slot(first_)}, {1, T(share * gain(knot_))}};
  }

  /// Heun: H + h ((x - x^2 / 2) k1 + x^2 / 2 k2) after the share x of the step.
  Mix<T> within_step(double share) const {
    if (!heun_) return euler(share);
    const double late = share * share / 2;
    return {3,
            {input_slot(first_), output_slot(first_), output_slot(second_)},
            {1, T((share - late) * gain(knot_)), T(late * gain(knot_ + length_))}};
  }

  const Calibration* calibration_;
  bool heun_;
  bool log_clock_;
  Index jump_ = 0;
  Index first_ = 0;  // the calls of the current step's stages
  Index second_ = 0;
  double age_ = 0;
  double knot_ = 0;    // where the current step starts
  double length_ = 0;  // 0 before the first step
};

}  // namespace sigrep::detail
