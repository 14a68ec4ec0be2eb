#include <sigrep/io/read_series.hpp>

#include "support/test.hpp"

namespace sigrep::test {
namespace {

io::SeriesTable read(const std::string& text, io::SeriesLayout layout = {}) {
  if (layout.time.empty()) layout.time = "t";
  return io::read_series(io::Csv(text, "f.csv", {layout.time}), layout);
}

/// Every reading, exactly, as "id: time channel=value ...".
std::string listed(const std::string& text, const io::SeriesLayout& layout = {}) {
  const io::SeriesTable table = read(text, layout);
  std::string list;
  for (std::size_t i = 0; i < table.series.size(); ++i) {
    list += table.ids[i] + ':';
    for (Index row = 0; row < table.series[i].size(); ++row) {
      list += ' ' + io::csv_cell(table.series[i].time(row));
      for (const auto& [channel, value] : table.series[i].readings(row)) {
        list += concat(' ', channel, '=', io::csv_cell(value));
      }
    }
    list += ';';
  }
  return list;
}

/// The times of a file with these cells in its time column.
std::vector<double> times_of(const std::vector<std::string>& cells,
                             const io::CsvFormat& format = {}) {
  std::string text = "t\tx\n";
  for (const std::string& cell : cells) text += cell + "\t1\n";
  const io::SeriesTable table = read(text, {.format = format});
  return {table.series[0].times().begin(), table.series[0].times().end()};
}

void check_refused(const std::string& text, const std::string& cause,
                   const io::SeriesLayout& layout = {}) {
  check_error([&] { read(text, layout); }, cause);
}

}  // namespace

TEST_CASE("a file as people save it reads like a clean one") {
  const std::string text = GENERATE(
      "t,a,b\n0.5,1234.5,\n2,-0.25,7\n", "t;a;b\n0.5;1234.5;\n2;-0.25;7",
      "t\ta\tb\n0.5\t1234.5\t\n2\t-0.25\t7\n", "t;a;b\n0,5;1234,5;\n2;-0,25;7\n",
      "t;a;b\n0,5;1.234,5;\n2;-0,25;7\n", "t;a;b\n0.5;1\u00a0234,5;\n2;\u22120,25;7\n",
      "t,a,b\n\"0,5\",\"1234,5\",\n2,\"-0,25\",7\n", "t,a,b\n.5,\"1,234.5\",null\n2,-25e-2,+7\n",
      "\"t\",\"a\",\"b\"\n\"0.5\",\"1234.5\",\"\"\n\"2\", \"-0.25\" ,\"7\"\n",
      "\xEF\xBB\xBFt,a,b\r\n0.5,1234.5,NA\r\n2,-0.25,7\r\n", "t,a,b\r0.5,1234.5,N/A\r2,-0.25,7\r",
      "\nt,a,b\n\n0.5,1234.5,NaN\n  \n,,\n2,-0.25,7\n3,,nan\n\n",
      "Rates, by day; \"final\" export\nt,2024\n\nt,a,b\n0.5,1234.5,\n2,-0.25,7\n",
      "sep=;\nt;a;b\n0.5;1234.5;\n2;-0.25;7\n", "t,a,b,\n0.5,1234.5,,\n2,-0.25,7,\n",
      "T , A , B\n0.5 , 1234.5 , \n2 , -0.25 , 7\n", "t,a,b\n2,-0.25,7\n0.5,1234.5,\n",
      ",t,a,note,b\n0,0.5,1234.5,\"two\nlines\",\n1,2,-0.25,5\" pipe,7\n");
  CAPTURE(text);
  const std::string clean = ": 0.5 0=1234.5 2 0=-0.25 1=7;";
  CHECK(listed(text, {.channels = {"a", "b"}}) == clean);
  if (text.find("note") == text.npos) CHECK(listed(text) == clean);
}

TEST_CASE("long form equals wide form, and ids are sorted") {
  const std::string wide = listed("id,t,a,b\n10,0,1,2\n9,1,,3\n8,5,,\n10,1,4,\n", {.id = "id"});
  CHECK(wide == "8:;9: 1 1=3;10: 0 0=1 1=2 1 0=4;");
  const std::string text = "t,id,n,v\n0,10,b,2\n1,9,B,3\n1,10,a,4\n5,8,a,NA\n0,10,a,1\n";
  CHECK(listed(text, {.id = "id", .name = "n", .value = "v"}) == wide);
  CHECK(listed(text, {.channels = {"b", "c"}, .name = "n", .value = "v"}) == ": 0 0=2 1 0=3;");
  CHECK(read("id,t,x\n\"a \"\"b\"\", c\",0,1\n", {.id = "id"}).ids[0] == "a \"b\", c");
  CHECK(io::csv_cell("=SUM(A1)") == "'=SUM(A1)");
  CHECK(io::csv_cell("-1.5e-3") == "-1.5e-3");
  CHECK(io::csv_cell("a \"b\", c") == "\"a \"\"b\"\", c\"");
}

TEST_CASE("readings that share a time are averaged, whatever their order") {
  CHECK(listed("t,a,b\n1,1,\n1,,5\n1,2,\n1,6,\n") == ": 1 0=3 1=5;");
  CHECK(listed("t,a\n1,0.1\n1,1e9\n1,0.3\n") == listed("t,a\n1,0.3\n1,0.1\n1,1e9\n"));
  CHECK(read("t,a\n1,1\n1,2\n").notes[0].find("averaged") != std::string::npos);
}

TEST_CASE("a column of words is left out with a note, unless it is asked for") {
  const io::SeriesTable table = read("t,city,x\n0,Oslo,1\n1,,2\n");
  CHECK(table.channels == std::vector<std::string>{"x"});
  CHECK(table.notes[0] == "f.csv: the column \"city\" holds text and was left out");
  check_refused("t,city,x\n0,Oslo,1\n", "line 2, column \"city\"", {.channels = {"city"}});
}

TEST_CASE("a likely slip in an id gets a note") {
  std::string text = "id,t,x\n";
  for (int row = 0; row < 20; ++row) text += concat("anna,", row, ",1\n");
  CHECK(read(text, {.id = "id"}).notes.empty());
  for (const char* rows : {"anna.,0,1\n", "Anna,0,1\nAnna,1,1\n"}) {
    CHECK(read(text + rows, {.id = "id"}).notes.at(0).find("spelling") != std::string::npos);
  }
}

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
      Cells{"1706745600000000000", "1707782400000000000"});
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
  CHECK(times_of({"1706745600", "9e12"}, {.clock = io::Clock::calendar})[0] == 1706745600);
  check_error([] { times_of({"2024-02-01"}, {.clock = io::Clock::plain}); }, "expected a number");
  check_error([] { times_of({"45323"}, {.clock = io::Clock::calendar}); }, "expected a date");
}

