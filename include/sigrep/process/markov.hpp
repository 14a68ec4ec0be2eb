#pragma once

#include <cmath>
#include <functional>
#include <sigrep/process/simulate.hpp>

namespace sigrep {

/// A time-homogeneous Markov process that is observed completely. It models Process.
struct MarkovProcess {
  using State = Eigen::RowVectorXd;  ///< A value for each channel.

  State start;                                        ///< X_0.
  std::function<void(State&, double, Random&)> move;  ///< Draws the state a time later, in place.
  std::function<void(State&, double)> expect;         ///< Replaces it by its mean a time later.

  /// The number of channels.
  Index channels() const { return start.size(); }

  /// Readings are exact.
  double noise() const { return 0; }

  /// A function that draws one path at `times`.
  auto sampler(std::span<const double> times) const {
    detail::require_grid(times);
    return [*this, grid = std::vector(times.begin(), times.end())](Random& random) {
      RowMatrix<double> path(std::ssize(grid), channels());
      State state = start;
      double now = 0;
      for (Index row = 0; const double time : grid) {
        move(state, time - std::exchange(now, time), random);
        path.row(row++) = state;
      }
      return path;
    };
  }

  /// E[X_t | the rows up to t, or with `before` strictly before t], a row for each time t.
  RowMatrix<double> expectation(const Series& series, std::span<const double> times,
                                bool before = false) const {
    detail::require_conditioning(series, channels(), times);
    RowMatrix<double> means(std::ssize(times), channels());
    State state;
    for (Index query = 0; const double time : times) {
      const Index last = series.rows_until(time, before) - 1;
      state = start;
      if (last >= 0) {
        require(std::ssize(series.readings(last)) == channels(), "observation ", last,
                ": this process has an exact expectation only for complete observations");
        for (const auto& [channel, value] : series.readings(last)) state[channel] = value;
      }
      expect(state, time - (last >= 0 ? series.time(last) : 0));
      means.row(query++) = state;
    }
    return means;
  }
};

/// Standard Brownian motion W from 0.
inline MarkovProcess brownian_motion() {
  return {MarkovProcess::State::Zero(1),
          [](auto& x, double time, Random& random) { x[0] += std::sqrt(time) * random.normal(); },
          [](auto& /*x*/, double /*time*/) {}};
}

/// (W, W^2), whose expectation a time s later is (W, W^2 + s).
inline MarkovProcess brownian_motion_with_square() {
  return {MarkovProcess::State::Zero(2),
          [](auto& x, double time, Random& random) {
            x[0] += std::sqrt(time) * random.normal();
            x[1] = x[0] * x[0];
          },
          [](auto& x, double time) { x[1] += time; }};
}

/// dX = drift X dt + volatility X dW.
inline MarkovProcess black_scholes(double drift, double volatility, double start = 1) {
  require(is_finite(drift) && is_finite(volatility) && is_finite(start),
          "black_scholes: expected finite parameters");
  return {MarkovProcess::State::Constant(1, start),
          [=](auto& x, double time, Random& random) {
            x[0] *= std::exp((drift - volatility * volatility / 2) * time +
                             volatility * std::sqrt(time) * random.normal());
          },
          [=](auto& x, double time) { x[0] *= std::exp(drift * time); }};
}

/// dX = speed (mean - X) dt + volatility dW.
inline MarkovProcess ornstein_uhlenbeck(double speed, double mean, double volatility,
                                        double start) {
  require(
      is_finite(speed) && speed > 0 && is_finite(mean) && is_finite(volatility) && is_finite(start),
      "ornstein_uhlenbeck: expected finite parameters and a positive speed");
  const auto expect = [=](auto& x, double time) {
    x[0] += (x[0] - mean) * std::expm1(-speed * time);
  };
  return {MarkovProcess::State::Constant(1, start),
          [=](auto& x, double time, Random& random) {
            expect(x, time);
            x[0] += volatility * std::sqrt(-std::expm1(-2 * speed * time) / (2 * speed)) *
                    random.normal();
          },
          expect};
}

/// The number of events that arrive at `rate` per unit of time.
inline MarkovProcess poisson_process(double rate) {
  detail::require_within("rate", rate, 0, 1e6);
  return {MarkovProcess::State::Zero(1),
          [=](auto& x, double time, Random& random) {
            // Waiting times are exponential, and have no memory.
            for (double left = rate * time; (left += std::log1p(-random.uniform())) > 0;) ++x[0];
          },
          [=](auto& x, double time) { x[0] += rate * time; }};
}

}  // namespace sigrep
