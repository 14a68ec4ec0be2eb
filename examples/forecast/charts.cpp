#include "forecast/charts.hpp"

#include "support/plot.hpp"

namespace forecast {
namespace {

using example::Plot;
using example::Values;
using sigrep::Index;
using sigrep::Series;

Plot empty_panel(const Model& model, Index channel, const std::string& id) {
  const std::string& name = model.layout.channels[channel];
  return Plot({.title = id.empty() ? name : name + " of " + id,
               .x_label = model.layout.time,
               .dates = model.calendar()});
}

/// Draws a channel's readings until `end`, from `lead_in` of them before `start`.
void add_readings(Plot& panel, const Series& series, Index channel, double start, double end,
                  Index lead_in) {
  Values times, values;
  for (Index row = series.rows_until(end); row-- > 0 && lead_in > 0;) {
    for (const sigrep::Reading& reading : series.readings(row)) {
      if (reading.channel != channel) continue;
      times.push_back(series.time(row));
      values.push_back(reading.value);
      lead_in -= Index{series.time(row) < start};
    }
  }
  panel.line(times, values,
             {.label = "readings", .color = example::ink, .markers = times.size() < 40});
}

}  // namespace

std::string chart_past_forecasts(const Model& model, sigrep::SeriesSpan data,
                                 const sigrep::LeadReport& report) {
  constexpr int most_origins = 4;
  std::vector<Index> counts(data.size());
  for (const sigrep::PastForecast& one : report.forecasts) ++counts[one.series];
  const Index shown = std::ranges::max_element(counts) - counts.begin();
  const auto own =
      std::ranges::equal_range(report.forecasts, shown, {}, &sigrep::PastForecast::series);
  std::vector<Plot> panels;
  for (const Index channel : model.channels(sigrep::Role::target)) {
    Values times, means, lows, highs;
    std::optional<double> origin;
    int origins = 0;
    Index horizon = 0;
    for (const sigrep::PastForecast& one : own) {
      if (one.channel != channel) continue;
      if (!origin ||
          (one.origin != origin && one.origin >= times.back() && origins < most_origins)) {
        // A gap parts the forecasts of one origin from those of the next.
        for (Values* values : {&times, &means, &lows, &highs}) values->push_back(std::nan(""));
        origin = one.origin;
        ++origins;
      }
      if (one.origin != origin) continue;
      times.push_back(one.time);
      means.push_back(one.mean);
      lows.push_back(one.low);
      highs.push_back(one.high);
      horizon = std::max(horizon, one.lead);
    }
    if (!origin || panels.size() == most_panels) continue;
    Plot& panel = panels.emplace_back(empty_panel(model, channel, ""));
    panel.band(times, lows, highs, {.label = "80% interval", .color = 0});
    add_readings(panel, data[shown], channel, times[1], times.back(),
                 std::max<Index>(2 * horizon, 12));
    panel.line(times, means,
               {.label = sigrep::concat("forecasts up to ", horizon, " ahead"),
                .color = 0,
                .markers = horizon < 4});
  }
  if (panels.empty()) panels.emplace_back(example::Axes{.title = "No reading could be forecast"});
  return to_svg(panels);
}

std::string chart_fans(const Model& model, sigrep::SeriesSpan data,
                       const std::vector<std::string>& ids,
                       const std::vector<std::vector<double>>& times,
                       const std::vector<sigrep::QuantileForecasts>& forecasts) {
  std::vector<Plot> panels;
  for (std::size_t at = 0; at < data.size(); ++at) {
    for (const Index channel : model.channels(sigrep::Role::target)) {
      if (panels.size() == most_panels ||
          model.forecaster.calibration().channels.count[channel] == 0)
        continue;
      Plot& panel = panels.emplace_back(empty_panel(model, channel, ids[at]));
      const auto& quantiles = forecasts[at].quantiles;
      for (std::size_t low = 0; 2 * low < fan_levels.size(); ++low) {
        panel.band(times[at], quantiles[low].col(channel),
                   quantiles[fan_levels.size() - 1 - low].col(channel),
                   {.label = low == 0 ? "50%, 80% and 95% intervals" : "", .color = 0});
      }
      add_readings(panel, data[at], channel, times[at].front(), times[at].back(),
                   std::max<Index>(3 * std::ssize(times[at]), 30));
      panel.line(times[at], forecasts[at].mean.col(channel),
                 {.label = "forecast", .color = 0, .markers = times[at].size() < 4});
    }
  }
  sigrep::require(!panels.empty(), "--plot: there is no forecast to draw");
  return to_svg(panels);
}

}  // namespace forecast
