#include <sstream>

#include "njode/models.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

using SmallModel = PdNjOde<float, small, NoEncoder>;

SmallModel trained(SeriesSpan data, const FitOptions& options, const NjodeOptions& settings = {}) {
  SmallModel model(settings);
  fit(model, data, options);
  return model;
}

double error_ratio(const SmallModel& model, SeriesSpan data) {
  const ChannelScore score = evaluate(model, data)[0];
  return score.mse / score.last_observation_mse;
}

/// Short paths of a process that is pulled fast to its mean.
std::vector<Series> reverting(Index paths, std::uint64_t seed) {
  return simulate(ornstein_uhlenbeck(10, 0, 1, 0.5),
                  {.paths = paths, .steps = 20, .observed = 0.3, .seed = seed})
      .series;
}

/// The series with `change(time, readings)` applied to each row.
template <class Change>
std::vector<Series> changed(SeriesSpan data, Index channels, Change change) {
  std::vector<Series> result;
  for (const Series& series : data) {
    Series& copy = result.emplace_back(channels);
    for (Index row = 0; row < series.size(); ++row) {
      std::vector<Reading> readings(series.readings(row).begin(), series.readings(row).end());
      double time = series.time(row);
      change(time, readings);
      copy.push_back(time, readings);
    }
  }
  return result;
}

constexpr Index enough_epochs = 12;
constexpr NjodeShape as_written{
    .latent = 8, .hidden = 16, .inputs = NjodeInputs::equation, .variance = false};

}  // namespace

TEST_CASE("training finds the conditional mean and its spread, in any units") {
  const MarkovProcess process = ornstein_uhlenbeck(10, 0, 1, 0.5);
  const auto [time_unit, value_unit] = GENERATE(std::pair(1.0, 1.0), std::pair(86400.0, 1e-7));
  const auto convert = [time_scale = time_unit, scale = value_unit](double& time, auto& readings) {
    time = 1.7e9 + time_scale * time;
    readings[0].value = scale * (readings[0].value + 1e6);
  };
  const SmallModel model =
      trained(changed(reverting(500, 1), 1, convert), {.epochs = enough_epochs, .batch = 16});
  const std::vector<Series> test = reverting(200, 2);
  double best = 0;
  for (const Series& series : test) {
    const RowMatrix<double> exact = process.expectation(series, series.times(), true);
    for (Index row = 1; row < series.size(); ++row) {
      best += std::pow(value_unit * (exact(row, 0) - series.readings(row)[0].value), 2);
    }
  }
  const ChannelScore score = evaluate(model, changed(test, 1, convert))[0];
  CHECK(score.mse * static_cast<double>(score.count) < 1.05 * best);
  CHECK(score.mse < 0.6 * score.last_observation_mse);
  CHECK(std::abs(score.coverage - 0.683) < 0.05);
}

TEST_CASE("constant, unobserved and wild channels and empty series spoil nothing") {
  const FitOptions options{.epochs = enough_epochs, .batch = 16};
  const double clean = error_ratio(trained(reverting(300, 1), options), reverting(200, 2));
  Random random(4);
  const int kind = GENERATE(0, 1);
  const auto add_channel = [&](double& /*time*/, std::vector<Reading>& readings) {
    const double ph = random.uniform() < 0.01 ? 735 : 7.4 + 0.05 * random.normal();
    readings.push_back({1, kind == 0 ? 1 : ph});
  };
  std::vector<Series> data = changed(reverting(300, 1), 2, add_channel);
  data.insert(data.begin() + 7, 3, Series(2));
  const SmallModel model = trained(data, options);
  CHECK(error_ratio(model, changed(reverting(200, 2), 2, add_channel)) < 1.05 * clean);
  const Forecasts forecasts = predict(model, data[0].slice(0, 1), std::array{0.3});
  CHECK(std::abs(forecasts.mean(0, 1) - (kind == 0 ? 1 : 7.4)) <= 0.1 * kind);
  CHECK(forecasts.deviation(0, 1) <= 0.1 * kind);
}

TEST_CASE("an input-only channel informs the others and is not learnt") {
  Random random(2);
  Series feed(2);
  double hint = 0;
  for (Index row = 0; row < 400; ++row) {
    const double told = std::exchange(hint, random.normal());
    feed.push_back(static_cast<double>(row), Eigen::Vector2d(told, hint));
  }
  const Split split = split_by_time(feed, 0.25);
  const SmallModel model =
      trained(split.train,
              {.epochs = 8, .batch = 8, .window = 8, .channel_weights = {1, 0}, .fallback = false});
  const std::vector<ChannelScore> scores = evaluate(model, split.held_out);
  CHECK(scores[0].mse < 0.05 * scores[0].last_observation_mse);
  CHECK(scores[1].mse == scores[1].last_observation_mse);
}

