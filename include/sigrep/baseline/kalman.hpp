#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <sigrep/baseline/member.hpp>
#include <sigrep/core/activation.hpp>
#include <span>
#include <vector>

namespace sigrep::detail {

/// One number for each of the members that share a register.
using Each = Lanes<double>;

/// The states that move by themselves. `wave_turn` is the cycle's hidden coordinate, and `surprise`
/// the part of the last reading that may have been a spike.
struct MovingStates {
  enum : std::size_t { level, slope, wave, wave_turn, surprise };
};
inline constexpr std::size_t moving_states = MovingStates::surprise + 1;

/// The time from the last reading, with the cycle's turn in it.
struct Lead {
  double steps = 0;
  double cosine = 1;
  double sine = 0;
  double cycle_speed = 1;  // radians per step
};

/// The exact solution of the members' linear equations over a lead: x <- A x + noise of variance Q.
struct Transition : MovingStates {
  Each slope_kept, slope_gain, wave_cosine, wave_sine;  // A
  Each level_level, level_slope, slope_slope;           // Q
  Each wave_wave, wave_cross, turn_turn;

  Transition() = default;

  Transition(const BasicMember<Each>& member, const Lead& lead) {
    const Each decay = member.slope_decay;
    slope_kept = exp_lanes(-decay * lead.steps);
    slope_gain = (1 - slope_kept) / decay;
    const Each squared_gain = slope_gain * (1 + slope_kept) / 2;
    const Each drift = max_lanes(lead.steps - 2 * slope_gain + squared_gain, 0.0);
    level_level = member.level_rate * lead.steps + member.slope_rate * drift / (decay * decay);
    level_slope = member.slope_rate * slope_gain * slope_gain / 2;
    slope_slope = member.slope_rate * squared_gain;

    // Q = S - A S A' for the stationary S. Noise enters a cycle by its hidden coordinate alone,
    // which makes it as smooth as an AR(2) process.
    const Each kept = exp_lanes(-member.wave_decay * lead.steps);
    const Each c = wave_cosine = kept * (1 + member.cycles * (lead.cosine - 1));
    const Each s = wave_sine = kept * member.cycles * lead.sine;
    const Each cross = member.cycles * member.wave_decay / lead.cycle_speed;
    const Each turn = member.cycles + 2 * cross * cross;
    wave_wave = member.wave * (1 - (c * c + 2 * c * s * cross + s * s * turn));
    wave_cross = member.wave * (cross - ((c * c - s * s) * cross + c * s * (turn - 1)));
    turn_turn = member.wave * (turn - (s * s - 2 * c * s * cross + c * c * turn));
  }

  /// x <- A x, for moving states that lie `stride` apart.
  void move(Each* x, std::size_t stride = 1) const {
    x[level * stride] += slope_gain * x[slope * stride];
    x[slope * stride] *= slope_kept;
    const Each now = x[wave * stride];
    x[wave * stride] = wave_cosine * now + wave_sine * x[wave_turn * stride];
    x[wave_turn * stride] = wave_cosine * x[wave_turn * stride] - wave_sine * now;
  }
};

/// The law of the next reading if the surprise was a spike, and what changes if it was a shift.
struct Expectation {
  Each mean, variance;
  Each surprise, surprise_cross, surprise_variance;  // its mean, its covariance, its variance

  /// The variance if the share `lasting` of the surprise stays.
  Each variance_with(Each lasting) const {
    constexpr double least = 1e-9;  // above the rounding of a diffuse start
    return max_lanes(variance + lasting * (2 * surprise_cross + lasting * surprise_variance),
                     least);
  }
};

/// Kalman filters in continuous time, one in each lane. After the moving states come coefficients,
/// which a reading multiplies by *regressors*: known inputs, and the sines and cosines of a season.
/// A season thus needs no rotation, and a reading costs two passes over half of the covariance.
class KalmanLanes : MovingStates {
 public:
  explicit KalmanLanes(std::size_t coefficients)
      : size_(moving_states + coefficients),
        mean_(size_),
        covariance_(row_start(size_)),
        gain_(size_) {}

  std::span<const Each> mean() const { return mean_; }

  /// The state before any reading. `prior(i)` is the variance of coefficient i.
  void reset(const BasicMember<Each>& member, double cycle_speed, double diffuse, auto&& prior) {
    std::fill(mean_.begin(), mean_.end(), Each{});
    std::fill(covariance_.begin(), covariance_.end(), Each{});
    add_noise(Transition(member, {.steps = 1e9, .cycle_speed = cycle_speed}));
    row(level)[slope] = row(slope)[level] = Each{};
    row(level)[level] = broadcast(diffuse);
    mean_[slope] = member.slope_mean;
    row(slope)[slope] = member.slope_prior;
    for (std::size_t i = moving_states; i < size_; ++i) {
      row(level)[level] += row(i)[i] = prior(i - moving_states);
    }
  }

  /// Lets time pass. `noise(i)` is what the variance of coefficient i gains.
  void advance(const Transition& transition, auto&& noise) {
    transition.move(mean_.data());
    for (std::size_t i = 0; i < size_; ++i) transition.move(row(i));
    for (std::size_t i = 0; i < moving_states; ++i) transition.move(row(0) + i, moving_states);
    add_noise(transition);
    for (std::size_t i = moving_states; i < size_; ++i) row(i)[i] += noise(i - moving_states);
  }

  /// The reading that the states `x` give, without noise and surprise.
  Each reading(const Each* x, const double* regressors) const {
    Each sum = x[level] + x[wave];
    for (std::size_t i = moving_states; i < size_; ++i) sum += x[i] * regressors[i - moving_states];
    return sum;
  }

