#pragma once

#include <array>
#include <numbers>
#include <sigrep/core/random.hpp>
#include <sigrep/data/series.hpp>
#include <vector>

#include "support/test.hpp"

namespace sigrep::test {

inline constexpr double hour = 3600;
inline constexpr double day = 24 * hour;
inline constexpr double monday = 1'641'168'000;  // 3 January 2022

/// One channel with `value(row)` at `time(row)`.
inline Series made(Index rows, auto&& time, auto&& value) {
  Series series(1);
  for (Index row = 0; row < rows; ++row) {
    const auto at = static_cast<double>(row);
    const double now = time(at);
    series.push_back(now, std::array{Reading{0, static_cast<double>(value(at))}});
  }
  return series;
}

/// The same at the times 0, 1, ...
inline Series counted(Index rows, auto&& value) {
  return made(rows, [](double row) { return row; }, value);
}

/// The same on consecutive days.
inline Series daily(Index rows, auto&& value) {
  return made(rows, [](double row) { return monday + row * day; }, value);
}

inline double sine(double turns) { return std::sin(2 * std::numbers::pi * turns); }

/// Draws x <- memory x + noise of variance 1, from its stationary law or else from 0.
struct Autoregression {
  double memory;
  Random random;
  double x = memory < 1 ? random.normal() / std::sqrt(1 - memory * memory) : 0;

  double operator()(double /*row*/ = 0) { return x = memory * x + random.normal(); }
};

}  // namespace sigrep::test
