// Forecasts irregular time series from a CSV file. See docs/forecast.md.

#include <sigrep/tabular/notes.hpp>

#include "forecast/commands.hpp"
#include "support/command.hpp"

namespace {

/// Runs a command. Where an error names a setting of the library, it gets the tool's option.
void run_with_option_names(void (*run)(const forecast::Arguments&),
                           const forecast::Arguments& arguments) {
  try {
    sigrep::tabular::with_setting_names({.date_format = "--date-format",
                                         .decimal_mark = "--decimal-mark",
                                         .encoding = "--encoding",
                                         .columns = "--columns",
                                         .id = "--id",
                                         .fit = "`forecast fit`"},
                                        [&] { run(arguments); });
  } catch (const sigrep::InvalidInput& error) {
    const std::string_view text = error.what();
    for (const char* name : {"known: ", "inputs: ", "period: ", "quantiles: ", "next: ", "plot: "})
      sigrep::require(!text.starts_with(name), "--", text);
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) {
  forecast::Arguments arguments;
  sigrep::io::SeriesLayout& layout = arguments.layout;
  sigrep::tabular::Options& options = arguments.options;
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
      run_with_option_names(run, arguments);
    };
  };
  example::Command tool("forecast", "Forecasts irregular time series from a CSV file.");

  auto fit = tool.subcommand("fit", "Train a model and report its error on held-out data",
                             then(forecast::run_fit));
  auto backtest =
      tool.subcommand("backtest", "Score forecasts from rolling origins against simple rivals",
                      then(forecast::run_backtest));
  for (example::Command* command : {&fit, &backtest}) {
    command->required("DATA", &arguments.data, "CSV file of observations; - is standard input");
    command->required("--time", &layout.time,
                      "Column of times, by name or number from 1; or several, as DATE,TIME");
    command->option("--id", &layout.id,
                    "Column that tells series apart; without it the file is one series");
    command->option("--columns", &layout.channels, "Channels to forecast, as A,B; without it, all");
    command->option("--long", &long_form, "For one reading per row: NAME_COL,VALUE_COL");
    command->option("--static", &layout.statics,
                    "Columns that are constant in each series: numbers or words");
    command->option("--known", &options.known,
                    "Channels that are known ahead, and come with the queries");
    command->option("--inputs", &options.inputs, "Channels that are read but not forecast");
    command->option("--horizon", &options.horizon, "The steps ahead that matter; 0 chooses");
    command->option("--period", &options.period,
                    "Seasons, as 12 or 1d,1w; or none. By default they are found");
    command->option("--allow-negative", &options.allow_negative,
                    "Let a channel that was never negative be forecast below 0");
    command->option("--seed", &options.seed, "Seed of the split and of training");
    command->option("--epochs", &options.epochs, "Passes over the data; 0 chooses by its size");
  }
  fit.required("-o,--output", &arguments.model, "Model file to write");
  fit.option("--plot", &arguments.plot, "SVG file of held-out forecasts; by default MODEL.svg");
  backtest.option("--origins", &arguments.origins, "How many origins to forecast from");
  backtest.option("-o,--output", &arguments.forecasts, "CSV file of every forecast");
  backtest.option("--plot", &arguments.plot, "SVG file of some of them");

  auto predict = tool.subcommand("predict", "Print forecasts, their quantiles or sample paths",
                                 then(forecast::run_predict));
  predict.required("MODEL", &arguments.model, "Model file from fit");
  predict.required("DATA", &arguments.data, "CSV file of observations, with the columns of fit");
  predict.option("--at", &arguments.queries,
                 "CSV file with the id and time columns, and those known ahead");
  predict.option("--at-encoding", &arguments.queries_encoding, "Of the queries, if not UTF-8");
  predict.option("--next", &arguments.next,
                 "In place of --at: go on from each series for so many steps");
  predict.option("--before", &arguments.before, "Ignore an observation at the query's own time");
  predict.option("--quantiles", &arguments.quantiles, "Levels of further columns, as 0.1,0.9");
  predict.option("--samples", &arguments.samples, "Print so many whole paths of each series");
  predict.option("--seed", &options.seed, "Seed of those paths");
  predict.option("--plot", &arguments.plot, "SVG file of a fan chart");

  for (example::Command* command : {&fit, &backtest, &predict}) {
    command->option("--date-format", &layout.format.date_format,
                    "For dates that are ambiguous or unusual, such as %d/%m/%Y or %Y%j");
    command->option("--encoding", &layout.format.encoding,
                    "Of DATA, if not UTF-8: such as windows-1252 or UTF-16");
    command->option("--decimal-mark", &decimal, "For numbers that are ambiguous: . or ,");
    command->option("--threads", &options.threads, "Threads to use; 0 takes all");
  }

  auto info =
      tool.subcommand("info", "Print a model's channels, settings and the C++ that loads it",
                      then(forecast::run_info));
  info.required("MODEL", &arguments.model, "Model file from fit");

  return tool.execute(argc, argv);
}
