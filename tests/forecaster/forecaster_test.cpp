#include <sigrep/forecaster.hpp>

#include "baseline/series.hpp"
#include "support/fields.hpp"

namespace sigrep::test {
namespace {

using Model = Forecaster<2>;

/// A concentration that rises and falls after a dose, which is channel 1.
std::vector<Series> subjects(Index count, std::uint64_t seed, double dose_spread = 0) {
  Random random(seed);
  std::vector<Series> data(static_cast<std::size_t>(count), Series(2));
  for (Series& series : data) {
    const double dose = 12 + dose_spread * random.normal();
    for (double time : {0.0, 0.25, 0.5, 1.0, 2.0, 3.5, 5.0, 7.0, 9.0, 12.0, 24.0}) {
      time *= 0.95 + random.uniform() / 10;
      const double level =
          dose * (std::exp(-time / 12) - std::exp(-1.5 * time)) + 0.2 * random.normal();
      series.push_back(time, Eigen::Vector2d(level, dose), std::array{true, time == 0});
    }
  }
  return data;
}

/// The root mean square error of channel 0 from each series' first `rows` rows.
double error_from(const Model& model, std::vector<Series> data, Index rows) {
  for (Series& series : data) {
    series.hide_from(rows);
    series.score_from(rows);
  }
  return std::sqrt(evaluate(model, data)[0].mse);
}

/// Two channels with a season, a spike, a pause and missing readings, for many windows.
Series long_feed(Index rows) {
  Random random(3);
  Series feed(2);
  double time = monday;
  for (Index row = 0; row < rows; ++row) {
    time += row == 90 ? 100 * day : day;
    const double level = 3 * sine(time / day / 7) + random.normal();
    feed.push_back(time, Eigen::Vector2d(row == 120 ? 500 : level, 9 + level + random.normal() / 3),
                   std::array{true, row % 11 < 8});
  }
  return feed;
}

/// A calibrated model whose weights are moved at random, so that every part of it matters.
template <class AnyModel = Model>
AnyModel scrambled(SeriesSpan data, const BaselineOptions& wishes = {}) {
  AnyModel model({}, wishes);
  calibrate(model, data);
  Random random(5);
  for (float& weight : model.parameters()) weight += static_cast<float>(0.05 * random.normal());
  return model;
}

}  // namespace

TEST_CASE("twelve subjects teach the network their curve, and an attribute its height") {
  Model model({}, {.roles = {Role::target, Role::attribute}});
  fit(model, subjects(12, 1));
  CHECK(error_from(model, subjects(10, 2), 2) < 1);
  CHECK(error_from(model.baseline_alone(), subjects(10, 2), 2) > 2);

  Model dosed({}, {.roles = {Role::target, Role::attribute}});
  fit(dosed, subjects(60, 1, 3), {.epochs = 40});
  CHECK(error_from(dosed, subjects(20, 2, 3), 1) < 0.9);  // without the dose it would be 1.8
}

TEST_CASE("at zero weights the forecaster is its baseline, which has seen all of the data") {
  Random random(1);
  Series late(2);
  for (int row = 0; row < 300; ++row)
    late.push_back(row, Eigen::Vector2d(random.normal(), 7 + random.normal()),
                   std::array{true, row >= 270});
  Model model;
  fit(model, late, {.epochs = 2});
  const Forecasts forecasts = predict(model.baseline_alone(), late, std::array{300.0, 1e6});
  BaselineFilter filter = model.baseline().filter();
  for (Index row = 0; row < late.size(); ++row) filter.observe(late.time(row), late.readings(row));
  CHECK(forecasts.mean(0, 1) == filter.predict(1, 300).mean);
  CHECK(std::abs(forecasts.deviation(0, 1) / filter.predict(1, 300).deviation - 1) < 1e-6);
  CHECK(std::abs(forecasts.mean(0, 1) - 7) < 1);
  CHECK(std::abs(forecasts.deviation(0, 1) - 1) < 0.4);
  CHECK(forecasts.reach[1] == Reach::within);
}

TEST_CASE("the filter agrees with predict, never allocates, and is restored only for its model") {
  const Series feed = long_feed(200);
  const Model model = scrambled(feed);
  const Forecasts batch = predict(model, feed, feed.times(), {.before = true});
  CHECK(batch.mean != predict(model.baseline_alone(), feed, feed.times(), {.before = true}).mean);
  auto filter = model.filter();
  Random random(1);
  double worst = 0;
  const auto run = [&](auto& which, Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      if (row > 0) {
        which.predict(feed.time(row) + 9 * day);
        const Forecast& next = which.predict(feed.time(row));
        worst = std::max({worst, (next.mean.transpose() - batch.mean.row(row)).norm(),
                          (next.deviation.transpose() - batch.deviation.row(row)).norm()});
        which.quantile(1, 0.9);
        which.draw(random);
      }
      which.observe(feed.time(row), feed.readings(row));
    }
  };
  CHECK(allocations_in([&] { run(filter, 0, 142); }) == 0);
  Model loaded({.seed = 9});
  restore(loaded, saved(model));
  auto resumed = loaded.filter();
  restore(resumed, saved(filter));
  run(resumed, 142, 200);
  run(filter, 142, 200);
  CHECK(worst < 1e-4);
  CHECK(saved(resumed) == saved(filter));

