#include <sigrep/data/scalers.hpp>
#include <sigrep/data/windows.hpp>

#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

/// Channel 0 counts the rows, and channel 1 is seen once, in row 2.
Series counting(Index rows) {
  Series series(2);
  for (Index row = 0; row < rows; ++row) {
    const auto time = static_cast<double>(row);
    series.push_back(time, Eigen::Vector2d(time, 7), std::array{true, row == 2});
  }
  return series;
}

}  // namespace

TEST_CASE("a series keeps what is observed, and a refused row changes nothing") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  Series series(2);
  series.push_back(1, Eigen::Vector2d(nan, 4), std::array{false, true});
  check_error([&] { series.push_back(1, Eigen::Vector2d(1, 2)); }, "times must increase");
  check_error([&] { series.push_back(nan, Eigen::Vector2d(1, 2)); }, "finite time");
  check_error([&] { series.push_back(2, Eigen::Vector2d(1, nan)); }, "observation 1, channel 1");
  check_error([&] { series.push_back(2, Eigen::Vector3d(1, 2, 3)); }, "expected 2 channels");
  check_error([&] { series.push_back(2, std::array{Reading{1, 0}, Reading{1, 0}}); },
              "must increase");
  check_error([&] { series.slice(0, 2); }, "not within");
  REQUIRE(series.size() == 1);
  REQUIRE(series.readings(0).size() == 1);
  CHECK(series.readings(0)[0].value == 4);
  CHECK(series.rows_until(1) == 1);
  CHECK(series.rows_until(1, true) == 0);
}

TEST_CASE("a feed is split in time, and a panel by series") {
  const Series feed = counting(100);
  const Split in_time = hold_out(feed, 0.2);
  CHECK(in_time.train[0].size() == 80);
  CHECK(in_time.held_out[0].size() == 100);
  CHECK(in_time.held_out[0].first_scored() == 80);

  std::vector<Series> panel;
  for (Index rows = 0; rows <= 40; ++rows) panel.push_back(counting(rows));
  const Split by_series = hold_out(panel, 0.25, 1);
  CHECK(by_series.held_out.size() == 10);
  std::vector<Series> both = by_series.train;
  both.insert(both.end(), by_series.held_out.begin(), by_series.held_out.end());
  CHECK(detail::sorted_lengths(both) == detail::sorted_lengths(panel));
}

TEST_CASE("holding out leaves a panel a panel, and something to forecast on both sides") {
  const std::vector<Series> few(17, counting(30));
  CHECK_FALSE(is_feed(hold_out(few, 0.2).train));

  std::vector<Series> mostly_single(59, counting(1));
  mostly_single.push_back(counting(200));
  const Split split = hold_out(mostly_single, 0.2);
  REQUIRE(split.held_out.size() == 1);
  CHECK(split.held_out[0].first_scored() == 160);
}

TEST_CASE("sliding windows reach the last row, and carry rare channels") {
  const Series series = counting(25);
  const std::vector<Window> windows = sliding_windows(series, 10, 6);
  REQUIRE(windows.size() == 4);
  CHECK(windows[2].first == 12);
  CHECK(windows[3].first == 15);
  CHECK(windows[3].last == 25);
  CHECK(windows[0].carried.known.sum() == 0);
  CHECK(windows[3].carried.value == Eigen::Vector2d(14, 7));
  CHECK(windows[3].carried.time == Eigen::Vector2d(14, 2));
}

TEST_CASE("staggered windows score each row once, from at least half a window of history") {
  const Series series = counting(100);
  const auto [rows, span] = GENERATE(std::pair(10, 1e9), std::pair(1000, 9.5));
  Index next = 0;
  for (const Window& window : staggered_windows(series, 100, rows, span)) {
    CHECK(window.first_scored == next);
    CHECK(window.first_hidden - window.first <= 10);
    CHECK((window.first == 0 || window.first_scored - window.first >= 5));
    next = window.last;
  }
  CHECK(next == 100);
}

TEST_CASE("scales ignore a wild value, and tell a walk from noise") {
  Random random(1);
  Series series(5);
  double walk = 0;
  for (Index row = 0; row < 2000; ++row) {
    const double ph = row == 50 ? 735 : 7.4 + 0.1 * random.normal();
    series.push_back(
        2.0 * static_cast<double>(row),
        std::array{Reading{0, ph}, Reading{1, walk += random.normal()}, Reading{2, 3}});
  }
  const ChannelScales scales = fit_channel_scales(series, 5);
  CHECK(std::abs(scales.centre[0] - 7.4) < 0.01);
  CHECK(std::abs(scales.spread[0] - 0.1) < 0.01);
  CHECK(std::abs(scales.step[0] - 0.141) < 0.015);
  CHECK(std::abs(scales.step[1] - 1) < 0.05);
  CHECK(scales.gap[1] == 2);
  CHECK(scales.wanders.head(3) == Eigen::Vector3<Index>(0, 1, 0));
  CHECK(scales.centre[2] == 3);
  CHECK(scales.spread[2] + scales.step[2] == 0);
  CHECK(scales.count[3] == 0);
}
