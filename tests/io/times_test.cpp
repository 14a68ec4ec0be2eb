// Expected times in seconds since 1970 come from `date -u +%s`.

#include "io/csv_text.hpp"

namespace sigrep::test {

TEST_CASE("dates and epoch times become seconds since 1970") {
  using Cells = std::vector<std::string>;
  const Cells days = GENERATE(
      Cells{"2024-02-01", "2024-02-13"}, Cells{"01/02/2024", "13/02/2024"},
      Cells{"2/1/2024", "2/13/2024"}, Cells{"2/1/24", "2/13/24"}, Cells{"1.2.2024", "13.2.2024"},
      Cells{"2024/02/01", "2024/02/13"}, Cells{"1 Feb 2024", "13 February 2024"},
      Cells{"Feb 1, 2024", "Feb 13, 2024"}, Cells{"01-FEB-24", "13-Feb-24"},
      Cells{"20240201", "20240213"}, Cells{"2024-02-01T00:00:00Z", "2024-02-13 00:00"},
      Cells{"2024-02-01T05:30+05:30", "2024-02-12 16:00:00.000 -0800"},
      Cells{"2/1/2024 12:00 AM", "2/13/2024, 12:00:00 am"}, Cells{"1706745600", "1707782400"},
      Cells{"1706745600000", "1707782400000"}, Cells{"1706745600000000", "1.7077824e15"},
      Cells{"1706745600000000000", "1707782400000000000"}, Cells{"2024020100", "2024021300"},
      Cells{"202402010000", "202402130000"}, Cells{"20240201000000", "20240213000000"},
      Cells{"20,240,201", "20,240,213"}, Cells{"2.024.020.100", "2.024.021.300"},
      Cells{"20240201.0", "20240213.0"}, Cells{"20240201T000000Z", "20240213T0130+0130"},
      Cells{"20240201 00", "20240213_0000"}, Cells{"20240201000000Z", "20240213010000+01"},
      Cells{"2024-Feb-01", "2024-feb-13"},
      Cells{"Thu, 01 Feb 2024 00:00:00 GMT", "Tue, 13 Feb 2024 01:00:00 +0100 CET"},
      Cells{"February 1st, 2024", "February 13th, 2024"}, Cells{"01FEB2024", "13FEB2024"},
      Cells{"2024-W05-4", "2024-W07-2"}, Cells{"2024-01-31 24:00Z", "2024-02-13 2:00 UTC+2"});
  CAPTURE(days);
  CHECK(times_of(days) == std::vector<double>{1706745600, 1707782400});
  CHECK(read("t\tx\n" + days[1] + "\t1\n").clock == io::Clock::calendar);
}

TEST_CASE("times of day, months and plain numbers") {
  CHECK(times_of({"2024-02-01 1:02:03.25 PM"}) == times_of({"1706792523250"}));
  CHECK(times_of({"1969-12", "1970-02"}) == std::vector<double>{-31 * 86400, 31 * 86400});
  CHECK(times_of({"0:07", "47:59:30,5"}) == std::vector<double>{420, 172770.5});
  CHECK(times_of({"20240131", "20240132"}) == std::vector<double>{20240131, 20240132});
  CHECK(times_of({"0", "1706745600000"}) == std::vector<double>{0, 1706745600000});
  CHECK(times_of({"1706745600000"}, {.clock = io::Clock::plain})[0] == 1706745600000);
  check_error([] { times_of({"2024-02-01"}, {.clock = io::Clock::plain}); }, "expected a number");
  check_error([] { times_of({"45323"}, {.clock = io::Clock::calendar}); }, "expected a date");
}

TEST_CASE("months and quarters start on their first day") {
  using Cells = std::vector<std::string>;
  const Cells cells =
      GENERATE(Cells{"202310", "202401"}, Cells{"10/2023", "1/2024"}, Cells{"2023M10", "2024M01"},
               Cells{"Oct-23", "Jan-24"}, Cells{"October 2023", "JANUARY 2024"},
               Cells{"2023 Oct", "2024-jan"}, Cells{"Oct '23", "Jan. 24"},
               Cells{"2023Q4", "2024q1"}, Cells{"2023-Q4", "2024 Q1"}, Cells{"Q4 2023", "Q1/2024"},
               Cells{"4Q23", "1Q24"}, Cells{"4Q2023", "1Q 2024"});
  CAPTURE(cells);
  CHECK(times_of(cells) == std::vector<double>{1696118400, 1704067200});
  CHECK(times_of({"185012", "185101"}) == std::vector<double>{-3757968000, -3755289600});
  CHECK(times_of({"202312", "202401"}, {.clock = io::Clock::plain})[1] == 202401);
  check_error([] { times_of({"2023Q4", "2023Q5"}); }, "line 3");
  check_error([] { times_of({"Jan-30", "Jan-31", "Feb-01", "Feb-02"}); }, "a day or a year");
}

TEST_CASE("a stated format is honoured in all its fields") {
  const auto [format, cell, seconds] = GENERATE(
      table<std::string, std::string, double>({{"%Y%m%d%H", "2024020113", 46800},
                                               {"%d/%m/%Y %H:%M", "01/02/2024 13:05", 47100},
                                               {"%d/%m/%Y %H:%M", "01/02/2024", 0},
                                               {"%d/%m/%Y", "1/2/2024 13:05", 47100},
                                               {"%D", "02/01/24", 0},
                                               {"%Y%j", "2024032", 0},
                                               {"%Y-%j %Hh%M", "2024-32 1h30", 5400},
                                               {"%F %T.%f", "2024-02-01 00:00:01.25", 1.25},
                                               {"%FT%T%z", "2024-02-01T00:00:01.5-0100", 3601.5},
                                               {"%H:%M %d.%m.%y %z", "01:00 01.02.24 -01:00", 7200},
                                               {"%-m/%-d/%Y %I:%M %p", "2/1/2024 12:30 am", 1800},
                                               {"%a %b %e %T %Y", "Thu Feb  1 00:00:07 2024", 7},
                                               {"%Y-%d-%m", "2024-01-02", 0},
                                               {"%d/%m/%Y", "2024-02-01", 0},
                                               {"%y%m%d%H%M", "2402010001", 60},
                                               {"%s", "1706745601", 1},
                                               {"day %j of %Y", "day 32 of 2024", 0}}));
  CAPTURE(format, cell);
  CHECK(times_of({cell}, {.date_format = format})[0] == 1706745600 + seconds);
}

TEST_CASE("a stated format that does not fit is refused") {
  check_error([] { times_of({"2023366"}, {.date_format = "%Y%j"}); }, "of the form %Y%j");
  check_error([] { times_of({"2024020125"}, {.date_format = "%Y%m%d%H"}); }, "line 2");
  check_error([] { times_of({"1/2"}, {.date_format = "%d/%m"}); }, "has no year");
  check_error([] { times_of({"1"}, {.date_format = "%Y%K"}); }, "unknown field %K");
  CHECK(times_of({"2030010100"}, {.date_format = "%s"})[0] == 2030010100);
  CHECK(times_of({"093000"}, {.date_format = "%H%M%S"})[0] == 34200);
}

TEST_CASE("an epoch's unit is chosen for the whole column") {
  const io::CsvFormat calendar{.clock = io::Clock::calendar};
  CHECK(times_of({"9e10", "2e11"}, calendar) == std::vector<double>{9e7, 2e8});
  CHECK(times_of({"-2e11", "0", "1000"}, calendar) == std::vector<double>{-2e8, 0, 1});
  check_error([&] { times_of({"1706745600", "1706745601000"}, calendar); }, "another unit");
}

TEST_CASE("times follow the file's decimal mark") {
  CHECK(listed("t\tx\ty\n1.000\t1\t0,5\n", {.channels = {"x"}}) == ": 1000 0=1;");
  CHECK(listed("t;x\n1.000;0.5\n") == ": 1 0=0.5;");
  const io::CsvFormat like_other = read("t;x\n999;0,5\n").followed_by();
  check_error([&] { times_of({"1.000"}, like_other); }, "ambiguous");
}

TEST_CASE("a time without a zone is in that of the other file, if that has just one") {
  const std::string tokyo = "t,x\n2024-01-01 00:00+09:00,1\n";
  CHECK(times_of({"2024-02-01", "2024-02-01 00:00Z"}, read(tokyo).followed_by()) ==
        std::vector<double>{1706745600 - 9 * 3600, 1706745600});
  CHECK(times_of({"1706745600"}, read(tokyo).followed_by())[0] == 1706745600);
  const io::CsvFormat unclear = read(tokyo + "2024-07-01 00:00+10:00,1\n").followed_by();
  check_error([&] { times_of({"2024-02-01"}, unclear); }, "has no zone");
}

TEST_CASE("several columns make one time") {
  const auto time = [](const std::string& names, const std::string& cells) {
    return read(names + ",x\n" + cells + ",1\n", {.time = names}).series[0].time(0) - 1704067200;
  };
  CHECK(time("d,h", "13/01/2024,1:02:03 PM") == 12 * 86400 + 46923);
  CHECK(time("d,h", "20240101,0930") == 34200);
  CHECK(time("d,h,m", "2024-01-01,9,5") == 32700);
  CHECK(time("d,h,zone", "2024-01-01,09:00,+01:00") == 28800);
  CHECK(time("y,m,d,h,mi,s", "2024,1,2,3,4,5.5") == 86400 + 11045.5);
  CHECK(time("y,m", "2024,Feb") == 31 * 86400);
  CHECK(time("Day,Month,Year", "2,1,2024") == 86400);
  CHECK(time("time,date", "1:00,2024-01-01") == 3600);
  CHECK(time("year,doy", "2024,2") == 86400);
  CHECK(time("year,quarter", "2024,2") == 91 * 86400);
  CHECK(listed("\"a,b\",a,b\n5,1,2\n", {.time = "a,b"}) == ": 5 0=1 1=2;");
  CHECK(listed("1970-01-01,00:01,7\n", {.time = "1,2"}) == ": 60 0=7;");
  check_refused("d,h,x\n2024-01-01,25,1\n", "line 2", {.time = "d,h"});
}

TEST_CASE("a part of a time is not taken for the whole") {
  check_refused("t,at,x\n2024-01-01,9:00,1\n2024-01-01,10:00,2\n", "name the time as \"t,at\"");
  CHECK(listed("t,sunrise,x\n1,9:00,1\n1,9:00,3\n2,9:01,5\n") == ": 1 0=2 2 0=5;");
  check_refused("t,x\n23:00,1\n23:30,1\n0:00,1\n", "pass midnight");
  check_refused("t,x\n0:30,1\n0:00,1\n23:30,1\n", "pass midnight");
  CHECK_NOTHROW(read("t,x\n23:00,1\n23:30,1\n0:30,1\n0:00,1\n"));
  CHECK_NOTHROW(read("t,id,x\n23:00,a,1\n23:30,a,1\n0:00,b,1\n", {.id = "id"}));
  CHECK_NOTHROW(read("t,n,v\n23:00,a,1\n23:30,a,1\n0:00,b,1\n", {.name = "n", .value = "v"}));
}

}  // namespace sigrep::test
