// PhysioNet 2012 (the talk's Table 2): forecast the second day in intensive care from the first.

#include <iostream>
#include <sigrep/io/file.hpp>
#include <sigrep/io/text.hpp>

#include "physionet/training.hpp"
#include "support/experiment.hpp"

namespace physionet {
namespace {

using sigrep::Forecasts;
using sigrep::Series;

/// Calls `use(stay, time, reading, mean, deviation)` for every reading of a second day.
void for_each_target(const std::vector<Stay>& stays, const std::vector<Forecasts>& forecasts,
                     const auto& use) {
  for (std::size_t stay = 0; stay < stays.size(); ++stay) {
    const Series& series = stays[stay].series;
    const Index first = series.rows_until(first_day);
    for (Index row = first; row < series.size(); ++row) {
      for (const sigrep::Reading& reading : series.readings(row)) {
        use(stay, series.time(row), reading, forecasts[stay].mean(row - first, reading.channel),
            forecasts[stay].deviation(row - first, reading.channel));
      }
    }
  }
}

/// Prints and records the protocol's metric: the squared error over the channel's scale, averaged
/// within each stay and channel, and then over all of those, with 0 for one without a reading.
void report(example::Experiment& experiment, example::Table& table, const std::string& name,
            const std::vector<Stay>& stays, const std::vector<Forecasts>& forecasts,
            const Ranges& ranges) {
  Eigen::ArrayXXd errors = Eigen::ArrayXXd::Zero(std::ssize(stays), channel_count);
  Eigen::ArrayXXd counts = errors;
  Eigen::Array2d covered = Eigen::Array2d::Zero();
  for_each_target(stays, forecasts,
                  [&](std::size_t stay, double, auto reading, double mean, double sd) {
                    const double error = std::abs(reading.value - mean);
                    errors(static_cast<Index>(stay), reading.channel) +=
                        std::pow(error / ranges.scale(reading.channel), 2);
                    ++counts(static_cast<Index>(stay), reading.channel);
                    covered += (error <= Eigen::Array2d(sd, 2 * sd)).cast<double>();
                  });
  const double metric = (errors / counts.max(1)).mean();
  covered /= counts.sum();
  table.add({name, std::to_string(stays.size()), example::scientific(metric, 3),
             example::fixed(100 * covered[0], 1) + "%", example::fixed(100 * covered[1], 1) + "%"});
  experiment.record(name + "_mse", metric);
  experiment.record(name + "_coverage", covered[0]);
  experiment.record(name + "_coverage_2sd", covered[1]);
}

std::string as_csv(const std::vector<Stay>& stays, const std::vector<Forecasts>& forecasts) {
  std::string text = "record,minute,channel,prediction,sd\n";
  for_each_target(stays, forecasts,
                  [&](std::size_t stay, double time, auto reading, double mean, double sd) {
                    text += sigrep::concat(stays[stay].record, ',', std::lround(time / 60), ',',
                                           channel_names[reading.channel], ',',
                                           sigrep::io::csv_cell(mean), ',', sd, '\n');
                  });
  return text;
}

/// Four vital signs of the stay with the most rows.
std::vector<example::Plot> plots(const std::vector<Stay>& stays,
                                 const std::vector<Forecasts>& forecasts) {
  const auto stay =
      std::ranges::max_element(stays, {}, [](const Stay& one) { return one.series.size(); });
  const Series& series = stay->series;
  const Forecasts& forecast = forecasts[stay - stays.begin()];
  const Eigen::ArrayXd hours = Eigen::ArrayXd::Map(series.times().data(), series.size()) / 3600;
  std::vector<example::Plot> panels;
  for (const char* name : {"HR", "MAP", "Temp", "GCS"}) {
    const Index channel = std::ranges::find(channel_names, name) - channel_names.begin();
    example::Values seen_at, seen;
    for (Index row = 0; row < series.size(); ++row) {
      for (const sigrep::Reading& reading : series.readings(row)) {
        if (reading.channel != channel) continue;
        seen_at.push_back(hours[row]);
        seen.push_back(reading.value);
      }
    }
    const auto second_day = hours.tail(forecast.mean.rows());
    const auto mean = forecast.mean.col(channel);
    const auto sd = forecast.deviation.col(channel);
    panels.emplace_back(example::Axes{.title = name, .x_label = "hours since admission"})
        .band(second_day, mean - sd, mean + sd, {.label = "one sd", .color = 0})
        .line(second_day, mean, {.label = "forecast from the first day", .color = 0})
        .points(seen_at, seen, {.label = "readings", .color = example::ink});
  }
  return panels;
}

}  // namespace
}  // namespace physionet

int main(int argc, char** argv) {
  using namespace physionet;
  std::string folder;
  int fold = 0;
  bool tune = false;
  Settings settings;
  example::Experiment experiment("physionet", "Forecasts the second day of PhysioNet 2012 stays.");
  experiment.required("DIR", &folder, "Folder that holds set-a/ and set-b/");
  experiment.option("--fold", &fold, "Test on the records whose number is this modulo 5");
  experiment.option("--encoder", &settings.encoder, "randomized, signature or none");
  experiment.option("--epochs", &settings.epochs, "Passes over the training stays");
  experiment.option("--members", &settings.members, "Models whose forecasts are averaged");
  experiment.option("--defaults", &settings.defaults,
                    "Train one Forecaster with no options instead");
  experiment.option("--tune", &tune,
                    "Report on the validation stays only, and leave the fold alone");
  return experiment.run(argc, argv, [&] {
    sigrep::require(fold >= 0 && fold < 5, "--fold: expected 0 to 4, got ", fold);
    settings.seed = experiment.seed();
    std::vector<Stay> train, validation, test;
    const std::vector<Stay> all = read_stays(folder);
    for (const Stay& stay : all) {
      (stay.record % 5 == fold    ? test
       : stay.record / 5 % 8 == 0 ? validation
                                  : train)
          .push_back(stay);
    }
    sigrep::require(!test.empty() && !validation.empty() && !train.empty(), folder,
                    ": too few records");
    const Ranges ranges(train);
    const Forecaster forecast = train_forecaster(train, validation, ranges, settings);

    example::Table table({"stays", "count", "MSE", "within 1 sd", "within 2 sd"});
    report(experiment, table, "validation", validation, forecast(validation), ranges);
    if (!tune) {
      const std::vector<Forecasts> forecasts = forecast(test);
      report(experiment, table, "test", test, forecasts, Ranges(all));
      sigrep::io::write_file(experiment.path("predictions.csv"), {as_csv(test, forecasts)});
      experiment.save("physionet.svg", plots(test, forecasts));
    }
    std::cout << table
              << "\nEach channel is divided by its largest reading: in the training stays for "
                 "validation,\nand in all stays, as the protocol has it, for the test.\n";
  });
}
