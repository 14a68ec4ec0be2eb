#include <limits>
#include <sigrep/io/frame.hpp>

#include "io/csv_text.hpp"

namespace sigrep::test {
namespace {

using io::ColumnKind;
using FrameColumn = std::vector<double>;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("a frame gives the series of the same table as text") {
  const FrameColumn id{1, 0, 1, 1, 0}, time{20240102, 20240101, 20240101, 20240102, 20240103},
      x{4, no_value, 0.5, 6, -1}, kind{0, 1, no_value, 0, 1};
  const io::Frame frame({{"ID", id, ColumnKind::words, {"b", "a"}},
                         {"t", time},
                         {"x", x},
                         {"kind", kind, ColumnKind::words, {"shop", "stall"}},
                         {"photo", {}, ColumnKind::other}});
  const std::string text =
      "ID,t,x,kind,photo\na,20240102,4,shop,p\nb,20240101,,stall,p\na,20240101,0.5,,p\n"
      "a,20240102,6,shop,p\nb,20240103,-1,stall,p\n";
  const io::SeriesLayout layout{.time = "t", .id = "id", .statics = {"kind"}};
  const io::SeriesTable table = io::read_series(frame, layout);
  CHECK(listed(table) == "a: 1704067200 0=0.5 1704153600 0=5;b: 1704240000 0=-1;");
  CHECK(listed(table) == listed(text, layout));
  CHECK(table.statics == read(text, layout).statics);
  CHECK(table.notes.size() == 2);  // the photos, and the repeat

  const io::SeriesLayout long_form{.time = "t", .name = "kind", .value = "x"};
  check_error([&] { io::read_series(frame, long_form); },
              "frame, row 2, column \"kind\": the name is missing");
}

TEST_CASE("a frame's dates and durations are taken as they are") {
  const FrameColumn time{5, 1.7e9}, x{1, 2};
  const auto read_as = [&](ColumnKind kind, const io::CsvFormat& format) {
    return io::read_series(io::Frame({{"t", time, kind}, {"x", x}}),
                           {.time = "t", .format = format});
  };
  CHECK(read_as(ColumnKind::dates, {}).clock == io::Clock::calendar);
  CHECK(read_as(ColumnKind::durations, {}).clock == io::Clock::plain);
  CHECK(read_as(ColumnKind::dates, {.usual_zones = {3600}}).series[0].time(0) == -3595);
  check_error([&] { read_as(ColumnKind::dates, {.usual_zones = {0, 3600}}); }, "no zone");
  check_error([&] { read_as(ColumnKind::dates, {.clock = io::Clock::plain}); }, "expected numbers");
}

TEST_CASE("a frame's faults name their row") {
  const FrameColumn counts{0, 1}, gap{0, no_value},
      endless{0, std::numeric_limits<double>::infinity()};
  const auto refused = [](const io::FrameColumn& time, const io::FrameColumn& x,
                          const char* cause) {
    check_error([&] { io::read_series(io::Frame({time, x}), {.time = "t", .channels = {"x"}}); },
                cause);
  };
  refused({"t", gap}, {"x", counts}, "row 1, column \"t\": the time is missing");
  refused({"t", counts}, {"x", endless},
          "row 1, column \"x\": expected a finite number, got \"inf");
  refused({"t", counts}, {"x", counts, ColumnKind::words, {"1.5", "five"}}, "row 1, column \"x\"");
  refused({"t", counts, ColumnKind::words, {"2024-01-31", "2024-02-31"}}, {"x", counts},
          "row 1, column \"t\": expected a time of the form %Y-%m-%d");
  refused({"t", counts}, {"x", counts, ColumnKind::words, {"one"}},
          "not a place among its 1 words");
  refused({"t", counts}, {"x", std::span(counts).first(1)}, "expected 2 values, got 1");
  refused({"t", counts}, {"x", {}, ColumnKind::other}, "neither numbers");
}

}  // namespace
}  // namespace sigrep::test
