// The reservoirs' kernels against the FMA peak, and each interface on small and large inputs.

#include <functional>
#include <sigrep/learn/ridge.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/sketch.hpp>
#include <sigrep/reservoir/states.hpp>

#include "support/encoders.hpp"
#include "support/peak.hpp"

namespace {

using namespace sigrep;

constexpr Index paths = 256;
constexpr ReservoirOptions euler{.solver = {CdeMethod::euler}};

template <Real T, int Dim, int Size>
void dense(benchmark::State& state) {
  bench::time_final_states(state, RandomizedSignature<T, Dim, Size>(euler), paths, 100);
  bench::report_peak_fraction<T>(state, static_cast<double>(paths) * 100 * Dim * Size * Size);
}

template <Real T, int Dim, int Size, class Activation = Tanh>
void shift(benchmark::State& state) {
  bench::time_final_states(state, ShiftReservoir<T, Dim, Size, Activation>(euler), paths, 100);
}

/// Registers each way to run an encoder. Ragged paths have 1 to 200 points.
template <class Encoder>
void sweep(const std::string& name, const Encoder& encoder) {
  constexpr int dim = Encoder::dim;
  const Path<double, dim> walk = bench::Walks<double, dim>(1, 201).batch()[0];
  RaggedBatch<double, dim> ragged;
  while (ragged.size() < 64) ragged.push_back(walk.topRows(1 + ragged.size() * 37 % 200));
  const auto add = [&](const char* way, Index steps, const std::function<void()>& run) {
    benchmark::RegisterBenchmark(concat("sweep/", name, "/d:", dim, '/', way).c_str(),
                                 [=](benchmark::State& state) {
                                   for ([[maybe_unused]] auto _ : state) run();
                                   bench::report_steps(state, steps);
                                 })
        ->MinTime(0.05);
  };
  const auto equal = [=](Index count, Index points) {
    return [=, walks = bench::Walks<double, dim>(count, points)] {
      benchmark::DoNotOptimize(final_states(encoder, walks.batch(), {1}));
    };
  };
  const Index steps = point_offsets(ragged)[64] - 64;
  add("one_short", 10, equal(1, 11));
  add("batch", 96 * 50, equal(96, 51));
  add("ragged", steps, [=] { benchmark::DoNotOptimize(final_states(encoder, ragged, {1})); });
  add("prefixes", steps, [=] { benchmark::DoNotOptimize(prefix_states(encoder, ragged, {1})); });
  add("stream", 200, [walk, stream = encoder]() mutable {
    stream.reset();
    for (Index point = 0; point < walk.rows(); ++point) stream.push(walk.row(point));
    benchmark::DoNotOptimize(stream.features().data());
  });
}

template <int... Dims>
bool add_sweeps() {
  (sweep("dense", RandomizedSignature<double, Dims, 100>()), ...);
  (sweep("shift", ShiftReservoir<double, Dims, 100>()), ...);
  (sweep("sketch", SignatureSketch<double, Dims, 4, 100>()), ...);
  return true;
}

/// Samples, features, and whether the penalty is cross-validated.
void ridge(benchmark::State& state) {
  RowMatrix<double> x(state.range(0), state.range(1)), y(x.rows(), 3);
  Random(1).fill_normal(x);
  Random(2).fill_normal(y);
  RidgeOptions options{.threads = 1};
  if (state.range(2) == 0) options.penalty = 1e-3;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(fit_ridge(x, y, options));
  if (options.penalty) {
    bench::report_peak_fraction<double>(
        state, static_cast<double>(x.size() * std::min(x.rows(), x.cols())) / 2);
  }
}

[[maybe_unused]] const bool swept = add_sweeps<1, 5, 37>();

BENCHMARK(dense<double, 3, 128>);
BENCHMARK(dense<double, 3, 256>);
BENCHMARK(dense<float, 3, 256>);
BENCHMARK(shift<double, 3, 256>);
BENCHMARK(shift<float, 3, 256>);
BENCHMARK(shift<double, 3, 256, Sigmoid>);
BENCHMARK(shift<double, 3, 256, RandomAnalytic>);
BENCHMARK(ridge)
    ->Args({100'000, 256, 0})
    ->Args({100'000, 256, 1})
    ->Args({1'000'000, 10, 1})
    ->Args({500, 10'000, 0})
    ->Args({500, 10'000, 1})
    ->Unit(benchmark::kMillisecond);

}  // namespace

BENCHMARK_MAIN();
