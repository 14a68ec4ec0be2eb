#include <sigrep/njode.hpp>
#include <sigrep/process.hpp>
#include <thread>
#include <vector>

#include "support/peak.hpp"

namespace {

using namespace sigrep;

/// The sizes of the authors' model, with their even grid of steps and their dropout.
struct Reference : PdNjOde<float, NjodeShape{.latent = 50,
                                             .hidden = 200,
                                             .readout_layers = 2,
                                             .activation = Nonlinearity::tanh,
                                             .inputs = NjodeInputs::last_value,
                                             .variance = false}> {
  Reference() : PdNjOde({.dropout = 0.1, .step = 0.01, .step_growth = 1}) {}
};

/// Three per weight and call, over 91 calls of f, 11 of rho and 20 of g.
constexpr double reference_multiply_adds = 22.4e6;

std::vector<Series> fbm(Index paths) {
  return simulate(fractional_brownian_motion(0.05), {.paths = paths, .seed = 1}).series;
}

/// Random walks of about `rows` rows at ragged times; a row has about half of the channels.
std::vector<Series> walks(Index channels, Index paths, Index rows = 50) {
  const MarkovProcess process{MarkovProcess::State::Zero(channels),
                              [](auto& x, double time, Random& random) {
                                for (double& value : x) value += std::sqrt(time) * random.normal();
                              },
                              [](auto& /*x*/, double /*time*/) {}};
  const double horizon = static_cast<double>(rows);
  return simulate(process, {paths, 2 * rows, horizon, 0.5, 0.5}).series;
}

/// Adds the column `per_row`, the time for each row of `data`.
void report_rows(benchmark::State& state, SeriesSpan data) {
  double rows = 0;
  for (const Series& series : data) rows += static_cast<double>(series.size());
  state.counters["per_row"] = {
      rows, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// An iteration is one epoch: planning, both passes, Adam, and validation on a hundredth as much.
template <class Model>
void time_epochs(benchmark::State& state, const std::vector<Series>& data, FitOptions options) {
  Model model;
  options.epochs = options.patience = 1000;
  options.threads = static_cast<int>(state.range(1));
  Trainer trainer(model, Split{data, {data.begin(), data.begin() + std::ssize(data) / 100}},
                  options);
  const auto one_epoch = [](const FitStatus& status) { return !status.epoch_ended; };
  trainer.run(one_epoch);  // sizes the tape
  for ([[maybe_unused]] const auto iteration : state) trainer.run(one_epoch);
  report_rows(state, data);
}

void train_reference_sizes(benchmark::State& state) {
  const Index paths = state.range(0);
  time_epochs<Reference>(state, fbm(paths), {.batch = 200, .withhold = {.cut = 0}});
  bench::report_peak_fraction<float>(state, reference_multiply_adds * static_cast<double>(paths));
}

void train_default(benchmark::State& state) {
  time_epochs<Forecaster<1>>(state, fbm(state.range(0)), {});
}

template <int Channels>
void train_walks(benchmark::State& state) {
  time_epochs<Forecaster<Channels>>(state, walks(Channels, state.range(0)), {});
}

template <int Channels>
const Forecaster<Channels>& walk_model() {
  static Forecaster<Channels> model;
  if (model.calibration().horizon == 0) fit(model, walks(Channels, 100), {.epochs = 1});
  return model;
}

/// Forecasts each row from those before it, as do the next two.
template <int Channels>
void predict_walks(benchmark::State& state) {
  const std::vector<Series> data = walks(Channels, state.range(0), state.range(1));
  const auto& model = walk_model<Channels>();
  std::vector<std::vector<double>> times;
  times.reserve(data.size());
  for (const Series& one : data) times.emplace_back(one.times().begin(), one.times().end());
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(predict(model, data, times, {.before = true, .threads = 1}));
  }
  report_rows(state, data);
}

template <int Channels>
void evaluate_walks(benchmark::State& state) {
  const std::vector<Series> data = walks(Channels, 500);
  const auto& model = walk_model<Channels>();
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(evaluate(model, data, {.threads = 1}));
  }
  report_rows(state, data);
}

template <int Channels>
void filter_walk(benchmark::State& state) {
  const Series feed = walks(Channels, 1, 5000)[0];
  const auto& model = walk_model<Channels>();
  for ([[maybe_unused]] const auto iteration : state) {
    auto filter = model.filter();
    for (Index row = 0; row < feed.size(); ++row) {
      if (row > 0) benchmark::DoNotOptimize(filter.predict(feed.time(row)).mean.data());
      filter.observe(feed.time(row), feed.readings(row));
    }
  }
  report_rows(state, feed);
}

/// How much the FMA peak itself gains from a second thread.
void peak_on_two_threads(benchmark::State& state) {
  const double alone = bench::fma_peak<float>();
  for ([[maybe_unused]] const auto iteration : state) {
    double other = 0;
    std::thread thread([&] { other = bench::measure_fma_peak<float>(); });
    const double own = bench::measure_fma_peak<float>();
    thread.join();
    state.counters["gain"] = (own + other) / alone;
  }
}

void epochs(benchmark::internal::Benchmark* timed) {
  timed->ArgNames({"paths", "threads"})->Iterations(2)->UseRealTime();
  timed->Unit(benchmark::kMillisecond);
}

/// One short series, many, and one long feed.
void shapes(benchmark::internal::Benchmark* timed) {
  timed->ArgNames({"series", "rows"})->Args({1, 50})->Args({500, 50})->Args({1, 25'000});
}

}  // namespace

BENCHMARK(train_reference_sizes)->ArgsProduct({{2000}, {1, 2}})->Apply(epochs);
BENCHMARK(train_default)->ArgsProduct({{4000, 40'000}, {1, 2}})->Apply(epochs);
BENCHMARK(peak_on_two_threads)->Iterations(1);
BENCHMARK(train_walks<1>)->ArgsProduct({{500}, {1, 2}})->Apply(epochs);
BENCHMARK(train_walks<5>)->ArgsProduct({{500}, {1, 2}})->Apply(epochs);
BENCHMARK(train_walks<37>)->ArgsProduct({{500}, {1, 2}})->Apply(epochs);
BENCHMARK(predict_walks<1>)->Apply(shapes);
BENCHMARK(predict_walks<5>)->Apply(shapes);
BENCHMARK(predict_walks<37>)->Apply(shapes);
BENCHMARK(evaluate_walks<1>);
BENCHMARK(evaluate_walks<5>);
BENCHMARK(evaluate_walks<37>);
BENCHMARK(filter_walk<1>);
BENCHMARK(filter_walk<5>);
BENCHMARK(filter_walk<37>);

BENCHMARK_MAIN();
