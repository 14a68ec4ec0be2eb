// Forecasts irregular time series from a CSV file with a PD-NJ-ODE. See docs/forecast.md.

#include <sigrep/core/error.hpp>

#include "forecast/commands.hpp"
#include "support/command.hpp"

int main(int argc, char** argv) {
  forecast::Arguments arguments;
  sigrep::io::SeriesLayout& layout = arguments.layout;
  std::vector<std::string> long_form;
  std::string decimal;

  const auto then = [&](void (*run)(const forecast::Arguments&)) {
    return [&, run] {
      sigrep::require(long_form.empty() || long_form.size() == 2,
                      "--long: expected two columns, as in --long name,value");
      sigrep::require(decimal.empty() || decimal == "." || decimal == ",",
                      "--decimal-mark: expected . or ,");
      if (!long_form.empty()) std::tie(layout.name, layout.value) = {long_form[0], long_form[1]};
      if (!decimal.empty()) layout.format.decimal = decimal[0];
      run(arguments);
    };
  };
  example::Command tool("forecast", "Forecasts irregular time series from a CSV file.");

  auto fit = tool.subcommand("fit", "Train a model and report its error on held-out data",
                             then(forecast::run_fit));
  fit.required("DATA", &arguments.data, "CSV file of observations; - is standard input");
  fit.required("--time", &layout.time,
               "Column of times, by name or number from 1; or several, as DATE,TIME");
  fit.option("--id", &layout.id,
             "Column that tells series apart; without it the file is one series");
  fit.option("--columns", &layout.channels, "Channels to forecast, as A,B; without it, all");
  fit.option("--long", &long_form, "For one reading per row: NAME_COL,VALUE_COL");
  fit.required("-o,--output", &arguments.model, "Model file to write");
  fit.option("--plot", &arguments.plot, "SVG file of held-out forecasts; by default MODEL.svg");
  fit.option("--seed", &arguments.seed, "Seed of the split and of training");
  fit.option("--epochs", &arguments.epochs, "Passes over the data; 0 chooses by its size");

  auto predict = tool.subcommand("predict", "Print means and standard deviations at query times",
                                 then(forecast::run_predict));
  predict.required("MODEL", &arguments.model, "Model file from fit");
  predict.required("DATA", &arguments.data, "CSV file of observations, with the columns of fit");
  predict.required("--at", &arguments.queries, "CSV file with the id and time columns");
  predict.option("--at-encoding", &arguments.queries_encoding, "Of the queries, if not UTF-8");
  predict.option("--before", &arguments.before, "Ignore an observation at the query's own time");

  for (example::Command* command : {&fit, &predict}) {
    command->option("--date-format", &layout.format.date_format,
                    "For dates that are ambiguous or unusual, such as %d/%m/%Y or %Y%j");
    command->option("--encoding", &layout.format.encoding,
                    "Of DATA, if not UTF-8: such as windows-1252 or UTF-16");
    command->option("--decimal-mark", &decimal, "For numbers that are ambiguous: . or ,");
    command->option("--threads", &arguments.threads, "Threads to use; 0 takes all");
  }

  auto info =
      tool.subcommand("info", "Print a model's channels, settings and the C++ that loads it",
                      then(forecast::run_info));
  info.required("MODEL", &arguments.model, "Model file from fit");

  return tool.execute(argc, argv);
}