TEST_CASE("a filter forecasts as well after 100 windows, and far from its training range") {
  const Series train = autoregression(600, 0.3, 1);
  const SmallModel model = trained(train, {.epochs = 5, .batch = 8, .window = 16});
  // The feed repeats, so that its first and last stretches are equally hard.
  const Series stretch = autoregression(20 * 16, 0.3, 2);
  const auto error_in_round = [&](Index rounds, double shift) {
    auto filter = model.filter();
    double sum = 0;
    for (Index row = 0; row < rounds * stretch.size(); ++row) {
      if (row % stretch.size() == 0) sum = 0;
      const double value = stretch.readings(row % stretch.size())[0].value + shift;
      const auto time = static_cast<double>(row);
      if (row > 0) sum += std::pow(filter.predict(time).mean[0] - value, 2);
      filter.observe(time, std::array{Reading{0, value}});
    }
    return sum / static_cast<double>(stretch.size());
  };
  const double last_observation = evaluate(model, stretch)[0].last_observation_mse;
  CHECK(error_in_round(1, 0) < 0.8 * last_observation);
  CHECK(error_in_round(6, 0) < 1.03 * error_in_round(1, 0));
  CHECK(error_in_round(1, 20) < 0.9 * last_observation);
}

TEST_CASE("on a random walk that has left its range, the forecast ties with the last observation") {
  const auto seed = GENERATE(1U, 2U, 3U);
  const Series year = autoregression(250, 1, seed);
  const Series later = autoregression(1000, 1, seed + 10, 1000);
  const SmallModel model = trained(year, {.epochs = 6});
  CHECK(error_ratio(model, later) < 1.02);
  CHECK(std::abs(evaluate(model, later)[0].coverage - 0.683) < 0.08);
}

TEST_CASE("a feed's standard deviation follows a lasting change of scale, but not a spike") {
  const SmallModel model = trained(autoregression(600, 1, 1), {.epochs = 2});
  const Series later = autoregression(1000, 1, 2);
  for (const double factor : {0.4, 10.0}) {
    auto scaled = changed(later, 1, [=](double&, auto& readings) { readings[0].value *= factor; });
    scaled[0].score_from(100);
    CHECK(std::abs(evaluate(model, scaled)[0].coverage - 0.683) < 0.08);
  }
  const auto spiked = changed(later, 1, [](double& time, auto& readings) {
    if (time == 500) readings[0].value += 1000;
  });
  const std::array times{503.0};
  CHECK(predict(model, spiked[0], times, {.before = true}).deviation(0, 0) < 1.4);
}

TEST_CASE("the deviation suits sticky prices and uneven gaps, at any scale") {
  const bool sticky = GENERATE(false, true);
  const auto ticks = [&](std::uint64_t seed, double scale) {
    Random random(seed);
    Series series(1);
    for (double time = 0, price = 0; series.size() < 2000;) {
      const double gap = sticky ? 1 : 1e-6 - std::log1p(-random.uniform());
      const double jump = random.uniform() < 0.2 ? random.sign() : 0;
      price += scale * (sticky ? jump : std::sqrt(gap) * random.normal());
      series.push_back(time += gap, std::array{Reading{0, price}});
    }
    return series;
  };
  const SmallModel model = trained(ticks(1, 1), {.epochs = 1});
  for (const double scale : {1.0, 10.0}) {
    const Series later = ticks(2, scale);
    const Forecasts forecasts = predict(model, later, later.times(), {.before = true});
    std::vector<double> ratios;
    for (Index row = 200; row < later.size(); ++row) {
      const double variance = sticky ? 0.2 : later.time(row) - later.time(row - 1);
      ratios.push_back(forecasts.deviation(row, 0) / (scale * std::sqrt(variance)));
    }
    CHECK(std::abs(quantile(ratios, 0.5) - 1) < (scale == 1 ? 0.07 : 0.2));
  }
}

TEST_CASE("a feed's deviation grows with the lead, although weekends suggest that it does not") {
  Random random(1);
  Series weekdays(2);  // a random walk, and noise that gives training something to learn
  for (double time = 0, price = 0; weekdays.size() < 1000;) {
    time += weekdays.size() % 5 == 0 ? 3 : 1;
    price += random.normal();
    weekdays.push_back(time, Eigen::Vector2d(price, random.normal()));
  }
  const double now = weekdays.times().back();
  const Forecasts ahead =
      predict(trained(weekdays, {.epochs = 30}), weekdays, std::array{now + 3, now + 21});
  CHECK(ahead.deviation(1, 0) > 1.7 * ahead.deviation(0, 0));  // the truth is sqrt(15)
}

TEST_CASE("on a short random walk, a chance gain does not displace the untrained model") {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    SmallModel model;
    const FitReport report = fit(model, autoregression(250, 1, seed), {.epochs = 10});
    CHECK((report.best_epoch == 0) == (model.calibration().follows_last[0] == 1));
  }
}

