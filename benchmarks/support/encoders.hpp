#pragma once

#include <sigrep/reservoir/states.hpp>

#include <benchmark/benchmark.h>

#include "support/walks.hpp"

namespace sigrep::bench {

/// Adds the column `per_step`: the time for one step of one path.
inline void report_steps(benchmark::State& state, Index steps) {
  state.counters["per_step"] = {
      static_cast<double>(steps),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// Times `final_states` on one thread.
template <PathEncoder Encoder>
void time_final_states(benchmark::State& state, const Encoder& encoder, Index paths, Index steps) {
  const Walks<typename Encoder::Scalar, Encoder::dim> walks(paths, steps + 1);
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(final_states(encoder, walks.batch(), {1}));
  report_steps(state, paths * steps);
  state.counters["features"] = Encoder::feature_count;
}

}  // namespace sigrep::bench
