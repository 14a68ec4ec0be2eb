// A case for each kind of ordinary series, whose right forecast is known.

#include <sigrep/baseline.hpp>

#include "baseline/series.hpp"

namespace sigrep::test {
namespace {

Estimate forecast(const Baseline& baseline, const Series& series, double time, Index channel = 0) {
  BaselineFilter filter = baseline.filter();
  for (Index row = 0; row < series.size(); ++row)
    filter.observe(series.time(row), series.readings(row));
  return filter.predict(channel, time);
}

Estimate forecast(const Series& series, double time, const BaselineOptions& options = {}) {
  return forecast(fit_baseline(series, options), series, time);
}

/// The largest distance from `truth(lead)` at the leads 1 to `count`, `step` apart.
double worst_error(const Series& series, int count, double step, auto&& truth) {
  const Baseline baseline = fit_baseline(series);
  double worst = 0;
  for (int lead = 1; lead <= count; ++lead) {
    worst = std::max(worst,
                     std::abs(forecast(baseline, series, series.times().back() + lead * step).mean -
                              truth(lead)));
  }
  return worst;
}

bool near(Estimate estimate, double mean, double slack, double deviation, double factor = 1.4) {
  UNSCOPED_INFO(estimate.mean << " +- " << estimate.deviation);
  return std::abs(estimate.mean - mean) <= slack && estimate.deviation < factor * deviation &&
         estimate.deviation > deviation / factor;
}

}  // namespace

TEST_CASE("a daily cycle and a daily switch go on for days") {
  Random random(1);
  const auto hourly = [](double row) { return monday + row * hour; };
  const auto wave = [](double row) { return 10 * sine(row / 24); };
  const Series cycle = made(480, hourly, [&](double row) { return wave(row) + random.normal(); });
  CHECK(worst_error(cycle, 6, 7 * hour, [&](int lead) { return wave(479 + 7 * lead); }) < 0.7);
  CHECK(near(forecast(cycle, hourly(510)), wave(510), 0.7, 1));

  const auto shift = [](double row) {
    return std::fmod(row, 24) >= 8 && std::fmod(row, 24) < 18 ? 100.0 : 0.0;
  };
  const Series on_off =
      made(480, hourly, [&](double row) { return shift(row) + random.normal() / 2; });
  CHECK(worst_error(on_off, 8, 3 * hour, [&](int lead) { return shift(479 + 3 * lead); }) < 1.5);
}

TEST_CASE("a period is found without a calendar, at irregular times and under a trend") {
  Random random(2);
  double time = 0;
  const auto truth = [](double at) { return 0.02 * at + 5 * sine(at / 27.3); };
  const Series series = made(
      600, [&](double) { return time -= std::log(1 - random.uniform()); },
      [&](double) { return truth(time) + random.normal(); });
  CHECK(worst_error(series, 5, 6, [&](int lead) { return truth(time + 6 * lead); }) < 1);
  const Baseline baseline = fit_baseline(series);
  REQUIRE(baseline.choices(0).periods.size() == 1);
  CHECK(std::abs(baseline.choices(0).periods[0] * baseline.choices(0).clock.step - 27.3) < 0.1);
  CHECK(describe(baseline.choices(0)).find("a season of 27.") != std::string::npos);
  CHECK(fit_baseline(series, {.periods = std::vector<double>()}).choices(0).harmonics.empty());
  CHECK(fit_baseline(counted(600, Autoregression{0.7, Random(1)})).choices(0).periods.empty());
}

TEST_CASE("a season of months that grows with the level is kept at a long lead") {
  Random random(3);
  const auto month = [](double row) {
    using namespace std::chrono;
    return day *
           static_cast<double>(
               sys_days((1990y / 1 + months(std::lround(row))) / last).time_since_epoch().count());
  };
  const auto truth = [](double row) {
    return 100 * std::exp(row / 100) * (std::fmod(row, 12) == 11 ? 1.5 : 1);
  };
  const Series series =
      made(120, month, [&](double row) { return truth(row) * (1 + random.normal() / 100); });
  CHECK(near(forecast(series, month(131)), truth(131), 20, 7, 2));
  CHECK(near(forecast(series, month(132)), truth(132), 12, 5, 2));
}

TEST_CASE("what was never negative is not forecast so, unless it goes there or may") {
  Random random(4);
  const Series shop = daily(
      200, [&](double row) { return std::fmod(row, 7) < 5 ? 100 + 10 * random.normal() : 0; });
  CHECK(worst_error(shop, 7, day, [](int lead) { return (199 + lead) % 7 < 5 ? 100 : 0; }) < 8);

  const Series falling = counted(50, [&](double row) { return 210 - 4 * row + random.normal(); });
  const Baseline baseline = fit_baseline(falling);
  CHECK(forecast(baseline, falling, 80).mean >= 0);
  CHECK(forecast(falling, 80, {.allow_negative = true}).mean < -60);
  CHECK(forecast(baseline, counted(60, [](double row) { return 210 - 4 * row; }), 80).mean < -60);
}

TEST_CASE("a decay goes on in proportion, and a fall that has ended stays") {
  Random random(5);
  const Series decay =
      counted(250, [&](double row) { return 1000 * std::exp(-row / 50 + random.normal() / 50); });
  CHECK(std::abs(forecast(decay, 274).mean / (1000 * std::exp(-274.0 / 50)) - 1) < 0.1);
  const Series ended = counted(200, [&](double row) {
    return std::round(std::max(4 * (170 - row) + 3 * random.normal(), 0.0));
  });
  CHECK(worst_error(ended, 2, 10, [](int) { return 0; }) < 10);
}

TEST_CASE("frequent spikes are signal") {
  Random random(6);
  const Series sales = daily(700, [&](double row) {
    return row == 699 ? 4 : random.uniform() < 0.08 ? 1 + random.below(5) : 0;
  });
  CHECK(near(forecast(sales, monday + 705 * day), 0.3, 0.25, 0.9, 2));
}

TEST_CASE("each series has its own scale, also one unlike those of training") {
  Random random(7);
  std::vector<Series> sizes, alike;
  for (int at = 0; at < 30; ++at) {
    sizes.push_back(
        counted(40, [&](double) { return std::pow(1.5, at) * (10 + random.normal()); }));
    alike.push_back(counted(60, Autoregression{0.7, Random(7, static_cast<std::uint64_t>(at))}));
  }
  const Baseline mixed = fit_baseline(sizes);
  for (const int at : {0, 29}) {
    const double size = std::pow(1.5, at);
    CHECK(near(forecast(mixed, sizes[at], 40), 10 * size, size, size));
    CHECK(near(forecast(mixed, sizes[at].slice(0, 1), 1), 10 * size, 3 * size, 1.4 * size, 2));
  }
  Autoregression own{0.7, Random(8)};
  const Series stranger = counted(150, [&](double) { return 50 + 5 * own(); });
  CHECK(near(forecast(fit_baseline(alike), stranger, 150), 50 + 3.5 * own.x, 2.5, 5));
}

TEST_CASE("a shift is followed, a spike is not, and the next reading tells them apart") {
  Random random(8);
  const Series calm = counted(300, [&](double) { return random.normal(); });
  const Baseline baseline = fit_baseline(calm);
  const double size = GENERATE(8.0, 40.0, 1e5);
  const auto then = [&](const std::vector<double>& values) {
    Series series = calm;
    for (const double value : values)
      series.push_back(series.times().back() + 1, std::array{Reading{0, value}});
    return forecast(baseline, series, series.times().back() + 1);
  };
  CHECK(std::abs(then({size}).mean) < 2 * then({size}).deviation);
  CHECK(near(then({size, 0.3}), 0, 0.7, 1.3, 1.7));
  CHECK(near(then({size, size + 0.3, size - 0.5}), size, 1, 1.5, 2));
}

TEST_CASE("the spread follows a lasting change, and a launch") {
  Random random(9);
  CHECK(
      near(forecast(counted(600, [&](double row) { return random.normal() * (row < 400 ? 4 : 1); }),
                    600),
           0, 0.7, 1.2));
  CHECK(near(
      forecast(counted(300, [&](double row) { return row < 260 ? 0 : 50 + 10 * random.normal(); }),
               300),
      50, 12, 10, 1.7));
}

TEST_CASE("a weak memory is learnt from 250 rows, and is gone far ahead") {
  Autoregression process{0.7, Random(10)};
  const Series series = counted(500, [&](double) { return 20 + process(); });
  const Baseline baseline = fit_baseline(series.slice(0, 250));
  BaselineFilter filter = baseline.filter();
  double excess = 0;
  for (Index row = 0; row < 499; ++row) {
    filter.observe(series.time(row), series.readings(row));
    const double best = 20 + 0.7 * (series.readings(row)[0].value - 20);
    if (row >= 249)
      excess += std::pow(filter.predict(0, series.time(row + 1)).mean - best, 2) / 250;
  }
  CHECK(excess < 0.05);
  CHECK(near(filter.predict(0, 800), 20, 1, 1.7, 1.7));
  CHECK(is_finite(filter.predict(0, 1e300).deviation));
}

TEST_CASE("repeats and closed days do not set the pace") {
  Random random(11);
  double level = 0;
  const Series triplicates = made(
      300, [](double row) { return monday + day * std::floor(row / 3) + std::fmod(row, 3); },
      [&](double row) {
        return (level += std::fmod(row, 3) == 0 ? random.normal() : 0) + 0.3 * random.normal();
      });
  CHECK(near(forecast(triplicates, monday + 100 * day), level, 0.7, 1.1));

  const auto trading_day = [](double row) {
    return monday + day * (row + 2 * std::floor(row / 5));
  };
  const Series prices = made(600, trading_day, Autoregression{1, Random(11)});
  const double last = prices.readings(599)[0].value;
  CHECK(near(forecast(prices, trading_day(600)), last, 0.3, 1, 1.25));  // a Monday
  CHECK(near(forecast(prices, trading_day(608)), last, 1.5, 3, 1.3));
}

TEST_CASE("a few rows, equal rows and huge values get an answer") {
  Random random(12);
  CHECK(near(forecast(counted(10, [&](double) { return 100 + 5 * random.normal(); }), 12), 100, 10,
             6, 2));
  CHECK(
      near(forecast(counted(2, [](double row) { return 1 + 99 * row; }), 12), 500, 1000, 1000, 20));
  CHECK(forecast(counted(50, [](double) { return 5; }), 70).mean == 5);
  for (const double size : {1e-200, 1e200}) {
    CHECK(near(forecast(counted(100, [&](double) { return size * (10 + random.normal()); }), 100),
               10 * size, size, size));
  }
}

TEST_CASE("the first and the last of many channels find each other") {
  Random random(2);
  Series wide(130);
  Eigen::ArrayXd values = Eigen::ArrayXd::Zero(130), steps(130);
  for (int row = 0; row < 150; ++row) {
    random.fill_normal(steps);
    steps[129] = steps[0] + steps[129] / 10;
    wide.push_back(row, values += steps);
  }
  const Baseline baseline = fit_baseline(wide, {.periods = std::vector<double>()});
  CHECK(baseline.choices(0).companions.channels.at(0) == 129);
  CHECK(baseline.choices(129).companions.channels.at(0) == 0);
}

TEST_CASE("companions speak for a silent sensor, and those with only a season in common do not") {
  Random random(13);
  Autoregression common{0.98, Random(14)};
  Series sensors(3), logged(2);
  for (int row = 0; row < 1500; ++row) {
    const Eigen::Vector3d noise(random.normal(), random.normal(), random.normal());
    sensors.push_back(row, noise.array() / 2 + common(),
                      std::array{row < 1000 || row % 40 < 20, true, true});
    for (const Index channel : {0, 1}) {
      if (row < 200)
        logged.push_back(monday + row * hour + 1e-3 * double(channel),
                         std::array{Reading{channel, 10 * sine(row / 24.0) + noise[channel] / 3}});
    }
  }
  const Baseline baseline = fit_baseline(sensors.slice(0, 1000));
  BaselineFilter filter = baseline.filter();
  Autoregression truth{0.98, Random(14)};
  Eigen::Array3d sums(0, 0, 0);
  for (Index row = 0; row < sensors.size(); ++row) {
    filter.observe(sensors.time(row), sensors.readings(row));
    const Estimate silent = filter.predict(0, sensors.time(row));
    const double error = silent.mean - truth();
    if (sensors.readings(row).size() == 2)
      sums += Eigen::Array3d(1, error * error, silent.deviation);
  }
  CHECK(std::sqrt(sums[1] / sums[0]) < 0.9);  // alone it would be 2.9
  CHECK(sums[2] / sums[0] < 1.6);

  const Baseline apart = fit_baseline(logged);
  logged.push_back(monday + 200 * hour, std::array{Reading{0, 10 * sine(200 / 24.0) + 0.6}});
  CHECK(near(forecast(apart, logged, monday + 200 * hour + 1e-3, 1), 10 * sine(200 / 24.0), 0.3,
             0.33));
}

TEST_CASE("the variance rises more after a fall than after a rise, where it did in training") {
  Random random(15);
  double variance = 1, price = 0;
  const Series series = counted(3000, [&](double) {
    const double move = std::sqrt(variance) * random.normal();
    variance = 0.05 + 0.85 * variance + (move < 0 ? 0.2 * move * move : 0);
    return price += move;
  });
  const Baseline baseline = fit_baseline(series);
  const auto after = [&](double move) {
    Series longer = series;
    longer.push_back(3000, std::array{Reading{0, price + move * std::sqrt(variance)}});
    return forecast(baseline, longer, 3001).deviation;
  };
  CHECK(after(-2.5) > 1.25 * after(2.5));
}

TEST_CASE("choices can be edited and given back, and bad ones are refused") {
  const Series series = counted(50, [](double row) { return 210 - 4 * row + sine(row * row / 7); });
  BaselineOptions options{.choices = fit_baseline(series).choices()};
  CHECK(forecast(series, 80, options).mean == forecast(series, 80).mean);
  options.choices[0].non_negative = false;
  CHECK(forecast(series, 80, options).mean < -60);
  options.choices[0].members.clear();
  check_error([&] { fit_baseline(series, options); }, "choices: channel 0");
  check_error([&] { fit_baseline(series, {.periods = {{-1.0}}}); }, "periods");
  check_error([&] { fit_baseline(series.slice(0, 1)); }, "nothing to learn from");
  check_error([&] { fit_baseline(Series(2001)); }, "the limit is 2000");
}

TEST_CASE("a timetable goes on by months, business days and opening hours") {
  using namespace std::chrono;
  const auto at = [](year_month_day date) {
    return day * static_cast<double>(sys_days(date).time_since_epoch().count());
  };
  const auto next = [](const std::vector<double>& times, Index count, bool calendar = true) {
    const Series series = made(
        std::ssize(times), [&](double row) { return times[static_cast<std::size_t>(row)]; },
        [](double) { return 0; });
    return Timetable(series, {.calendar = calendar}).after(times, count);
  };
  CHECK(next({at(2023y / 11 / 30), at(2023y / 12 / 31), at(2024y / 1 / 31)}, 2) ==
        std::vector{at(2024y / 2 / 29), at(2024y / 3 / 31)});
  CHECK(next({at(2022y / 12 / 30), at(2023y / 1 / 30), at(2023y / 2 / 28)}, 1) ==
        std::vector{at(2023y / 3 / 30)});
  CHECK(next({at(1960y / 1 / 1), at(1960y / 4 / 1), at(1960y / 7 / 1)}, 2) ==
        std::vector{at(1960y / 10 / 1), at(1961y / 1 / 1)});
  CHECK(next({0, 0.5, 1.5, 2}, 2, false) == std::vector{2.5, 3.0});
  std::vector<double> days, hours;
  for (int date = 0; date < 26; ++date) {
    if (date % 7 < 5) days.push_back(monday + date * day);
    for (int open = 9; date % 7 < 5 && open < 17; ++open)
      hours.push_back(days.back() + open * hour);
  }
  CHECK(next(days, 2) == std::vector{monday + 28 * day, monday + 29 * day});
  CHECK(next(hours, 1) == std::vector{monday + 28 * day + 9 * hour});
}

}  // namespace sigrep::test
