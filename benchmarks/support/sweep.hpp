#pragma once

#include <sigrep/core/parallel.hpp>
#include <string>

#include <benchmark/benchmark.h>

namespace sigrep::bench {

inline constexpr Execution serial{.threads = 1};

/// Adds the column `each`: the time for one of the `count` steps, rows or values of an iteration.
inline void report_each(benchmark::State& state, Index count) {
  state.counters["each"] = {
      static_cast<double>(count),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// One column of the table that benchmarks/sweep/run prints.
struct Sweep {
  std::string column;

  /// Adds a cell: the time of `operation()` over `count`.
  template <class Operation>
  void add(const std::string& row, Index count, const Operation& operation) const {
    add_prepared(row, count, [=] { return operation; });
  }

  /// The same for the operation that `prepare()` returns, which is not timed. Large inputs then
  /// exist only while their cell runs.
  template <class Prepare>
  void add_prepared(const std::string& row, Index count, const Prepare& prepare) const {
    const auto time = [=](benchmark::State& state) {
      auto operation = prepare();
      for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(operation());
      report_each(state, count);
    };
    benchmark::RegisterBenchmark(concat("sweep/", row, '/', column).c_str(), time)
        ->MinTime(0.02)
        ->Unit(benchmark::kMicrosecond);
  }
};

}  // namespace sigrep::bench
