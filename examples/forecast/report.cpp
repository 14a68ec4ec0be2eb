#include "forecast/report.hpp"

#include <iostream>

#include "forecast/outputs.hpp"
#include "forecast/time_writer.hpp"
#include "support/table.hpp"

namespace forecast {
namespace {

using example::fixed;
using sigrep::Index;
using sigrep::LeadErrors;
using sigrep::LeadScore;
using sigrep::Rival;

/// With more channels than this, each has one row for all leads.
constexpr std::size_t most_detailed = 6;

LeadScore total(const std::vector<LeadScore>& leads) {
  LeadScore sum;
  for (const LeadScore& lead : leads) sum += lead;
  return sum;
}

/// The leads 1, 2, 3, 6, 12 and so on, and the last.
bool is_shown(std::size_t lead, std::size_t last) {
  return lead < 3 || lead == last || (lead % 3 == 0 && std::has_single_bit(lead / 3));
}

example::Table table_of(const Model& model, const sigrep::LeadReport& report,
                        double LeadErrors::* measure) {
  example::Table table({"channel", "lead", "forecasts", "model", "baseline alone", "last value",
                        "seasonal naive", "in 80% interval"});
  const std::vector<Index> channels = model.channels(sigrep::Role::target);
  for (const Index channel : channels) {
    const bool seasonal = !model.forecaster.baseline().choices(channel).periods.empty();
    const auto add = [&](const std::string& lead, const LeadScore& score) {
      std::vector row{model.layout.channels[channel], lead, fixed(score.count, 0)};
      if (score.count == 0) return table.add(row);
      for (const Rival rival : {Rival::model, Rival::baseline, Rival::last, Rival::seasonal}) {
        row.push_back(rival == Rival::seasonal && !seasonal
                          ? ""
                          : example::significant(score.mean(rival).*measure, 3));
      }
      row.push_back(fixed(100 * score.mean(Rival::model).covered, 0) + "%");
      table.add(row);
    };
    const std::vector<LeadScore>& leads = report.scores[channel];
    for (std::size_t lead = 1; channels.size() <= most_detailed && lead <= leads.size(); ++lead) {
      if (is_shown(lead, leads.size())) add(std::to_string(lead), leads[lead - 1]);
    }
    add("all", total(leads));
  }
  return table;
}

std::string comparison(const LeadScore& score, Rival rival) {
  const double own = score.mean(Rival::model).absolute;
  const double other = score.mean(rival).absolute;
  if (std::abs(own - other) <= 0.02 * other) return "ties with";
  if (other == 0) return "has more error than";
  return "has " + fixed(100 * std::abs(own / other - 1), 0) + (own < other ? "% less" : "% more") +
         " error than";
}

}  // namespace

void print_scores(const Model& model, const sigrep::LeadReport& report, bool with_pinball) {
  const char* unit = report.scaled ? ", over each series' mean change between readings" : "";
  std::cout << "\nMean absolute error" << unit << ":\n\n"
            << table_of(model, report, &LeadErrors::absolute);
  if (with_pinball)
    std::cout << "\nMean pinball loss" << unit << ":\n\n"
              << table_of(model, report, &LeadErrors::pinball);
  const std::vector<Index> channels = model.channels(sigrep::Role::target);
  if (channels.size() > most_detailed) return;
  std::cout << '\n';
  for (const Index channel : channels) {
    const LeadScore score = total(report.scores[channel]);
    if (score.count == 0) continue;
    std::cout << model.layout.channels[channel] << ": the model " << comparison(score, Rival::last)
              << " the last value, and " << comparison(score, Rival::baseline)
              << " its baseline alone.\n";
  }
}

std::string forecasts_as_csv(const Task& task, const sigrep::LeadReport& report) {
  using sigrep::io::csv_cell;
  std::vector<double> times;
  for (const sigrep::PastForecast& one : report.forecasts)
    times.insert(times.end(), {one.origin, one.time});
  const TimeWriter write(task.model.calendar(), task.zones, times);
  std::string text = std::string(forecasts_header) + '\n';
  for (const sigrep::PastForecast& one : report.forecasts) {
    text += csv_cell(task.ids[one.series]) + ',' +
            csv_cell(task.model.layout.channels[one.channel]) + ',' + write(one.origin) + ',' +
            write(one.time) + ',' + std::to_string(one.lead);
    for (const double number : {one.value, one.mean, one.deviation, one.low, one.high})
      text += ',' + csv_cell(number);
    text += '\n';
  }
  return text;
}

}  // namespace forecast