TEST_CASE("one odd cell does not change what a column is") {
  check_error([] { times_of({"20230226", "20230227", "20230228", "20230229", "20230301"}); },
              "line 5");
  check_error([] { times_of({"20230501", "20230431"}, {.clock = io::Clock::calendar}); }, "line 3");
  CHECK(listed("t,x\n0,\u22121.5\n1,0.5\n") == ": 0 0=-1.5 1 0=0.5;");
}

TEST_CASE("what is ambiguous is refused with the reason, and an option settles it") {
  check_error([] { times_of({"01/01/2024", "01/02/2024"}); },
              "line 3, column \"t\": \"01/02/2024\" is ambiguous");
  CHECK(times_of({"01/02/2024"}, {.date_format = "%d/%m/%Y"})[0] == 1706745600);
  const io::CsvFormat like_other{.usual_dates = read("t,x\n2/13/2024,1\n").date_format};
  for (const char* day : {"02/01/2024", "1 Feb 2024"}) {
    CHECK(times_of({day}, like_other)[0] == 1706745600);
  }
  check_error([] { times_of({"01/02/2024"}, {.usual_dates = "%Y-%m-%d"}); }, "ambiguous");
  check_error([] { times_of({"13/01/2024", "01/13/2024"}); }, "line 3");
  check_error([] { times_of({"2024-02-01 10:00+01:00", "2024-02-01 11:00"}); }, "zone");
  check_refused("t;x\n0;1.234\n", "\"1.234\" is ambiguous");
  check_refused("t,x\n0,\"1,234\"\n", "\"1,234\" is ambiguous");
  CHECK(listed("t;x\n0;1.234\n", {.format = {.decimal = '.'}}) == ": 0 0=1.234;");
  CHECK(listed("t;x;y\n0;1.234;0,5\n") == ": 0 0=1234 1=0.5;");
  CHECK(listed("t;x\n0;1.234\n1;0.5\n") == ": 0 0=1.234 1 0=0.5;");
}

TEST_CASE("an error names the file, the line and the column") {
  for (const std::string cell : {"abc", "inf", "1e999", "12 kg", "--1", "1.2.3", "#DIV/0!"}) {
    check_refused("title\nt,x\n0,1\n\n1," + cell + "\n",
                  "f.csv, line 5, column \"x\": expected a finite number, got \"" + cell);
  }
  check_refused("t,n,x\n0,\"a\nb\",1\n1,c,?\n", "line 4, column \"x\"");
  check_refused("t,x\n0,1\n,2\n", "line 3, column \"t\": the time is missing");
  check_refused("t,x\n2023-02-28,1\n2023-02-29,2\n", "line 3, column \"t\"");
  check_refused("t,x\n2023-02-28 25:00,1\n", "line 2, column \"t\"");
  check_refused("t,x\nsoon,1\n", "expected a number or a date");
  check_refused("t,x,y\n0,1,2\n1,1", "line 3, column \"y\": the row ends");
  check_refused("t,x,\n0,1,5\n", "line 2, column \"x\": the row goes on");
  check_refused("t;x\n0;1,5\n1;2.5\n", "decimal mark ','");
  check_refused("time,x\n0,1\n",
                "line 1: no column is named \"t\"; the columns are \"time\", \"x\"");
  check_refused("t,x,x\n0,1,2\n", "more than one column");
  check_refused("t,x\n0,1\n", "used twice", {.channels = {"x", "X"}});
  check_refused("t,i,x\n0,,1\n", "the id is missing", {.id = "i"});
  check_refused(" \n", "empty");
  check_refused("\xFF\xFEt", "UTF-16");
  check_error([] { io::read_series("no/such.csv", {.time = "t"}); }, "no/such.csv: cannot open");
}

TEST_CASE("input past the limits is refused") {
  std::string wide = "t";
  std::string tall = "t,n,v\n";
  for (std::size_t i = 0; i <= io::max_columns; ++i) {
    wide += concat(",c", i);
    tall += concat("0,c", i, ",1\n");
  }
  check_refused(wide, "limit of 16384 columns");
  check_refused(tall, "limit of 16384 channels", {.name = "n", .value = "v"});
}

}  // namespace sigrep::test