  const Model other = model.baseline_alone();
  auto foreign = other.filter();
  check_error([&] { restore(foreign, saved(filter)); }, "another model");
  check_error([&] { resumed.quantile(0, 0.5); }, "call predict first");
}

TEST_CASE("sparse queries, and more than one plan holds, get the filter's means and quantiles") {
  const Series feed = long_feed(400);
  const Model model = scrambled(feed);
  const Index count = GENERATE(7, 20'000);
  std::vector<double> times;
  times.reserve(static_cast<std::size_t>(count));
  for (Index at = 0; at < count; ++at)
    times.push_back(monday + day +
                    510 * day * static_cast<double>(at) / static_cast<double>(count));
  const QuantileForecasts batch = predict_quantiles(model, feed, {times}, {0.9})[0];
  auto filter = model.filter();
  double worst = 0;
  for (Index row = 0, at = 0; const double time : times) {
    for (; row < feed.rows_until(time); ++row) filter.observe(feed.time(row), feed.readings(row));
    const double mean = filter.predict(time).mean[1];
    worst = std::max({worst, std::abs(mean - batch.mean(at, 1)),
                      std::abs(filter.quantile(1, 0.9) - batch.quantiles[0](at, 1))});
    ++at;
  }
  CHECK(worst < 1e-4);
}

TEST_CASE("a size from the data gives the model of that size in the type") {
  const Series feed = long_feed(60);
  const Model fixed = scrambled(feed);
  const auto sized = scrambled<Forecaster<>>(feed);
  CHECK(relative_error(predict(sized, feed, feed.times(), {.before = true}).mean,
                       predict(fixed, feed, feed.times(), {.before = true}).mean) < 1e-5);
  CHECK(saved(sized).size() == saved(fixed).size());
}

TEST_CASE("training reads a row of known values alone at its own time, as the filter does") {
  Random random(1);
  Series all(2);
  for (int row = 0; row < 200; ++row) {
    all.push_back(row, Eigen::Vector2d(random.normal(), random.normal()),
                  std::array{row % 2 == 0, row % 2 == 1});
  }
  const Model model = scrambled(all, {.roles = {Role::target, Role::known}});
  const Series past = all.slice(0, 9);
  const double mean = predict(model, past, std::array{10.0}).mean(0, 0);
  const double unit = predict(model.baseline_alone(), past, std::array{10.0}).deviation(0, 0);
  Series scored = past;
  scored.push_back(10, std::array{Reading{0, mean + unit / 2}});
  scored.hide_from(9);
  scored.score_from(9);
  CHECK(std::abs(loss_gradient(model, scored, {.variance_weight = 0}).loss - 0.25) < 1e-5);
}

TEST_CASE("no forecast moves when later rows change, nor with the other series or the threads") {
  const Series feed = long_feed(200);
  const Model model = scrambled(feed);
  Series changed = feed.slice(0, 150);
  changed.push_back(feed.time(150), Eigen::Vector2d(-40, 2));
  const std::vector<double> times(feed.times().begin(), feed.times().end());
  const auto both =
      predict(model, std::vector{changed, feed}, {times, times}, {.before = true, .threads = 2});
  CHECK(both[1].mean == predict(model, feed, times, {.before = true, .threads = 1}).mean);
  CHECK(both[0].mean.topRows(151) == both[1].mean.topRows(151));
  CHECK(both[0].deviation.topRows(151) == both[1].deviation.topRows(151));
  CHECK(both[0].mean.row(151) != both[1].mean.row(151));
}

TEST_CASE("training scores the forecasts that the filter makes, and has their gradient") {
  Series series = subjects(1, 1)[0];
  Model model = scrambled(subjects(8, 2));
  series.hide_from(4);
  series.score_from(4);
  const FitOptions options{.variance_weight = 0, .withhold = {.decay = 0}};
  const auto later = series.times().subspan(4);
  const Forecasts made = predict(model, series.slice(0, 4), later);
  const Forecasts frames = predict(model.baseline_alone(), series.slice(0, 4), later);
  double sum = 0;
  for (Index row = 0; row < std::ssize(later); ++row) {
    const double unit = frames.deviation(row, 0);
    const double target =
        std::clamp((series.readings(4 + row)[0].value - frames.mean(row, 0)) / unit,
                   -detail::largest_taught_error, detail::largest_taught_error);
    const double error = std::abs(target - (made.mean(row, 0) - frames.mean(row, 0)) / unit);
    sum +=
        (error < 1 ? error * error : 2 * error - 1) / static_cast<double>(later.size());  // Huber's
  }
  CHECK(std::abs(loss_gradient(model, series, options).loss / sum - 1) < 1e-4);

  const Series feed = long_feed(60);
  model = scrambled(feed);
  const Eigen::VectorXf weights = model.parameters();
  const Eigen::VectorXf gradient = loss_gradient(model, feed).gradient;
  const auto loss_at = [&](float step) {
    model.parameters() = weights + step * gradient.normalized();
    return loss_gradient(model, feed).loss;
  };
  CHECK(std::abs((loss_at(1e-3F) - loss_at(-1e-3F)) / 2e-3 / gradient.norm() - 1) < 2e-3);
}

TEST_CASE("a fit is bit-identical on any number of threads, and after a checkpoint") {
  const std::vector<Series> data = subjects(40, 1, 2);
  FitOptions options{.epochs = 4, .threads = 1};
  Model alone, threaded, resumed, interrupted;
  CHECK(fit(alone, data, options).best_epoch > 0);
  options.threads = 3;
  fit(threaded, data, options);
  CHECK(saved(threaded) == saved(alone));

  Trainer first(interrupted, data, options);
  first.run([](const FitStatus& status) { return status.update < 11; });
  Trainer second(resumed, data, options);
  restore(second, saved(first));
  second.run();
  CHECK(saved(resumed) == saved(alone));

  Numbers of_version1 = saved(first);
  of_version1[0].second = 1;
  check_error([&] { restore(second, of_version1); }, "has not run yet");
}

TEST_CASE("a poll can abandon a fit before its first update and after its last") {
  const std::vector<Series> data = subjects(40, 1, 2);
  for (const bool late : {false, true}) {
    Model model;
    Index updates = 0;
    const auto poll = [&] { require(late && updates == 0, "abandoned"); };
    const auto count = [&](const FitStatus& /*status*/) { ++updates; };
    check_error([&] { fit(model, data, {.epochs = 4, .threads = 1, .poll = poll}, count); },
                "abandoned");
    CHECK((updates > 0) == late);
  }
}

TEST_CASE("the latent state stays bounded under huge weights and millisecond rows") {
  Series logger(2);
  for (int row = 0; row < 200; ++row)
    logger.push_back(monday + std::floor(row / 2.0) * hour + row % 2 * 1e-3,
                     std::array{Reading{row % 2, sine(row / 48.0)}});
  Model model = scrambled(logger);
  model.parameters() *= 100;
  CHECK(predict(model, logger, std::array{monday + 1000 * hour}).mean.allFinite());
}

TEST_CASE("an input that is known ahead is followed twenty steps ahead at the noise level") {
  Random random(1);
  Series all(2), asked(2);
  for (int row = 0; row < 320; ++row) {
    const double input = random.normal();
    const Eigen::Vector2d values(50 + 30 * input + random.normal(), input);
    all.push_back(row, values);
    asked.push_back(row, values, std::array{row < 300, true});
  }
  Model model({}, {.roles = {Role::target, Role::known}});
  fit(model, all.slice(0, 300), {.epochs = 5});
  const Forecasts forecasts = predict(model, asked, all.times().subspan(300));
  const auto paths = sample_paths(model, asked, all.times().subspan(300), {.paths = 1});
  for (Index row = 0; row < 20; ++row) {
    const double truth = 50 + 30 * all.readings(300 + row)[1].value;
    CHECK(std::abs(forecasts.mean(row, 0) - truth) < 0.6);
    CHECK(std::abs(forecasts.deviation(row, 0) - 1) < 0.3);
    CHECK(std::abs(paths[0](row, 0) - truth) < 5);
  }
  CHECK(evaluate(model, all)[0].mse < 0.02 * evaluate(model, all)[0].last_observation_mse);
}

TEST_CASE("a backtest knows no row after an origin, and scores its rivals by their formulas") {
  const auto data_with = [](double late) {
    std::vector<Series> data;
    for (const double size : {1.0, 100.0}) {
      Random random(1);
      data.push_back(daily(100, [&](double row) {
        return size * (std::fmod(row, 7) + random.normal() / 10) + (row >= 86 ? late : 0);
      }));
    }
    return data;
  };
  const auto run = [](SeriesSpan data) {
    Model model;
    return backtest(model, data, {.horizon = 7, .origins = 3}, {.epochs = 3});
  };
  const std::vector<Series> data = data_with(0);
  const LeadReport report = run(data);
  const LeadReport changed = run(data_with(50));
  REQUIRE(report.forecasts.size() == 2 * 3 * 7);
  for (std::size_t at = 0; const PastForecast& one : report.forecasts) {
    const PastForecast& other = changed.forecasts[at++];
    CHECK((one.mean == other.mean && one.high == other.high) == (one.origin < monday + 86 * day));
  }

  const LeadReport single = run(data[0]);
  const auto value = [&](Index row) { return data[0].readings(row)[0].value; };
  double last = 0, seasonal = 0;
  for (const Index rows : {79, 86, 93}) {
    last += std::abs(value(rows + 1) - value(rows - 1)) / 3;
    seasonal += std::abs(value(rows + 1) - value(rows - 6)) / 3;
  }
  const LeadScore& second = single.scores[0][1];
  CHECK(std::abs(second.mean(Rival::last).absolute - last) < 1e-12);
  CHECK(std::abs(second.mean(Rival::seasonal).absolute - seasonal) < 1e-12);
  CHECK(second.mean(Rival::model).pinball < second.mean(Rival::last).pinball / 5);
}

}  // namespace sigrep::test
