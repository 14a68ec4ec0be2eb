#pragma once

#include <sigrep/core/parallel.hpp>
#include <sigrep/njode/course.hpp>
#include <sigrep/njode/predict.hpp>
#include <vector>

namespace sigrep {

/// How well one channel's readings were forecast from the rows before them, in the user's units.
struct ChannelScore {
  Index count = 0;                  ///< The scored readings. Without any, the rest is 0.
  double mse = 0;                   ///< The model's mean squared error.
  double last_observation_mse = 0;  ///< That of repeating the channel's last reading.
  double coverage = 0;              ///< The share of readings within one standard deviation.
};

/// Scores each channel of the data on every scored row after a series' first.
template <Trainable Model>
std::vector<ChannelScore> evaluate(const Model& model, SeriesSpan data,
                                   const Execution& execution = {}) {
  const auto first_scored = [](const Series& series) {
    return std::min(std::max<Index>(series.first_scored(), 1), series.size());
  };
  std::vector<std::span<const double>> times;
  for (const Series& series : data)
    times.emplace_back(series.times().begin() + first_scored(series), series.times().end());
  const std::vector<Forecasts> all =
      model.forecast(data, times, {.before = true, .threads = execution.threads}, true);
  std::vector<ChannelScore> scores;
  for (auto forecasts = all.begin(); const Series& series : data) {
    scores.resize(std::max(scores.size(), static_cast<std::size_t>(series.channels())));
    Vector<double> last = model.calibration().channels.centre;
    for (Index row = 0; row < series.size(); ++row) {
      const Index query = row - first_scored(series);
      for (const auto& [channel, value] : series.readings(row)) {
        if (query >= 0) {
          ChannelScore& score = scores[static_cast<std::size_t>(channel)];
          const double error = value - forecasts->mean(query, channel);
          ++score.count;
          score.mse += error * error;
          score.last_observation_mse += (value - last[channel]) * (value - last[channel]);
          score.coverage += std::abs(error) <= forecasts->deviation(query, channel) ? 1 : 0;
        }
        if (row < series.first_hidden()) last[channel] = value;
      }
    }
    ++forecasts;
  }
  for (ChannelScore& score : scores) {
    for (double* sum : {&score.mse, &score.last_observation_mse, &score.coverage})
      *sum /= static_cast<double>(std::max<Index>(score.count, 1));
  }
  return scores;
}

}  // namespace sigrep
