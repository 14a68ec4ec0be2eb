// The commands that train a model.

#include <csignal>
#include <iostream>
#include <sigrep/tabular/task.hpp>

#include "forecast/commands.hpp"
#include "forecast/inputs.hpp"
#include "forecast/outputs.hpp"
#include "forecast/time_writer.hpp"

namespace forecast {
namespace {

namespace tabular = sigrep::tabular;

volatile std::sig_atomic_t interrupted = 0;

/// Shows the progress, and stops on Ctrl-C.
struct Watch {
  sigrep::Progress progress{std::cerr};

  bool operator()(const sigrep::FitStatus& status) {
    progress(status);
    return interrupted == 0;
  }
};

tabular::Task read_task(const Arguments& arguments) {
  const sigrep::io::SeriesLayout& layout = arguments.layout;
  return {open_csv(arguments.data, layout.keys(), layout.format.encoding), layout,
          arguments.options, print_note};
}

/// A row for each forecast of a backtest.
std::string forecasts_as_csv(const sigrep::io::SeriesTable& data,
                             const std::vector<sigrep::PastForecast>& forecasts) {
  using sigrep::io::csv_cell;
  std::vector<double> times;
  for (const sigrep::PastForecast& one : forecasts)
    times.insert(times.end(), {one.origin, one.time});
  const TimeWriter write(data, times);
  std::string text = std::string(forecasts_header) + '\n';
  for (const sigrep::PastForecast& one : forecasts) {
    text += csv_cell(data.ids[one.series]) + ',' + csv_cell(data.channels[one.channel]) + ',' +
            write(one.origin) + ',' + write(one.time) + ',' + std::to_string(one.lead);
    for (const double number : {one.value, one.mean, one.deviation, one.low, one.high})
      text += ',' + csv_cell(number);
    text += '\n';
  }
  return text;
}

}  // namespace

void run_fit(const Arguments& arguments) {
  const std::string plot = arguments.plot.empty() ? arguments.model + ".svg" : arguments.plot;
  prepare_outputs({.model = arguments.model, .plot = plot}, arguments.data);
  const tabular::Task task = read_task(arguments);

  std::signal(SIGINT, [](int) {
    interrupted = 1;
    std::signal(SIGINT, SIG_DFL);  // a second Ctrl-C ends the program at once
  });
  std::cerr << "Fitting " << task.table().series.size()
            << " series. Ctrl-C stops and keeps the best model so far.\n";
  const tabular::Model model = task.fit(Watch(), "stopped by Ctrl-C");
  model.save(arguments.model);
  std::cerr << "Wrote " << arguments.model << ": " << model.training << '\n';
  std::cout << model.description() << std::flush;
  if (interrupted != 0) return;

  const auto report = task.hold_out(Watch(), [](const std::string& part) {
    std::cerr << "Fitting again without " << part << ", for the report.\n";
  });
  if (interrupted != 0) return;
  if (!report) return print_note("the data is too short to hold any out, so there is no report");
  sigrep::io::write_file(plot, {report->chart});
  std::cout << '\n' << report->text;
  std::cerr << "Wrote " << plot << '\n';
}

void run_backtest(const Arguments& arguments) {
  prepare_outputs({.plot = arguments.plot, .forecasts = arguments.forecasts}, arguments.data);
  const tabular::Task task = read_task(arguments);
  const tabular::Report report = task.backtest(arguments.origins, Watch());
  if (!arguments.plot.empty()) sigrep::io::write_file(arguments.plot, {report.chart});
  if (!arguments.forecasts.empty()) {
    sigrep::io::write_file(arguments.forecasts,
                           {forecasts_as_csv(task.table(), report.leads.forecasts)});
  }
  std::cout << report.text;
}

}  // namespace forecast
