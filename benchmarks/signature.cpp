// The signature kernel against the FMA peak, and the latency of a stream's push.

#include <algorithm>
#include <chrono>
#include <sigrep/signature.hpp>
#include <vector>

#include "support/peak.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

/// One thread. `of_peak` counts the multiply-adds of the words that are integrated. The levels up
/// to `Complete` are wanted in full.
template <Real T, int Dim, int Depth, int Complete>
void time_walk(benchmark::State& state) {
  const Index paths = state.range(0);
  const Index steps = state.range(1) - 1;
  const Walks<T, Dim> walks(paths, steps + 1);
  const detail::TensorWords<T, detail::Shape<Dim, Depth>> words({}, Fixed<Complete>{});
  for (auto _ : state) {
    RowMatrix<T> rows(paths, tensor_size<Dim, Depth>);
    detail::integrate_on_lanes(words, detail::SignatureOutput{rows.cols()},
                               detail::paths_of(walks.batch()), rows.data(), 1);
    benchmark::DoNotOptimize(rows);
  }
  const Index cost = detail::step_cost(Dim, Depth, words.choose(steps));
  state.counters["per_step"] = static_cast<double>(cost);
  report_peak_fraction<T>(state, static_cast<double>(paths * steps * cost));
}

/// Wanting a level above the depth in full rules the rebuild out.
template <Real T, int Dim, int Depth>
void full_walk(benchmark::State& state) {
  time_walk<T, Dim, Depth, max_depth>(state);
}

/// What `signatures` runs.
template <Real T, int Dim, int Depth>
void default_walk(benchmark::State& state) {
  time_walk<T, Dim, Depth, Depth>(state);
}

/// Times each push alone. The figures include one reading of the clock, given as `clock_ns`.
template <Real T, int Dim, int Depth>
void push_latency(benchmark::State& state) {
  using Clock = std::chrono::steady_clock;
  const Walks<T, Dim> walk(1, state.max_iterations);
  std::vector<double> pushes;
  std::vector<double> clocks;
  SignatureStream<T, Dim, Depth> stream;
  for (auto _ : state) {
    const auto start = Clock::now();
    stream.push(walk.batch()[0].row(stream.points()));
    benchmark::DoNotOptimize(stream.value().data());
    const auto end = Clock::now();
    clocks.push_back(std::chrono::duration<double, std::nano>(Clock::now() - end).count());
    pushes.push_back(std::chrono::duration<double, std::nano>(end - start).count());
  }
  std::ranges::sort(pushes);
  std::ranges::sort(clocks);
  state.counters["clock_ns"] = clocks[clocks.size() / 2];
  state.counters["median_ns"] = pushes[pushes.size() / 2];
  state.counters["p99.9_ns"] = pushes[pushes.size() * 999 / 1000];
}

BENCHMARK(full_walk<double, 4, 6>)->Args({128, 256})->Unit(benchmark::kMillisecond);
BENCHMARK(default_walk<double, 4, 6>)->Args({128, 256})->Unit(benchmark::kMillisecond);
BENCHMARK(full_walk<float, 4, 6>)->Args({128, 256})->Unit(benchmark::kMillisecond);
BENCHMARK(full_walk<double, 8, 4>)->Args({32, 128})->Unit(benchmark::kMillisecond);
BENCHMARK(default_walk<double, 8, 4>)->Args({32, 128})->Unit(benchmark::kMillisecond);

BENCHMARK(push_latency<double, 2, 3>)->Iterations(200'000);
BENCHMARK(push_latency<double, 3, 4>)->Iterations(200'000);
BENCHMARK(push_latency<float, 3, 4>)->Iterations(200'000);
BENCHMARK(push_latency<double, 8, 4>)->Iterations(200'000);
BENCHMARK(push_latency<double, 4, 6>)->Iterations(200'000);

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
