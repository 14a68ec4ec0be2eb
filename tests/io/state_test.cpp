#include <sigrep/io/model_file.hpp>
#include <sigrep/njode.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/signature/log_stream.hpp>

#include "io/folder.hpp"
#include "support/test.hpp"

namespace sigrep::test {
namespace {

using Reservoir = RandomizedSignature<float, 3, 8>;
using Model = PdNjOde<float, NjodeShape{.dim = 2, .latent = 8, .hidden = 8}, Reservoir>;

const FitOptions options{.epochs = 4, .batch = 8, .fallback = false, .seed = 3};

Model fresh_model() { return Model({.seed = 1, .dropout = 0.1}, Reservoir({.seed = 2})); }

/// Two noisy sine waves, with the second one missing at times.
Series waves(Index rows, std::uint64_t seed) {
  Random random(seed);
  Series series(2);
  for (Index row = 0; row < rows; ++row) {
    const double time = static_cast<double>(row) + random.uniform() / 2;
    const Eigen::Vector2d values(std::sin(time) + random.normal() / 10, std::cos(time));
    series.push_back(time, values, std::array{true, random.uniform() < 0.7});
  }
  return series;
}

std::vector<Series> training_data() {
  std::vector<Series> data;
  data.reserve(40);
  for (std::uint64_t seed = 0; seed < 40; ++seed) data.push_back(waves(12, seed));
  return data;
}

}  // namespace

TEST_CASE("a loaded model predicts bit for bit, and a restored filter carries on") {
  const TemporaryFolder folder;
  Model model = fresh_model();
  fit(model, training_data(), options);
  io::save(folder / "model", model);
  const auto loaded = io::load<Model>(folder / "model");  // with other matrices until it is loaded

  const Series feed = waves(100, 99);
  const Forecasts expected = predict(model, feed, feed.times(), {.before = true});
  const Forecasts actual = predict(loaded, feed, feed.times(), {.before = true});
  CHECK(actual.mean == expected.mean);
  CHECK(actual.deviation == expected.deviation);

  auto unbroken = model.filter();
  for (Index row = 0; row < feed.size(); ++row) {
    io::save(folder / "filter", unbroken);
    auto restarted = loaded.filter();
    io::load(folder / "filter", restarted);
    for (auto* filter : {&unbroken, &restarted})
      filter->observe(feed.time(row), feed.readings(row));
    CHECK(restarted.predict(feed.time(row) + 1).mean == unbroken.predict(feed.time(row) + 1).mean);
  }
  check_error([&] { io::load<Forecaster<2>>(folder / "model"); }, "\"latent\" is 8, expected 32");
}

TEST_CASE("a model in a file of format version 1 still gives the forecasts that it gave then") {
  const Series feed = waves(10, 99);
  const std::array times{9.75, 11.0};
  const Forecasts forecasts =
      predict(io::load<Model>(samples / "version1_model.safetensors"), feed, times);
  CHECK(relative_error(forecasts.mean,
                       Eigen::Matrix2d{{0.2904703, 0.4070747}, {0.2504455, 0.3756363}}) < 1e-5);
  CHECK(std::abs(forecasts.deviation(1, 0) - 0.9290551) < 1e-5);
}

TEST_CASE("training resumed from a checkpoint ends bit for bit as an unbroken run") {
  const TemporaryFolder folder;
  const std::vector<Series> data = training_data();
  Model unbroken = fresh_model();
  fit(unbroken, data, options);

  const Index stop = GENERATE(4, 7);  // at the end of an epoch, and within one
  Model interrupted = fresh_model();
  Trainer first(interrupted, data, options);
  first.run([&](const FitStatus& status) { return status.update < stop; });
  io::save(folder / "checkpoint", first);
  CHECK(interrupted.parameters() != unbroken.parameters());

  Model resumed = fresh_model();
  Trainer second(resumed, data, options);
  io::load(folder / "checkpoint", second);
  Index updates = 0;
  second.run([&](const FitStatus&) { ++updates; });
  CHECK(updates == 16 - stop);
  CHECK(resumed.parameters() == unbroken.parameters());

  Trainer other(resumed, SeriesSpan(data).subspan(1), options);
  check_error([&] { io::load(folder / "checkpoint", other); }, "data_hash");
  FitOptions clipped = options;
  clipped.clip = 0.5;
  Trainer third(resumed, data, clipped);
  check_error([&] { io::load(folder / "checkpoint", third); }, "other_options_hash");
}

TEST_CASE("a log-signature does not load into the other basis") {
  const TemporaryFolder folder;
  io::save(folder / "stream", LogSignatureStream<double, 2, 3, Basis::lyndon_words>());
  LogSignatureStream<double, 2, 3, Basis::lyndon_brackets> stream;
  check_error([&] { io::load(folder / "stream", stream); }, "basis");
  io::save(folder / "value", stream.value());
  LogSignature<double, 2, 3, Basis::lyndon_words> value;
  check_error([&] { io::load(folder / "value", value); }, "basis");
}

TEST_CASE("a restored stream carries on bit for bit") {
  const TemporaryFolder folder;
  SignatureStream<float, 2, 3> stream;
  stream.push({0.1, 1e6});
  stream.push({0.3, 1e6 + 0.7});
  io::save(folder / "stream", stream);
  auto restored = io::load<SignatureStream<float, 2, 3>>(folder / "stream");
  for (auto* each : {&stream, &restored}) each->push({-1, 1e6 + 0.2});
  CHECK(restored.features() == stream.features());
}

}  // namespace sigrep::test
