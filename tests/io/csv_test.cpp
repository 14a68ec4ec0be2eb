#include <sigrep/core/random.hpp>

#include "io/csv_text.hpp"

namespace sigrep::test {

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
  for (const std::string formula : {"-1+1", "+E1", "-e1", "+1-1", "--1", " =1", "@A1"}) {
    CHECK(io::csv_cell(formula) == "'" + formula);
  }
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
  for (const char* rows : {"anna.,0,1\n", "anan,0,1\n", "Anna,0,1\nAnna,1,1\n"}) {
    CHECK(read(text + rows, {.id = "id"}).notes.at(0).find("spelling") != std::string::npos);
  }
  for (int row = 0; row < 20; ++row) text += concat("1,", row, ",1\nunit 1,", row, ",1\n");
  CHECK(read(text + "10,0,1\nunit 10,0,1\nbert,0,1\n", {.id = "id"}).notes.empty());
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
  check_refused("t,n,x\n0,\"a\nb\",1\n1,c,x\n", "line 4, column \"x\"");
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
  check_refused("\xFF\xFEt", "not UTF-8");
  check_error([] { io::read_series("no/such.csv", {.time = "t"}); }, "no/such.csv: cannot open");
}

TEST_CASE("the usual marks for a missing value are known") {
  for (const char* mark :
       {".", "..", "-", "--", "***", "?", "None", "<NA>", "n.a.", "\\N", "\u2014"}) {
    CHECK(listed(concat("t,x\n0,", mark, "\n1,2\n2,", mark, '\n')) == ": 1 0=2;");
  }
}

TEST_CASE("rows without data are passed over with a note, and a slip is still an error") {
  const std::string top = "t,x\n", one = "2024-01-01,1\n", two = "2024-01-02,2\n";
  const std::string clean = listed(top + one + two);
  for (const std::string row : {"s,degC\n", "yyyy-mm-dd,m/s2\n", ",7\n", "NaT,7\n", "t,x\n",
                                "# pump 2 restarted\n", "Source: a, b, c\n", "(72 rows)\n"}) {
    for (const auto& text :
         {concat(top, row, one, two), concat(top, one, row, two), concat(top, one, two, row)}) {
      CAPTURE(text);
      CHECK(listed(text) == clean);
      CHECK(read(text).notes.at(0).starts_with("f.csv: passed over 1 row"));
    }
  }
  CHECK(listed(top + "Ticker,7203\n" + one + two + "Total,3\nMade 2024-03-01 10:00,\n") == clean);
  check_refused(top + one + "Total,1\n" + two, "line 3");
  for (const std::string slip :
       {"2024-13-01,5\n", "2O24-01-03,5\n", "2024-01-32,\n", "Jnu 3 2024,5\n"}) {
    check_refused(concat(top, slip, one, two), "line 2");
    check_refused(concat(top, one, slip, two), "line 3");
    check_refused(concat(top, one, two, slip), "line 4");
  }
  CHECK(listed("x,t\nm,s\n1,0\nThe end\n") == ": 0 0=1;");
  const io::SeriesTable levels = read("Price,Close,Close\nTicker,A,B\nt,,\n0,1,2\n");
  CHECK(levels.channels == std::vector<std::string>{"Close A", "Close B"});
}

TEST_CASE("a column may be named by its number, unless a header has that name") {
  const std::string text =
      GENERATE("0.5,1,3\n2,1.5,4\n", "0,5;1;3\n2;1,5;4\n", "Title\n\n0.5\t1\t3\t\n2\t1.5\t4\t\n",
               ",a,b\n0.5,1,3\n2,1.5,4\n", "Title,,\nt,a,b\ns,m,m\n0.5,1,3\n2,1.5,4\n");
  CAPTURE(text);
  CHECK(listed(text, {.time = "1"}) == ": 0.5 0=1 1=3 2 0=1.5 1=4;");
  CHECK(listed(text, {.time = "1", .id = "3"}) == "3: 0.5 0=1;4: 2 0=1.5;");
}

