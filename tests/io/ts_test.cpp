#include <sigrep/io/ts.hpp>
#include <string>

#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

TEST_CASE("a .ts file reads the same however it was saved") {
  const std::string text = GENERATE(as<std::string>{},
                                    "# about\n@problemName x\n@dimensions 2\n@classLabel true up "
                                    "down\n@data\n1,2,3:4,?,-6:down\n7:8:up\n",
                                    "\xEF\xBB\xBF@CLASSLABEL\tTRUE  Up  Down \r\n\r\n@Data\r\n1, "
                                    "2.0, +3 : 4e0, NaN, -6 : DOWN \r\n\r\n7:8:Up",
                                    "% about\r@equalLength false\r@seriesLength 3\r@classLabel "
                                    "true up down\r@data\r1,2,3:4,?,-6:down\r7:8:up\r");
  io::LabelledSeries data = io::parse_ts(text);
  CHECK(data.classes == std::vector<std::string>{"up", "down"});
  REQUIRE(data.labels == std::vector{1, 0});
  CHECK_FALSE(is_finite(std::exchange(data.series[0](1, 1), 5)));
  CHECK(data.series[0] == RowMatrix<double>{{1, 4}, {2, 5}, {3, -6}});
  CHECK(data.series[1] == RowMatrix<double>{{7, 8}});
}

TEST_CASE("time stamps put the channels of a .ts file on common rows") {
  io::LabelledSeries data = io::parse_ts(
      "@timeStamps true\n@classLabel true a\n@data\n"
      "(1970-01-01 00:01:00,1), (1970-01-02,2):(1970-01-01 "
      "00:01:00,3):a\n(5,1),(-2.5,2):(5,3),(-2.5,4):a\n");
  CHECK(data.times == std::vector<std::vector<double>>{{60, 86400}, {-2.5, 5}});
  CHECK_FALSE(is_finite(std::exchange(data.series[0](1, 1), 4)));
  CHECK(data.series[0] == RowMatrix<double>{{1, 3}, {2, 4}});
  CHECK(data.series[1] == RowMatrix<double>{{2, 4}, {1, 3}});
  CHECK(io::read_ts(SIGREP_TEST_DIR "/io/exports/time-stamps.ts").labels.size() == 10);
}

TEST_CASE("a .ts file may lack labels and a length") {
  for (const char* line : {"1,2:3,4", "1,2:3,4:"}) {
    const io::LabelledSeries data =
        io::parse_ts(concat("@seriesLength -1\n@classLabel false\n@data\n", line));
    CHECK(data.labels.empty());
    CHECK(data.series.at(0) == RowMatrix<double>{{1, 3}, {2, 4}});
  }
}

TEST_CASE("a bad .ts file is refused with its place and cause") {
  const auto refused = [](const std::string& text, const std::string& cause) {
    check_error([&] { io::parse_ts(text, "a.ts"); }, cause);
  };
  const std::string header = "@equalLength true\r\n@classLabel true a b\r\n@data\r\n1,2:3,4:a\r\n";
  refused(header + "1,2:3,x:a",
          "a.ts, line 5: channel 2, value 2: expected a finite number or ?, got \"x\"");
  refused(header + "1,2:3,1e999:a", "expected a finite number");
  refused(header + "1,2:3,:a", "channel 2, value 2");
  refused(header + "1,2,0:3,4,0:a", "channel 1 has 3 values, expected 2");
  refused(header + "1,2:3,4", "expected 2 channels and a class");
  refused(header + "1,2:3,4:c", "the class \"c\" is not among \"a\", \"b\"");
  refused("@timeStamps true\n" + header, "channel 1, value 1: expected (time,value)");
  const std::string stamped = "@timeStamps true\n@classLabel false\n@data\n";
  refused(stamped + "(0,1),(0,2)", "value 2: its time is repeated");
  refused(stamped + "(0,1),(1,2", "not closed");
  refused(stamped + "(soon,1)", "as its time, got \"soon\"");
  std::string sparse = stamped + "(0,1)";
  for (int time = 1; time <= 1000; ++time) sparse += concat(":(", time, ",1)");
  refused(sparse, "limit of 1000 cells");
  refused("@data\n1:2\n", "'@classLabel false'");
  refused(std::string("@\0d\0", 4), "not UTF-8");
  refused("@dimensions 99999999999999999999\n", "positive whole number");
  refused("@targetLabel true\n@data\n1:2\n", "@classLabel true");
  refused("@classLabel true a A\n", "listed twice");
  refused("1,2,3\n", "line 1: expected a # comment or an @ header");
  refused("", "expected a line @data");
}
