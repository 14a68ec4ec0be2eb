#pragma once

#include <sigrep/forecaster/lead_scores.hpp>
#include <sigrep/njode/trainer.hpp>
#include <vector>

namespace sigrep {

/// The rolling origins of a backtest.
struct BacktestOptions {
  Index horizon = 0;  ///< The readings to forecast from each; 0 takes 12, or fewer of short series.
  Index origins = 5;  ///< How many. They are a horizon apart, or closer to leave half for training.
};

/// The times of a backtest's origins, taken from the series whose end is the median.
inline std::vector<double> backtest_origins(SeriesSpan data, Index horizon, Index count) {
  detail::require_within("origins", static_cast<double>(count), 1, 1e6);
  std::vector<const Series*> usable;
  for (const Series& series : data) {
    if (series.size() > 1) usable.push_back(&series);
  }
  require(!usable.empty(), "backtest: no series has two rows");
  std::ranges::sort(usable, {}, [](const Series* one) {
    return std::tuple(one->times().back(), one->size(), one);
  });
  const Series& usual = *usable[usable.size() / 2];
  const Index fewest = std::max<Index>(usual.size() / 2, 2);
  const Index last = usual.size() - horizon;
  require(last >= 2, "backtest: a horizon of ", horizon, " needs more rows than the ", usual.size(),
          " of a usual series");
  const Index spacing =
      std::clamp<Index>((last - fewest) / std::max<Index>(count - 1, 1), 1, horizon);
  std::vector<double> times;
  for (Index rows = last; std::ssize(times) < count && rows >= std::min(fewest, last);
       rows -= spacing)
    times.push_back(usual.time(rows - 1));
  std::ranges::reverse(times);
  return times;
}

/// Fits `model` on the rows up to the first origin, and scores its forecasts from each. Origins are
/// times that all series share, so no forecast knows a later row of any, but for values known
/// ahead.
template <int Channels, std::invocable<const FitStatus&>... Callback>
LeadReport backtest(Forecaster<Channels>& model, SeriesSpan data,
                    const BacktestOptions& options = {}, const FitOptions& fit_options = {},
                    Callback&&... callback) {
  detail::require_within("horizon", static_cast<double>(options.horizon), 0, 1e6);
  const std::vector<Index> lengths = detail::sorted_lengths(data);
  const Index fitting =
      lengths.empty() ? 1 : std::clamp<Index>(lengths[lengths.size() / 2] / 4, 1, 12);
  const Index horizon = options.horizon > 0 ? options.horizon : fitting;
  const std::vector<double> times = backtest_origins(data, horizon, options.origins);
  std::vector<Series> past;
  std::vector<std::vector<Index>> origins;
  for (const Series& series : data) {
    past.push_back(series.slice(0, series.rows_until(times[0])));
    std::vector<Index>& own = origins.emplace_back();
    for (const double time : times) {
      const Index rows = series.rows_until(time);
      if (rows > (own.empty() ? 0 : own.back())) own.push_back(rows);
    }
  }
  fit(model, past, fit_options, callback...);
  return score_by_lead(model, data, origins, horizon, {fit_options.threads});
}

}  // namespace sigrep
