// The files in exports/ are made up, in the shape of real exports.

#include <sigrep/io/read_series.hpp>

#include "support/test.hpp"

namespace sigrep::test {
namespace {

constexpr double hour = 3600, day = 86400;
constexpr double start = 1641168000;  // 2022-01-03

io::SeriesTable read_export(const std::string& file, const std::string& time = "ds",
                            const std::string& encoding = "") {
  return io::read_series(SIGREP_TEST_DIR "/io/exports/" + file + ".csv",
                         {.time = time, .format = {.encoding = encoding}});
}

/// Checks the number of rows, the first and last time, and the last value.
void check_rows(const io::SeriesTable& table, Index rows, double first, double last,
                double value = 23.18) {
  REQUIRE(table.channels.size() == 1);
  const Series& series = table.series.at(0);
  REQUIRE(series.size() == rows);
  CHECK(series.time(0) == first);
  CHECK(series.time(rows - 1) == last);
  CHECK(series.readings(rows - 1)[0].value == value);
}

}  // namespace

TEST_CASE("exports with their own spellings of time") {
  check_rows(read_export("compact-hours"), 200, start, start + 199 * hour, 9.66);
  check_rows(read_export("compact-minutes"), 200, start, start + 199 * hour, 9.66);
  check_rows(read_export("compact-months"), 120, 1388534400, 1701388800, 338);
  check_rows(read_export("offsets"), 40, 1704034800, 1704034800 + 39 * day, 92.95);
  check_rows(read_export("grouped-times", "t"), 3, 999, 1001, 3.5);
  check_rows(read_export("date-and-time", "ds,Time"), 72, start, start + 71 * hour);
  check_rows(read_export("date-in-parts", "year,month,day,hour"), 72, start, start + 71 * hour);
  check_rows(read_export("quarters"), 72, 946684800, 1506816000);
  check_rows(read_export("month-names"), 72, 1643673600, 1830297600);
}

TEST_CASE("exports with gaps, other rows, no names or another encoding") {
  const double end = start + 71 * day;
  check_rows(read_export("dot-for-missing"), 70, start, end);
  check_rows(read_export("stars-for-missing"), 69, start + day, end);
  check_rows(read_export("no-header", "1"), 72, start, end);
  CHECK(read_export("no-header", "1").channels[0] == "2");
  check_rows(read_export("unnamed-index", "1"), 72, start, end);
  check_rows(read_export("utf-16", "ds", "UTF-16"), 72, start, end);
  check_rows(read_export("windows-1252", "ds", "windows-1252"), 72, start, end);
  CHECK(read_export("windows-1252", "ds", "cp1252").channels[0] == "Temp (\u00b0C)");
  for (const auto& [file, time, rows, lines] :
       {std::tuple{"three-row-header", "Date", 72, "lines 1, 2"},
        {"units-row", "ds", 72, "line 2"},
        {"footer", "ds", 72, "line 75"},
        {"blank-time", "ds", 71, "line 31"}}) {
    const io::SeriesTable table = read_export(file, time);
    check_rows(table, rows, start, end);
    CHECK(table.notes.at(0).ends_with(lines));
  }
}

TEST_CASE("exports that are refused with their cause") {
  check_error([] { read_export("past-midnight"); }, "need a date");
  check_error([] { read_export("date-and-time"); }, "\"ds,Time\"");
  check_error([] { read_export("date-in-parts", "year"); }, "\"year,month,day,hour\"");
  check_error([] { read_export("windows-1252"); },
              "windows-1252.csv, line 1: the text is not UTF-8");
  check_error([] { read_export("utf-16"); }, "state the encoding");
  check_error([] { read_export("zone-word"); }, "ends in \"DST\"");
  check_error([] { read_export("years-across"); }, "transpose");
  check_error([] { read_export("years-across", "id"); }, "transpose");
}

}  // namespace sigrep::test
