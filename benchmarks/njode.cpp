// The PD-NJ-ODE's training against the FMA peak, and each interface per row of data.

#include <sigrep/njode.hpp>
#include <sigrep/process.hpp>
#include <thread>
#include <vector>

#include "support/peak.hpp"
#include "support/sweep.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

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

/// An iteration is one epoch on fractional Brownian motion: planning, both passes, Adam, and
/// validation on a hundredth as much.
template <class Model>
void time_epochs(benchmark::State& state, FitOptions options) {
  const std::vector<Series> data =
      simulate(fractional_brownian_motion(0.05), {.paths = state.range(0), .seed = 1}).series;
  Model model;
  options.epochs = options.patience = 1000;
  options.threads = static_cast<int>(state.range(1));
  Trainer trainer(model, Split{data, {data.begin(), data.begin() + std::ssize(data) / 100}},
                  options);
  const auto one_epoch = [](const FitStatus& status) { return !status.epoch_ended; };
  trainer.run(one_epoch);  // sizes the tape
  for ([[maybe_unused]] const auto iteration : state) trainer.run(one_epoch);
}

void train_reference_sizes(benchmark::State& state) {
  time_epochs<Reference>(state, {.batch = 200, .withhold = {.cut = 0}});
  report_peak_fraction<float>(state, reference_multiply_adds * static_cast<double>(state.range(0)));
}

void train_default(benchmark::State& state) { time_epochs<Forecaster<1>>(state, {}); }

/// A single process that counts the all-reduces which several would make, and their bytes.
struct TrafficMeter final : Communicator {
  double messages = 0;
  double bytes = 0;

  void sum(std::span<float> values) override { add(values.size_bytes()); }
  void sum(std::span<double> values) override { add(values.size_bytes()); }
  void agree(const std::exception_ptr& error) override {
    add(sizeof(int));
    Communicator::agree(error);
  }

  void add(std::size_t size) {
    ++messages;
    bytes += static_cast<double>(size);
  }
};

