// The commands that train a model.

#include <csignal>
#include <iostream>
#include <sigrep/forecaster/backtest.hpp>

#include "forecast/charts.hpp"
#include "forecast/outputs.hpp"
#include "forecast/report.hpp"
#include "forecast/task.hpp"

namespace forecast {
namespace {

using sigrep::Index;

volatile std::sig_atomic_t interrupted = 0;

/// Shows the progress, and stops on Ctrl-C.
struct Watch {
  sigrep::Progress progress{std::cerr};

  bool operator()(const sigrep::FitStatus& status) {
    progress(status);
    return interrupted == 0;
  }
};

/// Evenly spaced origins in the held-out part of each series: enough for steady figures.
std::vector<std::vector<Index>> report_origins(sigrep::SeriesSpan held_out) {
  const Index per_series = std::clamp<Index>(2000 / std::ssize(held_out), 1, 200);
  std::vector<std::vector<Index>> origins;
  for (const sigrep::Series& series : held_out) {
    const Index first = std::max<Index>(series.first_scored(), 1);
    // An odd stride meets every phase of the usual seasons.
    const Index stride = sigrep::ceil_div(series.size() - first, per_series) | 1;
    std::vector<Index>& own = origins.emplace_back();
    for (Index rows = first + (std::ssize(origins) - 1) % stride; rows < series.size();
         rows += stride)
      own.push_back(rows);
  }
  return origins;
}

/// Fits `untrained` without a tenth of the data, and prints and plots its forecasts of that tenth.
void check_on_held_out(const Task& task, Model untrained, Index horizon, const std::string& plot) {
  const sigrep::Split split = sigrep::hold_out_by_shape(task.series, 0.1, task.options.seed);
  if (split.held_out.empty() || sigrep::detail::sorted_lengths(split.train).empty()) {
    std::cerr << "note: the data is too short to hold any out, so there is no report\n";
    return;
  }
  const bool by_time = split.held_out[0].first_scored() > 0;
  std::cerr << "Fitting again without "
            << (by_time ? "the last tenth of each series" : "a tenth of the series")
            << ", for the report.\n";
  sigrep::fit(untrained.forecaster, split.train, task.options, Watch());
  if (interrupted != 0) return;
  if (horizon == 0) {
    for (const Index channel : untrained.channels(sigrep::Role::target)) {
      horizon = std::max(
          horizon, static_cast<Index>(untrained.forecaster.baseline().choices(channel).horizon));
    }
  }
  const sigrep::LeadReport report =
      score_by_lead(untrained.forecaster, split.held_out, report_origins(split.held_out), horizon,
                    {task.options.threads});
  sigrep::io::write_file(plot, {chart_past_forecasts(untrained, split.held_out, report)});
  std::cout << "\nForecasts of "
            << (by_time ? "the last tenth of each series" : "a tenth of the series")
            << ", by a model that was fitted without it.\n";
  print_scores(untrained, report, false);
  std::cerr << "Wrote " << plot << '\n';
}

}  // namespace

void run_fit(const Arguments& arguments) {
  const std::string plot = arguments.plot.empty() ? arguments.model + ".svg" : arguments.plot;
  prepare_outputs({.model = arguments.model, .plot = plot}, arguments.data);
  const Task task = read_task(arguments);

  std::signal(SIGINT, [](int) {
    interrupted = 1;
    std::signal(SIGINT, SIG_DFL);  // a second Ctrl-C ends the program at once
  });
  std::cerr << "Fitting " << task.series.size()
            << " series. Ctrl-C stops and keeps the best model so far.\n";
  Model model = task.model;
  const sigrep::FitReport report =
      sigrep::fit(model.forecaster, task.series, task.options, Watch());
  model.training =
      sigrep::concat("seed ", arguments.seed, ", weights of epoch ", report.best_epoch, " of ",
                     report.epochs, report.stopped ? ", stopped by Ctrl-C" : "");
  model.save(arguments.model);
  std::cerr << "Wrote " << arguments.model << ": " << model.training << '\n';
  std::cout << model.description() << std::flush;
  if (interrupted == 0) check_on_held_out(task, task.model, arguments.horizon, plot);
}

void run_backtest(const Arguments& arguments) {
  prepare_outputs({.plot = arguments.plot, .forecasts = arguments.forecasts}, arguments.data);
  Task task = read_task(arguments);
  const sigrep::LeadReport report =
      sigrep::backtest(task.model.forecaster, task.series, {arguments.horizon, arguments.origins},
                       task.options, Watch());
  if (!arguments.plot.empty())
    sigrep::io::write_file(arguments.plot, {chart_past_forecasts(task.model, task.series, report)});
  if (!arguments.forecasts.empty())
    sigrep::io::write_file(arguments.forecasts, {forecasts_as_csv(task, report)});
  std::cout << task.model.description()
            << "\nForecasts from rolling origins, by a model that was fitted up to the first.\n";
  print_scores(task.model, report, true);
}

}  // namespace forecast
