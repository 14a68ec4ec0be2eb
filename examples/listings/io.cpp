#include <iostream>
#include <sigrep/io.hpp>
#include <sigrep/njode.hpp>
#include <sigrep/tabular.hpp>

void io_listings() {
  // [read_series]
  const sigrep::io::SeriesTable table = sigrep::io::read_series(
      "vitals.csv", {.time = "t", .id = "patient", .channels = {"HR", "MAP"}});
  for (const std::string& note : table.notes) std::cerr << note << '\n';
  // [/read_series]

  // [csv_rows]
  const sigrep::io::Csv csv("trades.csv", {"time", "price"});
  sigrep::io::TimeColumn time(csv, csv.column("time"));
  const sigrep::io::NumberColumn price = sigrep::io::number_columns(csv, {csv.column("price")})[0];
  for (auto row = csv.rows(); row.next();) {
    if (const auto value = price(row)) std::cout << time(row) << ' ' << *value << '\n';
  }
  // [/csv_rows]

  // [frame]
  const std::vector<double> day{0, 1, 2}, level{4.1, 4.3, 4.2};
  const sigrep::io::Frame frame({{"day", day}, {"level", level}});
  const sigrep::io::SeriesTable levels = sigrep::io::read_series(frame, {.time = "day"});
  // [/frame]

  // [npy]
  const sigrep::io::Array<double> array = sigrep::io::read_npy<double>("path.npy");
  const sigrep::Path<double, 3> path = array.matrix<3>();  // throws unless the shape is (n, 3)
  sigrep::io::write_npy("scaled.npy", 2 * path);
  // [/npy]

  // [checkpoint]
  sigrep::Forecaster<2> model({.seed = 1});
  sigrep::Trainer trainer(model, table.series);
  if (std::filesystem::exists("run.safetensors")) sigrep::io::load("run.safetensors", trainer);
  trainer.run([&](const sigrep::FitStatus& status) {
    if (status.epoch_ended) sigrep::io::save("run.safetensors", trainer);
  });
  sigrep::io::save("model.safetensors", model, {{"channels", R"(["HR", "MAP"])"}});
  // [/checkpoint]

  // [restart]
  const auto loaded = sigrep::io::load<sigrep::Forecaster<2>>("model.safetensors");
  auto filter = loaded.filter();
  if (std::filesystem::exists("live.safetensors")) sigrep::io::load("live.safetensors", filter);
  filter.observe(12.5, Eigen::Vector2d(71, 88));
  sigrep::io::save("live.safetensors", filter);
  // [/restart]
}

void tabular_listings() {
  // [tabular]
  namespace tabular = sigrep::tabular;
  const sigrep::io::SeriesLayout layout{.time = "date", .id = "store"};
  const sigrep::io::Csv csv("sales.csv", layout.keys());
  const tabular::Model model = tabular::Task(csv, layout, {.horizon = 14}).fit();
  model.save("sales.safetensors");

  const sigrep::io::SeriesTable history = tabular::read_history(model, csv);
  const tabular::Questions questions(model, history, tabular::next_queries(model, history, 14));
  const tabular::Answers answers = questions.forecasts(tabular::Quantiles({"0.1", "0.9"}));
  std::cout << answers.columns[0] << ": " << answers.values(0, 0) << '\n';
  // [/tabular]
}