TEST_CASE("numbers in a header are names") {
  CHECK(listed("t,3,2\n0,5,6\n", {.channels = {"2"}}) == ": 0 0=6;");
  CHECK(listed("1,0\n1970-01-02,5\n", {.time = "1"}) == ": 86400 0=5;");
  CHECK(read("Station,Oslo\n\nt,x\ns,m\n0,1\n", {.time = "1"}).channels.at(0) == "x");
  CHECK(listed("x,\n5,1\n", {.time = "2"}) == ": 1 0=5;");
  CHECK(read("t,a,b\n0,1,2\n", {.time = "1", .channels = {"3"}}).layout.channels[0] == "b");
  check_refused("t,x\n0,1\n", "no column is named \"3\"", {.time = "3"});
}

TEST_CASE("text in another encoding needs its name") {
  const std::string latin = "t,x\n0,1\n1,2 \xB0\n";
  check_refused(latin, "f.csv, line 3: the text is not UTF-8");
  check_refused(std::string("t\0,\0x\0", 6), "not UTF-8");
  CHECK(io::to_utf8("\x80\xE9", "windows-1252") == "\u20ac\u00e9");
  check_error([&] { io::to_utf8(latin, "ascii"); }, "line 3: the text is not ascii");
  check_error([&] { io::to_utf8(latin, "runes"); }, "\"runes\" is unknown");
}

TEST_CASE("a static column gives one number or word for each series") {
  const io::SeriesLayout layout{.id = "id", .statics = {"age", "Ward"}};
  const std::string text = "id;t;age;x;ward\nb;0;;1;7\nb;1;40,5;2;7\nb;2;40,50;2;\na;0;NA;3;icu\n";
  const io::SeriesTable table = read(text, layout);
  CHECK(table.channels == std::vector<std::string>{"x"});
  const std::vector<std::vector<io::StaticValue>> expected{{{}, "icu"}, {40.5, "7"}};
  CHECK((table.statics == expected));
  check_refused(text + "a;1;3;1;icu\nb;3;41;1;7\n", "line 7, column \"age\": a static", layout);
  check_refused(text + "a;1;3;1;er\n", "line 6, column \"ward\"", layout);
  check_refused(text, "used twice", {.channels = {"age"}, .statics = {"age"}});
  const auto tall = read("t,n,v,s\n0,a,1,5\n", {.name = "n", .value = "v", .statics = {"s"}});
  CHECK(std::get<double>(tall.statics[0][0]) == 5);
}

TEST_CASE("many series read the same in any order of rows") {
  std::vector<std::string> rows;
  for (int id = 0; id < 700; ++id) {
    for (int time = 0; time < 3; ++time) rows.push_back(concat(id, ',', time, ',', 3 * id + time));
  }
  Random(1).shuffle(rows);
  std::string text = "id,t,x", expected;
  for (const std::string& row : rows) (text += '\n') += row;
  for (int id = 0; id < 700; ++id) {
    expected += concat(id, ": 0 0=", 3 * id, " 1 0=", 3 * id + 1, " 2 0=", 3 * id + 2, ';');
  }
  CHECK(listed(text, {.id = "id"}) == expected);
}

TEST_CASE("a long series is sorted, however its times are spread") {
  const double power = GENERATE(1, 40);
  std::vector<double> times(10'000);
  for (double step = 0; double& time : times) time = -std::pow(10'000 - step++, power);
  std::vector<std::string> cells;
  cells.reserve(times.size());
  for (const double time : times) cells.push_back(io::csv_cell(time));
  Random(1).shuffle(cells);
  CHECK((times_of(cells) == times));
}

TEST_CASE("a layout's limit on channels is met before later rows are read") {
  check_refused("t,a,b,c\nbad row\n0\n", "3 channels are more than the limit of 2",
                {.most_channels = 2});
  CHECK(listed("t,a,b,c\n0,1,2,3\n", {.channels = {"c"}, .most_channels = 1}) == ": 0 0=3;");
  check_refused("t,n,v\n0,a,1\n0,b,1\n0\n", "line 3, column \"n\": more than the limit of 1",
                {.name = "n", .value = "v", .most_channels = 1});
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
