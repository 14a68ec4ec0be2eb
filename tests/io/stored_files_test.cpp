// Files that users have stored must open in every later version. If a change to some type's fields
// fails here, raise io::format_version and migrate; never write these files anew.

#include <sigrep/io/model_file.hpp>
#include <sigrep/io/npy.hpp>
#include <sigrep/reservoir.hpp>
#include <sigrep/signature.hpp>

#include "io/folder.hpp"
#include "io/logger.hpp"
#include "io/models.hpp"

namespace sigrep::test {
namespace {

const Path<double, 2> corners{{0, 0}, {0.5, 0}, {0.5, 0.25}, {0, 1}, {0.25, 0.5}};

/// One of each encoder and readout.
struct Encoders {
  explicit Encoders(std::uint64_t seed)
      : dense({.seed = seed}), sketch({.seed = seed}), projected({.seed = seed}) {}

  static void visit_encoders(auto& self, auto&& visit) {
    visit("stream", self.stream);
    visit("log_stream", self.log_stream);
    visit("sliding", self.sliding);
    visit("dense", self.dense);
    visit("sketch", self.sketch);
    visit("projected", self.projected);
  }

  static void visit_fields(auto& self, auto&& visit) {
    visit_encoders(self, visit);
    visit("readout", self.readout);
    visit("classifier", self.classifier);
  }

  /// Pushes these corners to each encoder, and returns all their features.
  Vector<double> push(Index first, Index last) {
    std::vector<double> all;
    visit_encoders(*this, [&](const char* /*name*/, auto& encoder) {
      for (Index point = first; point < last; ++point) encoder.push(corners.row(point));
      for (const double feature : encoder.features()) all.push_back(feature);
    });
    return Vector<double>::Map(all.data(), std::ssize(all));
  }

