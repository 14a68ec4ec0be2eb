// The reservoirs' kernels against the FMA peak, and each interface on small and large inputs.

#include <sigrep/reservoir.hpp>

#include "support/encoders.hpp"
#include "support/peak.hpp"

namespace sigrep::bench {
namespace {

constexpr Index paths = 256;
constexpr ReservoirOptions euler{.solver = {CdeMethod::euler}};

template <Real T, int Dim, int Size>
void dense(benchmark::State& state) {
  time_final_states(state, RandomizedSignature<T, Dim, Size>(euler), paths, 100);
  report_peak_fraction<T>(state, static_cast<double>(paths) * 100 * Dim * Size * Size);
}

template <Real T, int Dim, int Size, class Activation = Tanh>
void shift(benchmark::State& state) {
  time_final_states(state, ShiftReservoir<T, Dim, Size, Activation>(euler), paths, 100);
}

/// Each way to run an encoder, per step. Ragged paths have 1 to 200 points.
template <class Encoder>
void add_encoder(const Sweep& sweep, const std::string& name, const Encoder& encoder) {
  using T = typename Encoder::Scalar;
  using Batch = Walks<T, Encoder::dim>;
  const int dim = encoder.channels();
  const auto add_batch = [&](const char* way, Index count, Index steps) {
    sweep.add_prepared(name + way, count * steps, [=] {
      return [=, walks = Batch(count, steps + 1, dim)] {
        return final_states(encoder, walks.batch(), serial);
      };
    });
  };
  add_batch(" batch", 48, 50);
  add_batch(" batch_x10", 480, 50);

  const Path<T, Encoder::dim> walk = Batch(1, 201, dim).batch()[0];
  RaggedBatch<T, Encoder::dim> ragged(dim);
  while (ragged.size() < 64) ragged.push_back(walk.topRows(1 + ragged.size() * 37 % 200));
  const Index steps = point_offsets(ragged)[64] - 64;
  sweep.add(name + " ragged", steps, [=] { return final_states(encoder, ragged, serial); });
  sweep.add(name + " prefixes", steps, [=] { return prefix_states(encoder, ragged, serial); });
  add_batch(" single_10", 1, 10);
  sweep.add(name + " stream", 200, [walk, stream = encoder]() mutable {
    stream.reset();
    for (Index point = 0; point < walk.rows(); ++point) stream.push(walk.row(point));
    return stream.features()[0];
  });
  if constexpr (DifferentiableFlow<Encoder>) {
    const RowMatrix<T> ones = RowMatrix<T>::Ones(48, encoder.features().size());
    sweep.add(name + " backward", 48 * 50, [=, walks = Batch(48, 51, dim)] {
      return final_states_backward(encoder, walks.batch(), ones, serial);
    });
  }
}

/// The sizes are given at run time. Fixed ones run the same kernels.
template <Real T>
bool add_column(int dim) {
  const Sweep sweep{concat(std::same_as<T, float> ? "float" : "double", ", d = ", dim)};
  const EncoderShape shape{.dim = dim, .size = 100};
  const ShiftReservoir<T> cyclic(shape);
  add_encoder(sweep, "dense", RandomizedSignature<T>(shape));
  add_encoder(sweep, "shift", cyclic);
  add_encoder(sweep, "sketch", SignatureSketch<T>(shape, 4));
  add_encoder(sweep, "projection", ProjectedSignature<T>(shape, 2));

  const Walks<T, dynamic> walks(480, 51, dim);
  const Vector<T> targets = final_states(cyclic, walks.batch()).col(0);
  const ReadoutOptions once{.search = {.rounds = 0}, .threads = 1};
  sweep.add("fit_scales", 480 * 50, [=] { return fit_scales(walks.batch()); });
  sweep.add("fit_readout", 480 * 50,
            [=] { return fit_readout(cyclic, walks.batch(), targets, once); });
  sweep.add_prepared("Readout::predict", 480 * 50, [=] {
    return [=, readout = fit_readout(cyclic, walks.batch(), targets, once)] {
      return readout.predict(walks.batch(), serial);
    };
  });
  return true;
}

/// `solve_cde` takes a fixed dimension, and works in double.
template <int Dim>
bool add_dimension() {
  add_column<double>(Dim);
  const RandomizedSignature<double, Dim, 100> reservoir;
  Sweep{concat("double, d = ", Dim)}.add(
      "solve_cde", 50, [=, fields = fields_of(reservoir), walk = Walks<double, Dim>(1, 51)] {
        return solve_cde(fields, reservoir.weights().start, walk.batch()[0]);
      });
  return true;
}

[[maybe_unused]] const bool added =
    add_dimension<1>() && add_dimension<5>() && add_dimension<37>() && add_column<float>(5);

BENCHMARK(dense<double, 3, 128>);
BENCHMARK(dense<double, 3, 256>);
BENCHMARK(dense<float, 3, 256>);
BENCHMARK(shift<double, 3, 256>);
BENCHMARK(shift<float, 3, 256>);
BENCHMARK(shift<double, 3, 256, Sigmoid>);
BENCHMARK(shift<double, 3, 256, RandomAnalytic>);

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