TEST_CASE("equation (1) with the loss (2) tracks a random walk, also far from its training range") {
  PdNjOde<float, as_written> model;
  fit(model, autoregression(1000, 1, 1),
      {.epochs = 15, .loss = Loss::talk, .withhold = {.cut = 0}});
  for (const double shift : {0, 1000}) {
    const ChannelScore score = evaluate(model, autoregression(500, 1, 2, shift))[0];
    CHECK(score.mse < 1.5 * score.last_observation_mse);
  }
}

TEST_CASE("whether summaries adapt is one stored choice, which an option overrides") {
  CHECK(trained(autoregression(100, 1, 1), {.epochs = 1}).calibration().feed);
  CHECK_FALSE(trained(reverting(40, 1), {.epochs = 1}).calibration().feed);
  CHECK(trained(reverting(40, 1), {.epochs = 1, .feed = true}).calibration().feed);
}

TEST_CASE("wildly irregular gaps cost few steps") {
  Random random(1);
  Series feed(1);
  double time = 0;
  for (Index row = 0; row < 100; ++row) {
    feed.push_back(time += std::exp(5 * random.normal()) + 1e-6,
                   std::array{Reading{0, random.normal()}});
  }
  const SmallModel model = trained(feed, {.epochs = 1});
  detail::CallPlan<float> plan(model.networks(), model.encoder());
  detail::WindowObserver observer(small, model.calibration());
  start_window(plan, observer, {&feed, 0, feed.size()});
  for (Index row = 1; row < feed.size(); ++row) show_row(plan, observer, feed, row);
  CHECK(std::ssize(plan.calls) < 10 * feed.size());
  check_error([&] { trained(feed, {}, {.step_growth = 1}); }, "raise step or step_growth");
}

TEST_CASE("training is bit-identical on any number of threads, and after a checkpoint") {
  const std::vector<Series> data = reverting(200, 1);
  const NjodeOptions settings{.seed = 1, .dropout = 0.1};
  FitOptions options{.epochs = 3, .batch = 60, .withhold = {.share = 0.1}, .threads = 1};
  const Numbers expected = saved(trained(data, options, settings));
  options.threads = 3;
  CHECK(saved(trained(data, options, settings)) == expected);

  const Index stop = GENERATE(3, 4);  // at the end of an epoch, and within one
  SmallModel interrupted(settings);
  Trainer first(interrupted, data, options);
  const FitReport report = first.run([&](const FitStatus& status) { return status.update < stop; });
  CHECK(report.stopped);
  CHECK(report.best_epoch >= 1);
  CHECK(interrupted.parameters() != SmallModel(settings).parameters());
  SmallModel resumed({.seed = 2, .dropout = 0.1});
  Trainer second(resumed, data, options);
  restore(second, saved(first));
  CHECK_FALSE(second.run().stopped);
  CHECK(saved(resumed) == expected);
}

TEST_CASE("the model keeps the best epoch, and patience ends a run that does not improve") {
  // Training on a trend only harms forecasts of the opposite trend.
  const auto trend = [](double slope) {
    return changed(reverting(40, 1), 1,
                   [=](double& time, auto& readings) { readings[0].value = slope * time; });
  };
  SmallModel model;
  std::ostringstream log;
  const FitReport report = fit(model, trend(1), trend(-1), {.epochs = 50, .patience = 2});
  CHECK(report.best_epoch == 0);
  CHECK(report.epochs == 2);
  CHECK(model.parameters() == SmallModel().parameters());
  fit(model, trend(1), {.epochs = 2}, Progress(log));
  CHECK(log.str().find("epoch 2/2") != std::string::npos);
  CHECK(log.str().find("0 s left") != std::string::npos);
}

TEST_CASE("bad training calls are refused by name, and leave the model as it was") {
  const std::vector<Series> data = reverting(40, 1);
  SmallModel model = trained(data, {.epochs = 1});
  const Numbers state = saved(model);
  const std::vector<Series> single_rows(20, data[0].slice(0, 1));
  check_error([&] { fit(model, {}); }, "nothing to learn from");
  check_error([&] { fit(model, single_rows); }, "nothing to learn from");
  check_error([&] { fit(model, data, single_rows); }, "no observation to validate on");
  check_error([&] { fit(model, data, {.learning_rate = -1}); }, "learning_rate");
  check_error([&] { fit(model, data, {.validation_share = 1}); }, "share");
  check_error([&] { fit(model, data, {.channel_weights = {0}}); }, "positive weight");
  check_error([&] { fit(model, data, {.withhold = {.cut = 2}}); }, "withhold.cut");
  check_error([&] { SmallModel({.dropout = 1}); }, "dropout");
  CHECK(saved(model) == state);

  // Only equation (1) leaves the latent state without a bound.
  PdNjOde<float, as_written> unbounded;
  const FitOptions reckless{.learning_rate = 1e8, .weight_decay = 0};
  CHECK_THROWS_AS(fit(unbounded, data, reckless), Divergence);
  check_error([&] { fit(unbounded, data, reckless); }, "lower learning_rate");
  CHECK(is_finite(evaluate(unbounded, data)[0].mse));
  CHECK_NOTHROW(fit(model, data, reckless));
}
