#include <iostream>
#include <sigrep/baseline/describe.hpp>
#include <sigrep/forecaster/distribution.hpp>
#include <sigrep/io/file.hpp>

#include "forecast/charts.hpp"
#include "forecast/outputs.hpp"
#include "forecast/questions.hpp"
#include "support/table.hpp"

namespace forecast {
namespace {

namespace io = sigrep::io;
using sigrep::Index;
using sigrep::Reach;
using sigrep::require;

std::vector<double> levels_of(const std::vector<std::string>& texts) {
  std::vector<double> levels;
  for (const std::string& text : texts) {
    const double level = sigrep::detail::parse_unsigned(text, '.').value_or(0);
    require(level > 0 && level < 1,
            "--quantiles: expected levels between 0 and 1, as in 0.1,0.9; got ",
            sigrep::detail::shown(text));
    require(std::ranges::count(levels, level) == 0, "--quantiles: ", text, " is named twice");
    levels.push_back(level);
  }
  return levels;
}

/// The distinct times of a series' queries that have an earlier row, in order.
std::vector<double> answerable_times(const Questions& questions, std::size_t series, bool before) {
  std::vector<double> times = questions.times[series];
  std::erase_if(
      times, [&](double time) { return questions.series[series].rows_until(time, before) == 0; });
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

void note_empty_cells(const Arguments& arguments, const Model& model, const Questions& questions,
                      Index too_early, Index too_far) {
  if (too_early + too_far == 0) return;
  std::cerr << "note: " << too_early + too_far << " of " << questions.series_of.size()
            << " queries got empty cells: " << too_early << " with no earlier observation";
  if (too_far > 0) {
    std::cerr << ", and " << too_far << " further than "
              << sigrep::describe_duration(model.forecaster.calibration().horizon, model.calendar())
              << " from the last one, which a model of format version 1 cannot reach; refit it";
  }
  const auto stranger = std::ranges::find(questions.series_of, questions.ids.size());
  if (stranger != questions.series_of.end() && !model.layout.id.empty()) {
    std::cerr << "; " << arguments.data << " has no id \""
              << questions.queries.rows[stranger - questions.series_of.begin()].id << '"';
  }
  std::cerr << '\n';
}

void print_forecasts(const Arguments& arguments, const Model& model, const Questions& questions,
                     const std::vector<double>& levels) {
  const std::vector<sigrep::QuantileForecasts> all =
      predict_quantiles(model.forecaster, questions.series, questions.times, levels,
                        {arguments.before, arguments.threads});
  const std::vector<Index> channels = model.channels(sigrep::Role::target);
  std::cout << questions.queries.header;
  for (const Index channel : channels) {
    const std::string& name = model.layout.channels[channel];
    std::cout << ',' << io::csv_cell(name) << ',' << io::csv_cell(name + "_sd");
    for (const std::string& level : arguments.quantiles)
      std::cout << ',' << io::csv_cell(sigrep::concat(name, "_q", level));
  }
  std::cout << '\n';
  std::vector<Index> answered(all.size());
  Index too_early = 0, too_far = 0;
  for (std::size_t at = 0; const Query& query : questions.queries.rows) {
    const std::size_t series = questions.series_of[at++];
    const sigrep::QuantileForecasts& forecasts = all[series];
    const Index row = answered[series]++;
    too_early += Index{forecasts.reach[row] == Reach::no_history};
    too_far += Index{forecasts.reach[row] == Reach::beyond_horizon};
    std::string line = query.cells;
    for (const Index channel : channels) {
      if (forecasts.reach[row] != Reach::within ||
          model.forecaster.calibration().channels.count[channel] == 0) {
        line.append(2 + levels.size(), ',');
        continue;
      }
      line += ',' + io::csv_cell(forecasts.mean(row, channel)) + ',' +
              example::significant(forecasts.deviation(row, channel), 7);
      for (const auto& quantiles : forecasts.quantiles)
        line += ',' + io::csv_cell(quantiles(row, channel));
    }
    std::cout << line << '\n';
  }
  note_empty_cells(arguments, model, questions, too_early, too_far);
}

void print_samples(const Arguments& arguments, const Model& model, const Questions& questions) {
  const std::vector<Index> channels = model.channels(sigrep::Role::target);
  std::vector<std::vector<const Query*>> queries(questions.series.size());
  for (std::size_t at = 0; const Query& query : questions.queries.rows)
    queries[questions.series_of[at++]].push_back(&query);
  std::string header = questions.queries.header + ",sample";
  for (const Index channel : channels) header += ',' + io::csv_cell(model.layout.channels[channel]);
  header += '\n';
  Index too_early = 0;
  for (std::size_t series = 0; series < queries.size(); ++series) {
    const std::vector<double> times = answerable_times(questions, series, arguments.before);
    const auto paths =
        sample_paths(model.forecaster, questions.series[series], times,
                     {arguments.samples, sigrep::Random(arguments.seed, series).bits(),
                      arguments.before, arguments.threads});
    std::cout << std::exchange(header, "");  // only once the first draw has passed its checks
    for (Index sample = 1; const auto& path : paths) {
      for (const Query* query : queries[series]) {
        const bool answered = !times.empty() && query->time >= times.front();
        too_early += Index{!answered && sample == 1};
        const Index row = std::ranges::lower_bound(times, query->time) - times.begin();
        std::string line = query->cells + ',' + std::to_string(sample);
        for (const Index channel : channels) {
          line += ',' + (answered && model.forecaster.calibration().channels.count[channel] > 0
                             ? io::csv_cell(path(row, channel))
                             : "");
        }
        std::cout << line << '\n';
      }
      ++sample;
    }
  }
  note_empty_cells(arguments, model, questions, too_early, 0);
}

/// Draws the first few series that have a forecast.
void write_chart(const Arguments& arguments, const Model& model, const Questions& questions) {
  std::vector<sigrep::Series> series;
  std::vector<std::string> ids;
  std::vector<std::vector<double>> times;
  for (std::size_t at = 0; at < questions.ids.size() && series.size() < most_panels; ++at) {
    std::vector<double> own = answerable_times(questions, at, arguments.before);
    if (own.empty()) continue;
    series.push_back(questions.series[at]);
    ids.push_back(questions.ids[at]);
    times.push_back(std::move(own));
  }
  const auto forecasts = predict_quantiles(model.forecaster, series, times, fan_levels,
                                           {arguments.before, arguments.threads});
  io::write_file(arguments.plot, {chart_fans(model, series, ids, times, forecasts)});
}

}  // namespace

void run_predict(const Arguments& arguments) {
  require(arguments.queries.empty() != (arguments.next == 0),
          "give either --at QUERIES or --next N");
  require(arguments.next >= 0 && arguments.samples >= 0,
          "--next and --samples: expected a positive number");
  require(arguments.samples == 0 || arguments.quantiles.empty(),
          "give either --quantiles or --samples");
  const std::vector<double> levels = levels_of(arguments.quantiles);
  if (!arguments.plot.empty()) check_outputs({.plot = arguments.plot}, arguments.data);
  io::TensorFile file(arguments.model);
  const Model model = Model::load(file);
  const Questions questions = read_questions(arguments, file, model);
  if (!arguments.plot.empty()) write_chart(arguments, model, questions);
  if (arguments.samples > 0) return print_samples(arguments, model, questions);
  print_forecasts(arguments, model, questions, levels);
}

}  // namespace forecast
