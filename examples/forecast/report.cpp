#include "forecast/report.hpp"

#include <iostream>

#include "support/plot.hpp"
#include "support/table.hpp"

namespace forecast {
namespace {

using sigrep::Index;
using sigrep::Series;

/// Each channel's mean of `measure(reading)`, over all rows or only those that `evaluate` scores.
Eigen::ArrayXd channel_means(sigrep::SeriesSpan data, bool scored, const auto& measure) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(data[0].channels());
  Eigen::ArrayXd counts = sums;
  for (const Series& series : data) {
    for (Index row = scored ? std::max<Index>(series.first_scored(), 1) : 0; row < series.size();
         ++row) {
      for (const sigrep::Reading& reading : series.readings(row)) {
        sums[reading.channel] += measure(reading);
        ++counts[reading.channel];
      }
    }
  }
  return sums / counts.max(1);
}

std::string verdict(const sigrep::ChannelScore& score) {
  if (std::abs(score.mse - score.last_observation_mse) <= 0.02 * score.last_observation_mse) {
    return "tie";
  }
  if (score.last_observation_mse == 0) return "worse";
  const double change = 100 * (score.mse / score.last_observation_mse - 1);
  return example::fixed(std::abs(change), 0) + (change < 0 ? "% better" : "% worse");
}

}  // namespace

void print_errors(const Model& model, const sigrep::Split& split,
                  const sigrep::io::SeriesLayout& layout, int threads) {
  using example::significant;
  const auto scores = model.evaluate(split.held_out, threads);
  const Eigen::ArrayXd means =
      channel_means(split.train, false, [](const auto& reading) { return reading.value; });
  const Eigen::ArrayXd mean_errors = channel_means(split.held_out, true, [&](const auto& reading) {
    return std::pow(reading.value - means[reading.channel], 2);
  });
  example::Table table({"channel", "readings", "model", "last observation", "training mean",
                        "against the last", "within 1 sd"});
  bool any_tie = false;
  for (Index channel = 0; channel < std::ssize(scores); ++channel) {
    const sigrep::ChannelScore& score = scores[channel];
    std::vector row{layout.channels[channel], std::to_string(score.count)};
    if (score.count > 0 && model.calibration().channels.count[channel] > 0) {
      row.insert(row.end(), {significant(score.mse), significant(score.last_observation_mse),
                             significant(mean_errors[channel]), verdict(score),
                             example::fixed(100 * score.coverage, 0) + "%"});
      any_tie = any_tie || verdict(score) == "tie";
    }
    table.add(row);
  }
  std::cout << "Mean squared error of the next reading, on held-out data:\n\n" << table;
  if (any_tie) {
    std::cout << "\nA tie is within 2% of the last observation. Expect one for anything close to a "
                 "random walk,\nsuch as a price or an exchange rate: there the model adds only the "
                 "standard deviation.\n";
  }
}

std::string plot_forecasts(const Model& model, const sigrep::Split& split,
                           const sigrep::io::SeriesLayout& layout, int threads) {
  constexpr Index most_rows = 60, most_panels = 6, grid = 500;
  const Series& series = *std::ranges::max_element(split.held_out, {}, &Series::size);
  const Index first =
      std::max(series.size() - most_rows, std::max<Index>(series.first_scored() - 1, 0));
  const double end = series.times().back();
  const Eigen::ArrayXd times = Eigen::ArrayXd::LinSpaced(grid, series.time(first), end);
  const sigrep::Forecasts forecasts =
      model.predict({&series, 1}, {{times.begin(), times.end()}}, {.threads = threads})[0];

  const bool calendar = layout.format.clock == sigrep::io::Clock::calendar;
  const bool in_days = end - times[0] > 2 * 86400;
  const auto shown = [&](double time) {
    return calendar ? (time - end) / (in_days ? 86400 : 60) : time;
  };
  const std::string axis =
      calendar ? sigrep::concat(in_days ? "days" : "minutes", " from the last row") : layout.time;
  std::vector<example::Plot> panels;
  for (Index channel = 0; channel < series.channels() && std::ssize(panels) < most_panels;
       ++channel) {
    example::Values seen_at, seen;
    for (Index row = first; row < series.size(); ++row) {
      for (const sigrep::Reading& reading : series.readings(row)) {
        if (reading.channel != channel) continue;
        seen_at.push_back(shown(series.time(row)));
        seen.push_back(reading.value);
      }
    }
    if (seen.empty()) continue;
    const example::Values x = times.unaryExpr(shown);
    const auto mean = forecasts.mean.col(channel);
    const auto deviation = forecasts.deviation.col(channel);
    panels.emplace_back(example::Axes{.title = layout.channels[channel], .x_label = axis})
        .band(x, mean - deviation, mean + deviation, {.label = "one sd", .color = 0})
        .line(x, mean, {.label = "forecast", .color = 0})
        .points(seen_at, seen, {.label = "held-out readings", .color = example::ink});
  }
  return to_svg(panels);
}

}  // namespace forecast
