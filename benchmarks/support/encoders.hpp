#pragma once

#include <sigrep/reservoir/states.hpp>

#include "support/sweep.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {

/// Times `final_states` on one thread.
template <PathEncoder Encoder>
void time_final_states(benchmark::State& state, const Encoder& encoder, Index paths, Index steps) {
  const Walks<typename Encoder::Scalar, Encoder::dim> walks(paths, steps + 1);
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(final_states(encoder, walks.batch(), serial));
  report_each(state, paths * steps);
  state.counters["features"] = Encoder::feature_count;
}

}  // namespace sigrep::bench
