#include "njode/models.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

using TinyModel = PdNjOde<double, tiny>;
using HeunModel =
    PdNjOde<double, NjodeShape{.dim = 2, .latent = 3, .hidden = 5, .solver = NjodeSolver::heun}>;

/// A feed of many windows with a burst, a gap longer than any window, and a rare second channel.
Series long_feed() {
  Random random(3);
  Series feed(2);
  double time = 1.7e9;
  for (Index row = 0; row < 150; ++row) {
    time += row == 90 ? 1e7 : (row / 10 == 4 ? 1e-4 : 0.05 + 0.3 * random.uniform());
    feed.push_back(time, Eigen::Vector2d(random.normal(), 3 + random.normal()),
                   std::array{true, row % 23 == 1});
  }
  return feed;
}

template <class AnyModel>
void check_filter_against_batch(const AnyModel& model, const Series& series) {
  std::vector<double> times;
  for (const double time : series.times()) times.insert(times.end(), {time, time + 5e-5});
  const Forecasts after = predict(model, series, times);
  const Forecasts before = predict(model, series, times, {.before = true});
  auto filter = model.filter();
  double worst = 0;
  const auto compare = [&](const Forecasts& batch, Index query) {
    const Forecast& online = filter.predict(times[static_cast<std::size_t>(query)]);
    worst = std::max({worst, (online.mean.transpose() - batch.mean.row(query)).norm(),
                      (online.deviation.transpose() - batch.deviation.row(query)).norm() /
                          (1 + online.deviation.norm())});
  };
  for (Index row = 0; row < series.size(); ++row) {
    if (row > 0) compare(before, 2 * row);
    filter.observe(series.time(row), series.readings(row));
    compare(after, 2 * row);
    compare(after, 2 * row + 1);
  }
  CHECK(worst < 1e-10);
}

}  // namespace

TEST_CASE("the filter agrees with batched forecasts, across re-anchoring too") {
  const std::vector<Series> data = ragged_series(17);
  const auto euler = scrambled(TinyModel(), data, {.window = 6});
  const auto heun = scrambled(HeunModel(), data, {.loss = Loss::noisy});
  for (const Series& series : {data[1], data[2], data[3], long_feed()}) {
    check_filter_against_batch(euler, series);
    check_filter_against_batch(heun, series);
  }
}

TEST_CASE("a forecast depends on neither its batch-mates, the other queries nor the threads") {
  const std::vector<Series> data = ragged_series(60);
  const auto model = scrambled(HeunModel(), data);
  const std::vector<double> times{2.5, 1.0, 1.7, 1.01};
  const auto all = predict(model, data, {data.size(), times}, {.threads = 1});
  const auto threaded = predict(model, data, {data.size(), times}, {.threads = 3});
  for (std::size_t at = 0; at < data.size(); ++at) {
    CHECK(all[at].mean == threaded[at].mean);
    const Forecasts alone = predict(model, data[at], {&times[2], 1});
    CHECK(relative_error(alone.mean, all[at].mean.row(2)) < 1e-12);
  }
}

TEST_CASE("changing an observation changes every later forecast and no earlier one") {
  const std::vector<Series> data = ragged_series(17);
  const auto model = scrambled(TinyModel(), data);
  const Series& series = data[6];
  Series changed = series.slice(0, 3);
  changed.push_back(series.time(3), Eigen::Vector2d(1, 2));
  for (const bool before : {true, false}) {
    const Forecasts old = predict(model, series, series.times(), {.before = before});
    const Forecasts now = predict(model, changed, series.times(), {.before = before});
    for (Index row = 0; row < series.size(); ++row) {
      CHECK((old.mean.row(row) == now.mean.row(row)) == (row < (before ? 4 : 3)));
    }
  }
}

TEST_CASE("the solvers converge to one solution at first and second order") {
  const std::vector<Series> data = ragged_series(17);
  const auto solve = [&]<class AnyModel>(std::type_identity<AnyModel>, double step) {
    const auto model = scrambled(AnyModel({.step = step, .step_growth = 1}), data);
    return predict(model, data[3], std::array{data[3].time(0) + 0.4}).mean(0, 0);
  };
  constexpr NjodeShape euler{.dim = 2, .latent = 3, .hidden = 5, .inputs = NjodeInputs::equation};
  constexpr NjodeShape heun{.dim = 2,
                            .latent = 3,
                            .hidden = 5,
                            .solver = NjodeSolver::heun,
                            .inputs = NjodeInputs::equation};
  const std::type_identity<PdNjOde<double, euler>> first;
  const std::type_identity<PdNjOde<double, heun>> second;
  const double exact = solve(second, 0.0005);
  CHECK(std::abs((solve(first, 0.02) - exact) / (solve(first, 0.01) - exact) - 2) < 0.2);
  CHECK(std::abs((solve(second, 0.02) - exact) / (solve(second, 0.01) - exact) - 4) < 0.4);
}

TEST_CASE("the encoder reads time and the carried-forward channels from their first values") {
  Series series(1);
  series.push_back(0, std::array{Reading{0, 5}});
  series.push_back(0.2, std::array{Reading{0, 6}});
  series.push_back(0.5, std::array{Reading{0, 4.5}});
  Calibration unit(1);
  unit.span = unit.step = unit.channels.gap[0] = unit.channels.step[0] = unit.channels.spread[0] =
      1;
  unit.channels.count[0] = 1;
  detail::EquationObserver observer({.inputs = NjodeInputs::equation}, unit);
  detail::EncoderAdapter<double, SignatureStream<double, 2, 2>> encoder({});
  Eigen::Vector<double, 8> inputs;
  Eigen::Vector2d point;
  observer.start(0, LastReadings());
  for (Index row = 0; row < 3; ++row) {
    observer.observe(series.time(row), series.readings(row), inputs.data(), point.data());
    encoder.encode(row == 0, point.data(), &inputs[2]);
  }
  CHECK(inputs[1] == 5);  // X_0
  const Eigen::Vector<double, 6> signature(0.5, -0.5, 0.125, -0.425, 0.175, 0.125);
  CHECK(relative_error(inputs.tail<6>(), signature) < 1e-14);
}

