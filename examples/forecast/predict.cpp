#include <iostream>
#include <sigrep/tabular/questions.hpp>

#include "forecast/commands.hpp"
#include "forecast/inputs.hpp"
#include "forecast/outputs.hpp"
#include "forecast/time_writer.hpp"

namespace forecast {
namespace {

namespace io = sigrep::io;
namespace tabular = sigrep::tabular;
using sigrep::Index;
using sigrep::require;

/// Queries, with the id and time that their answers repeat: CSV cells, joined by commas.
struct LabelledQueries {
  std::vector<tabular::Query> queries;
  std::string header{};
  std::vector<std::string> labels{};
};

/// A label's first cell and its comma, if the data has ids.
std::string id_cell(const io::SeriesTable& history, const std::string& id) {
  return history.layout.id.empty() ? "" : io::csv_cell(id) + ',';
}

LabelledQueries queries_of_next(const Arguments& arguments, const tabular::Model& model,
                                const io::SeriesTable& history) {
  LabelledQueries result{next_queries(model, history, arguments.next),
                         id_cell(history, history.layout.id) + io::csv_cell(history.layout.time)};
  std::vector<double> times(result.queries.size());
  std::ranges::transform(result.queries, times.begin(), &tabular::Query::time);
  const TimeWriter write(history, times);
  for (const tabular::Query& query : result.queries)
    result.labels.push_back(id_cell(history, query.id) + write(query.time));
  return result;
}

LabelledQueries queries_of_file(const Arguments& arguments, const tabular::Model& model,
                                const io::SeriesTable& history) {
  io::CsvFormat format = arguments.layout.format;
  if (arguments.queries != arguments.data) format.encoding = arguments.queries_encoding;
  const io::SeriesLayout keys{.time = history.layout.time, .id = history.layout.id};
  const io::Csv file = tabular::with_setting_names({.encoding = "--at-encoding"}, [&] {
    return open_csv(arguments.queries, keys.keys(), format.encoding);
  });
  LabelledQueries result{read_queries(model, history, file, format, print_note),
                         id_cell(history, keys.id)};
  const std::vector<std::size_t> time = file.columns(keys.time);
  for (const std::size_t column : time)
    result.header += io::csv_cell(time.size() == 1 ? keys.time : file.name_of(column)) + ',';
  result.header.pop_back();

  const io::Csv data = file.data_only(time, format.date_format);
  auto row = data.rows();
  for (const tabular::Query& query : result.queries) {
    row.next();
    std::string& label = result.labels.emplace_back(id_cell(history, query.id));
    for (const std::size_t column : time) {
      // The answers have decimal points and no thousands, so other numbers are written anew.
      const bool anew = time.size() == 1 && history.clock == io::Clock::plain &&
                        sigrep::detail::is_number(row[column]) &&
                        (row[column].find(',') != std::string::npos ||
                         sigrep::detail::parse_number(row[column], '.') != query.time);
      label += (anew ? io::csv_cell(query.time) : io::csv_cell(row.text(column))) + ',';
    }
    label.pop_back();
  }
  return result;
}

void print_header(const std::string& start, const std::vector<std::string>& columns) {
  std::cout << start;
  for (const std::string& name : columns) std::cout << ',' << io::csv_cell(name);
  std::cout << '\n';
}

void print_forecasts(const LabelledQueries& asked, const tabular::Answers& answers,
                     Index columns_per_channel) {
  print_header(asked.header, answers.columns);
  for (Index row = 0; std::string line : asked.labels) {
    for (Index column = 0; column < answers.values.cols(); ++column) {
      const double value = answers.values(row, column);
      line += ',';
      if (sigrep::detail::is_nan(value)) continue;
      const bool is_deviation = column % columns_per_channel == 1;
      line += is_deviation ? sigrep::display::significant(value, 7) : io::csv_cell(value);
    }
    std::cout << line << '\n';
    ++row;
  }
}

void print_paths(const LabelledQueries& asked, const tabular::Paths& paths) {
  for (Index row = 0, sample = 1; row < paths.values.rows(); ++sample) {
    for (const std::size_t query : paths.queries) {
      std::string line = asked.labels[query] + ',' + std::to_string(sample);
      for (const double value : paths.values.row(row++))
        line += ',' + (sigrep::detail::is_nan(value) ? "" : io::csv_cell(value));
      std::cout << line << '\n';
    }
  }
}

}  // namespace

void run_predict(const Arguments& arguments) {
  require(arguments.queries.empty() != (arguments.next == 0),
          "give either --at QUERIES or --next N");
  require(arguments.next >= 0 && arguments.samples >= 0,
          "--next and --samples: expected a positive number");
  require(arguments.samples == 0 || arguments.quantiles.empty(),
          "give either --quantiles or --samples");
  const tabular::Quantiles quantiles(arguments.quantiles);
  if (!arguments.plot.empty()) check_outputs({.plot = arguments.plot}, arguments.data);
  const auto model = tabular::Model::load(arguments.model);
  require(arguments.data != "-" || arguments.queries != "-",
          "standard input can hold the data or the queries, not both");

  const io::CsvFormat& format = arguments.layout.format;
  io::SeriesTable history =
      read_history(model, open_csv(arguments.data, model.schema.layout.keys(), format.encoding),
                   format, print_note);
  LabelledQueries asked = arguments.queries.empty() ? queries_of_next(arguments, model, history)
                                                    : queries_of_file(arguments, model, history);
  const tabular::Questions questions(model, std::move(history), std::move(asked.queries),
                                     print_note);
  const sigrep::PredictOptions options{arguments.before, arguments.options.threads};
  if (!arguments.plot.empty()) io::write_file(arguments.plot, {questions.chart(options)});
  if (arguments.samples == 0) {
    return print_forecasts(asked, questions.forecasts(quantiles, options),
                           2 + std::ssize(quantiles.levels));
  }
  // The header waits for the first draw to pass its checks.
  bool started = false;
  const auto start = [&] {
    if (!std::exchange(started, true))
      print_header(asked.header + ",sample", model.names(sigrep::Role::target));
  };
  questions.sample({arguments.samples, arguments.options.seed, options.before, options.threads},
                   [&](const tabular::Paths& paths) {
                     start();
                     print_paths(asked, paths);
                   });
  start();
}

}  // namespace forecast
