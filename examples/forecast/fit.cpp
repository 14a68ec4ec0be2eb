#include <csignal>
#include <iostream>

#include "forecast/commands.hpp"
#include "forecast/data.hpp"
#include "forecast/outputs.hpp"
#include "forecast/report.hpp"

namespace forecast {
namespace {

using sigrep::Index;
using sigrep::require;

volatile std::sig_atomic_t interrupted = 0;

void check_channels(const sigrep::io::SeriesTable& table, const Arguments& arguments) {
  const std::vector<bool> observed = observed_channels(table);
  for (std::size_t channel = 0; channel < observed.size(); ++channel) {
    const std::string& name = table.channels[channel];
    require(observed[channel] || arguments.layout.name.empty(), arguments.data, ", column \"",
            arguments.layout.name, "\": no reading is named \"", name, '"');
    require(std::ranges::count(table.channels, name + "_sd") == 0, arguments.data,
            ": the channel \"", name, "_sd\" would clash with the standard deviation of \"", name,
            "\"; rename it, or leave it out with --columns");
    if (!observed[channel]) std::cerr << "note: \"" << name << "\" is never observed\n";
  }
  Index steps = 0;
  for (const sigrep::Series& series : table.series) steps += std::max<Index>(series.size() - 1, 0);
  require(steps >= 20, arguments.data, ": too little to learn from: ", steps,
          " rows follow an earlier one of their series, and at least 20 must");
}

}  // namespace

void run_fit(const Arguments& arguments) {
  const std::string plot = arguments.plot.empty() ? arguments.model + ".svg" : arguments.plot;
  prepare_outputs(arguments.model, plot, arguments.data);

  sigrep::io::SeriesTable table = read_data(arguments.data, arguments.layout);
  const std::unique_ptr<Model> model = make_model(std::ssize(table.channels), arguments.seed);
  check_channels(table, arguments);
  const sigrep::io::SeriesLayout& layout = table.layout;
  sigrep::io::Metadata metadata = to_metadata(layout);
  const sigrep::Split split =
      sigrep::hold_out(std::exchange(table.series, {}), 0.1, arguments.seed);

  const bool by_time = !split.held_out.empty() && split.held_out[0].first_scored() > 0;

  std::signal(SIGINT, [](int) {
    interrupted = 1;
    std::signal(SIGINT, SIG_DFL);  // a second Ctrl-C ends the program at once
  });
  std::cerr << "Training on " << split.train.size() << " series; "
            << (by_time ? "the last" : "another")
            << " tenth of the data is held out. Ctrl-C stops and keeps the best model so far.\n";
  sigrep::Progress progress(std::cerr);
  const sigrep::FitReport report =
      model->fit(split.train,
                 {.epochs = arguments.epochs, .seed = arguments.seed, .threads = arguments.threads},
                 [&](const sigrep::FitStatus& status) {
                   progress(status);
                   return interrupted == 0;
                 });

  metadata["training"] =
      sigrep::concat("seed ", arguments.seed, ", weights of epoch ", report.best_epoch, " of ",
                     report.epochs, report.stopped ? ", stopped by Ctrl-C" : "");
  model->save(arguments.model, metadata);
  std::cerr << "Wrote " << arguments.model << ": " << metadata["training"] << '\n';
  print_errors(*model, split, layout, arguments.threads);
  sigrep::io::write_file(plot, {plot_forecasts(*model, split, layout, arguments.threads)});
  std::cerr << "Wrote " << plot << '\n';
}

}  // namespace forecast