/// An iteration is one update of the default model. A validation is counted with the update that
/// ends its epoch.
void traffic(benchmark::State& state) {
  Forecaster<1> model;
  Trainer trainer(model, simulate(fractional_brownian_motion(0.05), {.paths = 16'000}).series,
                  {.threads = 1});
  TrafficMeter meter;
  trainer.run(
      [&](const FitStatus& status) {
        const std::string name = status.epoch_ended ? "with_validation" : "update";
        state.counters[name + "_messages"] = std::exchange(meter.messages, 0);
        state.counters[name + "_bytes"] = std::exchange(meter.bytes, 0);
        return status.epoch < 2 || state.KeepRunning();
      },
      meter);
}

/// How much the FMA peak itself gains from a second thread.
void peak_on_two_threads(benchmark::State& state) {
  const double alone = fma_peak<float>();
  for ([[maybe_unused]] const auto iteration : state) {
    double other = 0;
    std::thread thread([&] { other = measure_fma_peak<float>(); });
    const double own = measure_fma_peak<float>();
    thread.join();
    state.counters["gain"] = (own + other) / alone;
  }
}

/// Random walks of about `rows` rows at ragged times; a row has about half of the channels.
std::vector<Series> walks(Index channels, Index paths, Index rows) {
  const auto horizon = static_cast<double>(rows);
  return simulate(walk_process(channels), {paths, 2 * rows, horizon, 0.5, 0.5}).series;
}

template <int Channels>
const Forecaster<Channels>& fitted() {
  static Forecaster<Channels> model;
  if (model.calibration().horizon == 0) {
    fit(model, walks(Channels, 100, 50), {.epochs = 1});
    model.parameters().array() += 0.01F;  // on random walks the networks might stay switched off
  }
  return model;
}

/// Unless it says otherwise, each interface forecasts every row from those before it.
template <int Channels>
bool add_channels() {
  using Data = std::vector<Series>;
  const Sweep sweep{concat("d = ", Channels)};
  const auto add = [&](const char* row, Index paths, Index rows, auto prepare) {
    sweep.add_prepared(row, paths * rows, [=] { return prepare(walks(Channels, paths, rows)); });
  };
  const auto preparing = [](const Data& data) {
    return [=] {
      Forecaster<Channels> model;
      return Trainer(model, data).options().epochs;
    };
  };
  const auto fitting = [](const Data& data) {
    return [=] {
      Forecaster<Channels> model;
      return fit(model, data, {.epochs = 1, .threads = 1});
    };
  };
  const auto evaluating = [](const Data& data) {
    return [=, &model = fitted<Channels>()] { return evaluate(model, data, serial); };
  };
  const auto predicting = [](const Data& data) {
    std::vector<std::vector<double>> times;
    times.reserve(data.size());
    for (const Series& one : data) times.emplace_back(one.times().begin(), one.times().end());
    return [=, &model = fitted<Channels>()] {
      return predict(model, data, times, {.before = true, .threads = 1});
    };
  };
  const auto extending = [](const Data& data) {
    std::vector<std::vector<double>> times;
    times.reserve(data.size());
    for (const Series& one : data) times.push_back({one.times().back() + 1});
    return [=, &model = fitted<Channels>()] { return predict(model, data, times, {.threads = 1}); };
  };
  const auto filtering = [](const Data& data) {
    return [feed = data[0], &model = fitted<Channels>()] {
      auto filter = model.filter();
      double sum = 0;
      for (Index row = 0; row < feed.size(); ++row) {
        if (row > 0) sum += filter.predict(feed.time(row)).mean[0];
        filter.observe(feed.time(row), feed.readings(row));
      }
      return sum;
    };
  };
  add("Trainer's set-up, 500 series", 500, 50, preparing);
  add("fit for an epoch, 500 series", 500, 50, fitting);
  add("fit for an epoch, 5000 series", 5000, 50, fitting);
  add("fit for an epoch, one feed", 1, 25'000, fitting);
  add("evaluate, 500 series", 500, 50, evaluating);
  add("predict, 500 series", 500, 50, predicting);
  add("predict, 5000 series", 5000, 50, predicting);
  add("predict, one series", 1, 50, predicting);
  add("predict, one feed", 1, 25'000, predicting);
  add("predict past the end, one feed", 1, 25'000, extending);
  add("filter, one feed", 1, 25'000, filtering);
  return true;
}

[[maybe_unused]] const bool added = add_channels<1>() && add_channels<5>() && add_channels<37>();

/// Hourly rows with a daily season. With `rich`, each hour of the week has its own level.
Series hourly(Index rows, Index channels, bool rich, std::uint64_t seed = 1) {
  Random random(seed);
  Eigen::ArrayXd week(7 * 24);
  random.fill_normal(week, rich ? 3 : 0);
  Series series(channels);
  Eigen::ArrayXd values(channels);
  for (Index row = 0; row < rows; ++row) {
    random.fill_normal(values);
    const double season = 10 * std::sin(2 * std::numbers::pi * static_cast<double>(row) / 24);
    series.push_back(1.6e9 + 3600 * static_cast<double>(row),
                     values + season + week[row % week.size()]);
  }
  return series;
}

/// An iteration is one observation, with the networks running.
void filter_seasonal(benchmark::State& state) {
  const Series feed = hourly(3000, 1, state.range(0) != 0);
  Forecaster<1> model;
  calibrate(model, feed);
  model.parameters().array() += 0.01F;
  auto filter = model.filter();
  Index row = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    filter.observe(feed.time(0) + 3600 * static_cast<double>(row),
                   feed.readings(row % feed.size()));
    ++row;
  }
  state.counters["harmonics"] = static_cast<double>(model.baseline().choices(0).harmonics.size());
}

/// A whole fit with default options, on one thread.
void fit_seasonal(benchmark::State& state) {
  std::vector<Series> data;
  for (std::uint64_t seed = 0; std::ssize(data) < state.range(1); ++seed) {
    data.push_back(hourly(state.range(0), state.range(2), false, seed));
  }
  for ([[maybe_unused]] const auto iteration : state) {
    Forecaster<> model;
    fit(model, data, {.threads = 1});
  }
}

void epochs(benchmark::internal::Benchmark* timed) {
  timed->ArgNames({"paths", "threads"})->Iterations(2)->UseRealTime();
  timed->Unit(benchmark::kMillisecond);
}

BENCHMARK(train_reference_sizes)->ArgsProduct({{2000}, {1, 2}})->Apply(epochs);
BENCHMARK(train_default)->ArgsProduct({{4000, 40'000}, {1, 2}})->Apply(epochs);
BENCHMARK(filter_seasonal)->ArgName("rich")->Arg(0)->Arg(1)->Unit(benchmark::kMicrosecond);
BENCHMARK(fit_seasonal)
    ->ArgNames({"rows", "series", "channels"})
    ->Args({10'000, 1, 1})
    ->Args({100'000, 1, 1})
    ->Args({200, 100, 1})
    ->Args({200, 1000, 1})
    ->Args({200, 1, 100})
    ->Args({200, 1, 1000})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK(traffic)->Iterations(200)->Unit(benchmark::kMillisecond);
BENCHMARK(peak_on_two_threads)->Iterations(1);

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
