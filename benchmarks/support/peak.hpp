#pragma once

#include <algorithm>
#include <chrono>
#include <sigrep/core/lanes.hpp>

#include <benchmark/benchmark.h>

namespace sigrep::bench {

/// One core's rate of multiply-adds per second: the best of ten runs of twelve independent chains.
template <Real T>
double measure_fma_peak() {
  constexpr int chains = 12;  // in registers, and enough to hide the latency
  constexpr long rounds = 10'000'000;
  volatile T opaque = T(0.5);
  const Lanes<T> half = Lanes<T>{} + opaque;
  double best = 0;
  for (int repeat = 0; repeat < 10; ++repeat) {
    Lanes<T> sums[chains];
    for (Lanes<T>& sum : sums) sum = Lanes<T>{} + opaque;
    const auto start = std::chrono::steady_clock::now();
    for (long round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (Lanes<T>& sum : sums) sum = sum * half + half;
    }
    for (const Lanes<T>& sum : sums) {
      for (int lane = 0; lane < lane_count<T>; ++lane) opaque = sum[lane] / 2;
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::max(best, double{rounds * chains * lane_count<T>} / took.count());
  }
  return best;
}

/// The peak, measured once in this run.
template <Real T>
double fma_peak() {
  static const double peak = measure_fma_peak<T>();
  return peak;
}

/// Adds the columns `fma_peak` and `of_peak` for a benchmark whose iteration does `multiply_adds`.
/// Google Benchmark prints `of_peak` with a "/s"; it is a plain fraction of one core's peak.
template <Real T>
void report_peak_fraction(benchmark::State& state, double multiply_adds) {
  state.counters["fma_peak"] = fma_peak<T>();
  state.counters["of_peak"] = {multiply_adds / fma_peak<T>(),
                               benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace sigrep::bench