TEST_CASE("at the time of a reading the answer is that reading, unless readings are noisy") {
  const std::vector<Series> data = ragged_series(17);
  const auto exact = predict(scrambled(TinyModel(), data), data[0], data[0].times());
  const auto noisy =
      predict(scrambled(TinyModel(), data, {.loss = Loss::noisy}), data[0], data[0].times());
  const auto [channel, value] = data[0].readings(1)[0];
  CHECK(exact.mean(1, channel) == value);
  CHECK(exact.deviation(1, channel) == 0);
  CHECK(noisy.mean(1, channel) != value);
}

TEST_CASE("a query says whether the model can reach it") {
  const std::vector<Series> data = ragged_series(17);
  const auto model = scrambled(TinyModel(), data);
  const double start = data[3].time(0);
  const double horizon = model.calibration().horizon;
  const std::array times{start - 1, start, start + horizon, start + 1e12};
  const Forecasts forecasts = predict(model, data[3], times, {.before = true});
  CHECK(forecasts.reach ==
        std::vector{Reach::no_history, Reach::no_history, Reach::within, Reach::beyond_horizon});
  CHECK(relative_error(forecasts.mean.row(3), forecasts.mean.row(2)) < 1e-12);
  CHECK(predict(model, Series(2), times).reach[3] == Reach::no_history);
}

TEST_CASE("a wild reading does not move the forecasts of other channels") {
  const std::vector<Series> data = ragged_series(17);
  const auto model = scrambled(TinyModel(), data);
  const auto forecast = [&](double middle, double time) {
    Series series(2);
    series.push_back(0, Eigen::Vector2d(0, 3));
    series.push_back(0.2, Eigen::Vector2d(1, middle));
    series.push_back(0.4, Eigen::Vector2d(0.5, 3.25));
    return predict(model, series, {&time, 1});
  };
  CHECK(forecast(735, 0.3).mean(0, 0) == forecast(3, 0.3).mean(0, 0));
  CHECK(forecast(735, 0.3).deviation(0, 1) > 700);
  CHECK(forecast(735, 0.5).mean == forecast(3, 0.5).mean);
  CHECK(forecast(4, 0.3).mean(0, 0) != forecast(3, 0.3).mean(0, 0));

  Series wild_start(2);
  wild_start.push_back(0, Eigen::Vector2d(0, 735));
  CHECK(predict(model, wild_start, std::array{0.3}).deviation(0, 1) > 700);
}

TEST_CASE("a filter does not allocate, and a restored model and filter continue bit for bit") {
  const std::vector<Series> data = ragged_series(17);
  const auto model = scrambled(TinyModel(), data, {.window = 6});
  const Series feed = long_feed();
  auto filter = model.filter();
  const auto run = [&](auto& which, Index first, Index last) {
    for (Index row = first; row < last; ++row) {
      which.observe(feed.time(row), feed.readings(row));
      which.observe(feed.time(row) + 1e-5, Eigen::Vector2f(1, 2), std::array{true, false});
      which.observe(feed.time(row) + 2e-5, Eigen::Vector2d(1, 2));
      which.predict(feed.time(row) + 1);
    }
  };
  CHECK(allocations_in([&] { run(filter, 0, 100); }) == 0);

  TinyModel loaded({.seed = 9});
  restore(loaded, saved(model));
  auto resumed = loaded.filter();
  restore(resumed, saved(filter));
  for (Index row = 100; row < 105; ++row) {
    run(filter, row, row + 1);
    run(resumed, row, row + 1);
    CHECK(resumed.predict(feed.time(row + 1)).mean == filter.predict(feed.time(row + 1)).mean);
  }
}

TEST_CASE("bad forecasting calls are refused, and leave a filter as it was") {
  const std::vector<Series> data = ragged_series(17);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const TinyModel unfitted;
  check_error([&] { unfitted.filter(); }, "not fitted");
  check_error([&] { predict(unfitted, data[0], std::array{1.0}); }, "not fitted");
  const auto model = scrambled(TinyModel(), data);
  check_error([&] { predict(model, data[0], std::array{1.0, nan}); }, "query 1");
  check_error([&] { predict(model, Series(3), std::array{1.0}); }, "the model has 2 channels");
  check_error([&] { predict(model, data, {{1.0}}); }, "a list for each of 17 series");

  auto filter = model.filter();
  check_error([&] { filter.predict(0); }, "observed nothing");
  filter.observe(1, Eigen::Vector2d(1, 2));
  const Numbers state = saved(filter);
  check_error([&] { filter.observe(1, Eigen::Vector2d(1, 2)); }, "times must increase");
  check_error([&] { filter.observe(2, Eigen::Vector2d(1, nan)); }, "observation 1, channel 1");
  check_error([&] { filter.observe(2, Eigen::Vector3d(1, 2, 3)); }, "channel 2 is outside");
  check_error([&] { filter.predict(0.5); }, "no earlier than the last observation");
  CHECK(saved(filter) == state);
}
