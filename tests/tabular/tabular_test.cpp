#include <sigrep/tabular.hpp>

#include "support/test.hpp"

namespace sigrep::test {
namespace {

const io::SeriesLayout shop_layout{.time = "day", .id = "shop"};

/// Three shops, whose sales are 100 times their number, less 20 for each unit of the price.
io::Csv shops() {
  std::string text = "shop,day,sales,price\n";
  Random random(1);
  for (int shop = 1; shop <= 3; ++shop) {
    for (int date = 0; date < 60; ++date) {
      const double price = 1 + 2 * random.uniform();
      text += concat(shop, ',', date, ',', 100 * shop - 20 * price + random.uniform(), ',', price,
                     '\n');
    }
  }
  return {text, "shops", shop_layout.keys()};
}

/// The mean and the standard deviation of the first channel, from the online filter alone.
std::array<double, 2> filtered(const Forecaster<>& model, const Series& series, double time) {
  auto filter = model.filter();
  for (Index row = 0; row < series.size(); ++row)
    filter.observe(series.time(row), series.readings(row));
  const Forecast& next = filter.predict(time);
  return {next.mean[0], next.deviation[0]};
}

TEST_CASE("a table's model answers in the order of the queries, also after a round trip") {
  const tabular::Task task(shops(), shop_layout, {.known = {"Price"}, .epochs = 2});
  const tabular::Model fitted = task.fit();
  const auto model = tabular::Model::load(io::TensorFile({fitted.to_bytes(), "bytes"}));
  CHECK(model.to_bytes() == fitted.to_bytes());
  CHECK(model.names(Role::known) == std::vector<std::string>{"price"});

  std::vector<std::string> notes;
  const tabular::Questions questions(model, read_history(model, shops()),
                                     {{"3", 61, {3.0}}, {"7", 60}, {"1", 60, {1.0}}},
                                     [&](const std::string& note) { notes.push_back(note); });
  const tabular::Answers answers = questions.forecasts(tabular::Quantiles({"0.90"}));
  CHECK(answers.columns == std::vector<std::string>{"sales", "sales_sd", "sales_q0.90"});
  CHECK(std::abs(answers.values(0, 0) - 240.5) < 4);
  CHECK(answers.values.row(1).array().isNaN().all());
  CHECK(std::abs(answers.values(2, 0) - 80.5) < 4);
  CHECK(answers.values(2, 2) > answers.values(2, 0));
  REQUIRE(notes.size() == 1);
  CHECK(notes[0].ends_with("shops has no id \"7\""));
}

TEST_CASE("a table's next steps are the filter's forecasts, and its paths scatter around them") {
  const tabular::Model model = tabular::Task(shops(), shop_layout, {.epochs = 2}).fit();
  const io::SeriesTable history = read_history(model, shops());
  const tabular::Questions questions(model, history, next_queries(model, history, 2));
  REQUIRE(questions.queries().size() == 6);
  CHECK(questions.queries()[3].id == "2");
  CHECK(questions.queries()[3].time == 61);
  const tabular::Answers answers = questions.forecasts();
  const auto [mean, deviation] = filtered(model.engine.forecaster(), history.series[1], 61);
  CHECK(answers.values(3, 0) == mean);
  CHECK(answers.values(3, 1) == deviation);

  int calls = 0;
  questions.sample({.paths = 400}, [&](const tabular::Paths& paths) {
    const auto first = static_cast<Index>(paths.queries[0]);
    const double drawn = paths.values.col(0).reshaped(2, 400).row(0).mean();
    CHECK(std::abs(drawn - answers.values(first, 0)) < 0.25 * answers.values(first, 1));
    ++calls;
  });
  CHECK(calls == 3);
}

TEST_CASE("a table's errors name the option") {
  check_error(
      [] { tabular::Task(shops(), shop_layout, {.known = {"price"}, .inputs = {"price"}}); },
      "inputs: \"price\" is named twice");
  check_error([] { tabular::Task(shops(), shop_layout, {.period = {"1w"}}); }, "period: expected");
  check_error([] { tabular::Quantiles({"0.5", ".5"}); }, "quantiles: .5 is named twice");
}

// python/tests/test_forecaster_interfaces.py runs this in a folder with its model and its data.
TEST_CASE("models are exchanged with Python", "[.python]") {
  const io::Csv data("data.csv", shop_layout.keys());
  const io::SeriesTable table = io::read_series(data, shop_layout);
  tabular::Task(data, shop_layout, {.epochs = 3}).fit().save("cpp.safetensors");
  for (const std::string name : {"python", "cpp"}) {
    const auto model = io::load<Forecaster<>>(name + ".safetensors");
    CHECK(model.channels() == std::ssize(table.channels));
    std::string text = "mean,sd\n";
    for (const Series& series : table.series) {
      const auto [mean, deviation] = filtered(model, series, series.times().back() + 1);
      text += concat(io::csv_cell(mean), ',', io::csv_cell(deviation), '\n');
    }
    io::write_file(name + ".csv", {text});
  }
}

}  // namespace
}  // namespace sigrep::test
