#pragma once

#include <sigrep/display/svg.hpp>
#include <sigrep/tabular/model.hpp>
#include <string>
#include <vector>

namespace sigrep::detail {

inline constexpr std::size_t most_panels = 6;

inline display::Plot empty_panel(const tabular::Model& model, Index channel,
                                 const std::string& id) {
  const std::string& name = model.name_of(channel);
  return display::Plot({.title = id.empty() ? name : name + " of " + id,
                        .x_label = model.schema.layout.time,
                        .dates = model.schema.calendar()});
}

/// Draws a channel's readings until `end`, from `lead_in` of them before `start`.
inline void draw_readings(display::Plot& panel, const Series& series, Index channel, double start,
                          double end, Index lead_in) {
  display::Values times, values;
  for (Index row = series.rows_until(end); row-- > 0 && lead_in > 0;) {
    for (const Reading& reading : series.readings(row)) {
      if (reading.channel != channel) continue;
      times.push_back(series.time(row));
      values.push_back(reading.value);
      lead_in -= Index{series.time(row) < start};
    }
  }
  panel.line(times, values,
             {.label = "readings", .color = display::ink, .markers = times.size() < 40});
}

/// An SVG chart of the report's forecasts of one series, from origins a horizon apart.
inline std::string chart_past_forecasts(const tabular::Model& model, SeriesSpan data,
                                        const LeadReport& report) {
  constexpr int most_origins = 4;
  std::vector<Index> counts(data.size());
  for (const PastForecast& one : report.forecasts) ++counts[static_cast<std::size_t>(one.series)];
  const Index shown = std::ranges::max_element(counts) - counts.begin();
  const auto own = std::ranges::equal_range(report.forecasts, shown, {}, &PastForecast::series);
  std::vector<display::Plot> panels;
  for (const Index channel : model.channels(Role::target)) {
    display::Values times, means, lows, highs;
    std::optional<double> origin;
    int origins = 0;
    Index horizon = 0;
    for (const PastForecast& one : own) {
      if (one.channel != channel) continue;
      if (!origin ||
          (one.origin != origin && one.origin >= times.back() && origins < most_origins)) {
        // A gap parts the forecasts of one origin from those of the next.
        for (display::Values* values : {&times, &means, &lows, &highs})
          values->push_back(std::nan(""));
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
    display::Plot& panel = panels.emplace_back(empty_panel(model, channel, ""));
    panel.band(times, lows, highs, {.label = "80% interval", .color = 0});
    draw_readings(panel, data[static_cast<std::size_t>(shown)], channel, times[1], times.back(),
                  std::max<Index>(2 * horizon, 12));
    panel.line(times, means,
               {.label = concat("forecasts up to ", horizon, " ahead"),
                .color = 0,
                .markers = horizon < 4});
  }
  if (panels.empty()) panels.emplace_back(display::Axes{.title = "No reading could be forecast"});
  return to_svg(panels);
}

/// An SVG fan chart of each series' forecasts at its increasing `times`, after its latest readings.
inline std::string chart_fans(const tabular::Model& model, SeriesSpan data,
                              const std::vector<std::string>& ids,
                              const std::vector<std::vector<double>>& times,
                              const PredictOptions& options) {
  const std::vector<double> levels{0.025, 0.1, 0.25, 0.75, 0.9, 0.975};
  const auto forecasts = model.engine.predict_quantiles(data, times, levels, options);
  std::vector<display::Plot> panels;
  for (std::size_t at = 0; at < data.size(); ++at) {
    for (const Index channel : model.channels(Role::target)) {
      if (panels.size() == most_panels || !model.has_seen(channel)) continue;
      display::Plot& panel = panels.emplace_back(empty_panel(model, channel, ids[at]));
      const auto& quantiles = forecasts[at].quantiles;
      for (std::size_t low = 0; 2 * low < levels.size(); ++low) {
        panel.band(times[at], quantiles[low].col(channel),
                   quantiles[levels.size() - 1 - low].col(channel),
                   {.label = low == 0 ? "50%, 80% and 95% intervals" : "", .color = 0});
      }
      draw_readings(panel, data[at], channel, times[at].front(), times[at].back(),
                    std::max<Index>(3 * std::ssize(times[at]), 30));
      panel.line(times[at], forecasts[at].mean.col(channel),
                 {.label = "forecast", .color = 0, .markers = times[at].size() < 4});
    }
  }
  require(!panels.empty(), "plot: there is no forecast to draw");
  return to_svg(panels);
}

}  // namespace sigrep::detail