  SignatureStream<float, 2, 3> stream;
  LogSignatureStream<double, 2, 3, Basis::lyndon_brackets> log_stream;
  SlidingSignature<double, 2, 3> sliding{3};
  RandomizedSignature<float, 2, 3, RandomAnalytic> dense;
  SignatureSketch<float, 2, 2, 4, 2> sketch;
  ProjectedSignature<float, 2, 3, 2> projected;
  Readout<ShiftReservoir<float, 2, 2>> readout;
  RidgeClassifier<double> classifier;
};

/// Numbers that every machine computes exactly, because a checkpoint holds a hash of its data.
std::vector<Series> exact_data() {
  Random random(1);
  std::vector<Series> data(40, Series(2));
  for (Series& series : data) {
    for (int row = 0; row < 6; ++row) {
      series.push_back(row, Eigen::Vector2d(row % 2 * 8, static_cast<double>(random.below(8))));
    }
  }
  return data;
}

/// Holds a model of `logger(600)` to the answers and the filter that are stored beside it.
template <class AnyModel>
void check_pinned(const AnyModel& model, const std::string& name) {
  const auto stored = io::read_npy<double>(samples / (name + "_answers.npy"));
  const RowMatrix<double> answers = stored.matrix<5>();  // the time, the means and the deviations
  const Vector<double> times = answers.col(0);
  const Series series = logger(800);
  const Forecasts forecasts =
      predict(model, series, std::span(times.data(), static_cast<std::size_t>(times.size())));
  const Eigen::ArrayXXd sizes = 1 + answers.rightCols(2).array();
  CHECK(((forecasts.mean - answers.middleCols(1, 2)).array().abs() / sizes).maxCoeff() < 1e-3);
  CHECK(((forecasts.deviation - answers.rightCols(2)).array().abs() / sizes).maxCoeff() < 1e-3);

  auto filter = model.filter();
  io::load(samples / (name + "_filter.safetensors"), filter);
  for (Index row = 720; row < 730; ++row) filter.observe(series.time(row), series.readings(row));
  const Index query = 2 * (729 - 590) + 1;
  CHECK(relative_error(filter.predict(times[query]).mean.transpose(),
                       answers.row(query).segment(1, 2)) < 1e-4);
}

}  // namespace

TEST_CASE(
    "models of a long series in format version 1 give their forecasts, also when saved again") {
  const auto feed = io::load<Forecaster<2>>(samples / "version1_feed.safetensors");
  CHECK(feed.baseline().channels() == 0);
  check_pinned(feed, "version1_feed");
  const TemporaryFolder folder;
  io::save(folder / "again", feed);
  check_pinned(io::load<Forecaster<2>>(folder / "again"), "version1_feed");
  using Equation =
      PdNjOde<float,
              NjodeShape{.dim = 2, .latent = 4, .hidden = 8, .inputs = NjodeInputs::equation}>;
  check_pinned(io::load<Equation>(samples / "version1_equation.safetensors"), "version1_equation");
}

TEST_CASE("a Forecaster's checkpoint of format version 1 resumes as the model that it was") {
  Forecaster<2> model({.seed = 1});
  Trainer trainer(model, logger(600), {.epochs = 6});
  io::load(samples / "version1_feed_checkpoint.safetensors", trainer);  // after five epochs
  trainer.run([](const FitStatus& status) { CHECK(status.epoch == 6); });
  const auto unbroken = io::load<Forecaster<2>>(samples / "version1_feed.safetensors");
  CHECK(relative_error(model.parameters(), unbroken.parameters()) < 1e-3);
  check_pinned(model, "version1_feed");
  fit(model, logger(100), {.epochs = 1});
  CHECK(model.baseline().channels() == 2);
}

TEST_CASE(
    "a Forecaster of format version 2 gives its forecasts, and a failed load changes nothing") {
  auto model = io::load<Forecaster<2>>(samples / "version2_feed.safetensors");
  check_pinned(model, "version2_feed");
  check_error([&] { io::load(samples / "version1_model.safetensors", model); }, "\"latent\" is 8");
  check_pinned(model, "version2_feed");
}

TEST_CASE("a model and a filter of format version 1 give the forecasts that they gave then") {
  const auto model = io::load<Model>(samples / "version1_model.safetensors");
  const Series feed = waves(10, 99);
  const Forecasts forecasts = predict(model, feed, std::array{9.75, 11.0});
  CHECK(relative_error(forecasts.mean,
                       Eigen::Matrix2d{{0.2904703, 0.4070747}, {0.2504455, 0.3756363}}) < 1e-5);
  CHECK(std::abs(forecasts.deviation(1, 0) - 0.9290551) < 1e-5);

  auto filter = model.filter();
  io::load(samples / "version1_filter.safetensors", filter);  // after nine rows
  filter.observe(feed.time(9), feed.readings(9));
  CHECK(relative_error(filter.predict(11).mean.transpose(), forecasts.mean.row(1)) < 1e-5);
}

TEST_CASE("a checkpoint of format version 1 opens whole, and resumes") {
  const std::filesystem::path stored = samples / "version1_checkpoint.safetensors";
  Model model = fresh_model();
  Trainer trainer(model, exact_data(), short_run);
  io::load(stored, trainer);  // after 13 of 16 updates

  const TemporaryFolder folder;
  io::save(folder / "again", trainer);
  io::TensorFile before(stored);
  io::TensorFile after(folder / "again");
  for (const auto& [name, entry] : before.tensors()) {
    CHECK(after.read<double>(name).values == before.read<double>(name).values);
  }

  Index updates = 0;
  trainer.run([&](const FitStatus& /*status*/) { ++updates; });
  CHECK(updates == 3);
}

TEST_CASE("encoders and readouts of format version 1 carry on") {
  Encoders loaded(2);
  io::load(samples / "version1_encoders.safetensors", loaded);  // seed 1, after four corners
  CHECK(relative_error(loaded.push(4, 5), Encoders(1).push(0, 5)) < 1e-6);
  CHECK(loaded.readout.ridge.predict(Eigen::RowVector2d(10, 100))(0, 0) == 213);
  CHECK(loaded.classifier.predict(Eigen::Vector2d(1, -1)) == std::vector{5, 7});
}

}  // namespace sigrep::test
