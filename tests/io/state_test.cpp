#include <sigrep/io/model_file.hpp>
#include <sigrep/signature/log_stream.hpp>

#include "io/folder.hpp"
#include "io/models.hpp"

namespace sigrep::test {
namespace {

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
  fit(model, training_data(), short_run);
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
  check_error([&] { io::load<Forecaster<2>>(folder / "model"); }, "the file is for another type");
}

TEST_CASE("training resumed from a checkpoint ends bit for bit as an unbroken run") {
  const TemporaryFolder folder;
  const std::vector<Series> data = training_data();
  Model unbroken = fresh_model();
  fit(unbroken, data, short_run);

  const Index stop = GENERATE(4, 7);  // at the end of an epoch, and within one
  Model interrupted = fresh_model();
  Trainer first(interrupted, data, short_run);
  first.run([&](const FitStatus& status) { return status.update < stop; });
  io::save(folder / "checkpoint", first);
  CHECK(interrupted.parameters() != unbroken.parameters());

  Model resumed = fresh_model();
  Trainer second(resumed, data, short_run);
  io::load(folder / "checkpoint", second);
  Index updates = 0;
  second.run([&](const FitStatus&) { ++updates; });
  CHECK(updates == 16 - stop);
  CHECK(resumed.parameters() == unbroken.parameters());

  Trainer other(resumed, SeriesSpan(data).subspan(1), short_run);
  check_error([&] { io::load(folder / "checkpoint", other); }, "data_hash");
  FitOptions clipped = short_run;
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