  /// The reading now, without its noise. It keeps P h for `update`.
  Expectation expect(const double* regressors) {
    const auto h = [&](std::size_t state) { return regressors[state - moving_states]; };
    for (std::size_t i = 0; i < moving_states; ++i) gain_[i] = row(i)[level] + row(i)[wave];
    Each* gain = gain_.data();
    for (std::size_t i = moving_states; i < size_; ++i) {
      const Each* p = row(i);
      const double own = h(i);
      for (std::size_t j = 0; j < moving_states; ++j) gain[j] += p[j] * own;
      Each even = p[level] + p[wave] + p[i] * own;
      Each odd{};
      std::size_t j = moving_states;
      for (; j + 1 < i; j += 2) {
        even += p[j] * h(j);
        odd += p[j + 1] * h(j + 1);
        gain[j] += p[j] * own;
        gain[j + 1] += p[j + 1] * own;
      }
      if (j < i) {
        even += p[j] * h(j);
        gain[j] += p[j] * own;
      }
      gain[i] = even + odd;
    }
    return {reading(mean_.data(), regressors), reading(gain, regressors), mean_[surprise],
            gain[surprise], row(surprise)[surprise]};
  }

  /// The reading after a transition, without its noise and that of the coefficients.
  Expectation expect(const Transition& transition, const double* regressors) const {
    const auto h = [&](std::size_t state) { return regressors[state - moving_states]; };
    const auto weighed = [&](const Each* x) {
      return x[level] + transition.slope_gain * x[slope] + transition.wave_cosine * x[wave] +
             transition.wave_sine * x[wave_turn];
    };
    std::array<Each, moving_states> moving;
    for (std::size_t i = 0; i < moving_states; ++i) moving[i] = weighed(row(i));
    Expectation result{weighed(mean_.data()),
                       weighed(moving.data()) + transition.level_level + transition.wave_wave,
                       mean_[surprise], moving[surprise], row(surprise)[surprise]};
    for (std::size_t i = moving_states; i < size_; ++i) {
      const Each* p = row(i);
      Each even = weighed(p) + p[i] * (h(i) / 2);
      Each odd{};
      std::size_t j = moving_states;
      for (; j + 1 < i; j += 2) {
        even += p[j] * h(j);
        odd += p[j + 1] * h(j + 1);
      }
      if (j < i) even += p[j] * h(j);
      result.mean += mean_[i] * h(i);
      result.variance += (even + odd) * (2 * h(i));
      result.surprise_cross += p[surprise] * h(i);
    }
    return result;
  }

  /// After `expect`: moves the share `lasting` of the surprise into the level, and drops the rest.
  /// `doubt` is the variance that the choice adds to the level.
  void settle_surprise(Each lasting, Each doubt) {
    for (std::size_t i = 0; i < size_; ++i) gain_[i] += lasting * row(i)[surprise];
    const auto settle = [&](Each* x, std::size_t stride) {
      x[level * stride] += lasting * std::exchange(x[surprise * stride], Each{});
    };
    settle(mean_.data(), 1);
    settle(gain_.data(), 1);
    for (std::size_t i = 0; i < size_; ++i) settle(row(i), 1);
    for (std::size_t i = 0; i < moving_states; ++i) settle(row(0) + i, moving_states);
    row(level)[level] += doubt;
    gain_[level] += doubt;
  }

  /// Takes in a reading. `variance` is that of the innovation, without a new surprise's.
  void update(Each innovation, Each variance, Each surprise_variance) {
    gain_[surprise] = row(surprise)[surprise] = surprise_variance;
    const Each precision = 1 / (variance + surprise_variance);
    const Each* gain = gain_.data();
    for (std::size_t i = 0; i < size_; ++i) {
      const Each factor = gain[i] * precision;
      mean_[i] += factor * innovation;
      Each* p = row(i);
      for (std::size_t j = 0; j <= i; ++j) p[j] -= factor * gain[j];
    }
    for (std::size_t i = 1; i < moving_states; ++i) {
      for (std::size_t j = 0; j < i; ++j) row(j)[i] = row(i)[j];
    }
  }

  /// Calls `use(registers, count)` for the mean and the covariance of the first `size` states.
  static void for_each_list(auto& self, std::size_t size, auto&& use) {
    use(self.mean_.data(), size);
    use(self.covariance_.data(), row_start(size));
  }

 private:
  /// The covariance is square among the moving states, and a lower triangle below them.
  static constexpr std::size_t row_start(std::size_t i) {
    constexpr std::size_t above_diagonal = moving_states * (moving_states - 1) / 2;
    return i <= moving_states ? i * moving_states : i * (i + 1) / 2 + above_diagonal;
  }

  Each* row(std::size_t i) { return covariance_.data() + row_start(i); }
  const Each* row(std::size_t i) const { return covariance_.data() + row_start(i); }

  void add_noise(const Transition& transition) {
    row(level)[level] += transition.level_level;
    row(slope)[slope] += transition.slope_slope;
    row(level)[slope] = row(slope)[level] += transition.level_slope;
    row(wave)[wave] += transition.wave_wave;
    row(wave_turn)[wave_turn] += transition.turn_turn;
    row(wave)[wave_turn] = row(wave_turn)[wave] += transition.wave_cross;
  }

  std::size_t size_;
  std::vector<Each> mean_;
  std::vector<Each> covariance_;
  std::vector<Each> gain_;  // P h
};

}  // namespace sigrep::detail
