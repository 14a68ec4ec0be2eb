// The cost of the signature beside that of its JL projection, its sketch and the two reservoirs, in
// double on one thread. Shapes whose matrices or signatures would pass 256 MiB are left out.

#include "support/encoders.hpp"

#include <algorithm>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/sketch.hpp>

namespace {

using namespace sigrep;

constexpr Index most_values = Index{1} << 25;
constexpr Index paths = 24;

/// `work` is about the multiply-adds of a step. Costly reservoirs take short paths, which cost them
/// the same per step.
template <class Encoder>
void add(const std::string& name, Index work = 0) {
  const Index steps = std::clamp<Index>(20'000'000 / std::max<Index>(work, 1), 2, 100);
  benchmark::RegisterBenchmark(name.c_str(),
                               [steps](benchmark::State& state) {
                                 bench::time_final_states(state, Encoder(), paths, steps);
                               })
      ->MinTime(0.02)
      ->Unit(benchmark::kMillisecond);
}

template <int Dim, int Depth, int... Sizes>
void add_depth() {
  constexpr Index size = level_start(Dim, Depth + 1);
  const auto name = [](const char* kind) { return concat(kind, "/d:", Dim, "/depth:", Depth); };
  if constexpr (paths * size <= most_values)
    add<SignatureStream<double, Dim, Depth>>(name("signature"));
  (
      [&] {
        if constexpr (size * Sizes <= most_values)
          add<ProjectedSignature<double, Dim, Depth, Sizes>>(
              concat(name("projection"), "/k:", Sizes));
        add<SignatureSketch<double, Dim, Depth, Sizes>>(concat(name("sketch"), "/k:", Sizes));
      }(),
      ...);
}

template <int Dim, int... Sizes>
void add_sizes() {
  unroll<5>([](auto depth) { add_depth<Dim, depth() + 2, Sizes...>(); });
  (
      [] {
        constexpr Index weights = Index{Dim} * Sizes * Sizes;
        if constexpr (weights <= most_values)
          add<RandomizedSignature<double, Dim, Sizes>>(concat("dense/d:", Dim, "/k:", Sizes),
                                                       2 * weights);
        add<ShiftReservoir<double, Dim, Sizes>>(concat("shift/d:", Dim, "/k:", Sizes));
      }(),
      ...);
}

template <int... Dims>
bool add_dimensions() {
  (add_sizes<Dims, 32, 256, 1024>(), ...);
  return true;
}

[[maybe_unused]] const bool added = add_dimensions<2, 5, 20, 100>();

}  // namespace

BENCHMARK_MAIN();
