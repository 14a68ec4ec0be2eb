#include <iostream>
#include <sigrep/io.hpp>
#include <sigrep/njode.hpp>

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
