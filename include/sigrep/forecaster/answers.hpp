#pragma once

#include <sigrep/core/parallel.hpp>
#include <sigrep/forecaster/baseline_observer.hpp>
#include <sigrep/njode/window_forecasts.hpp>
#include <vector>

namespace sigrep {

/// Forecasts of one series with their quantiles.
struct QuantileForecasts : Forecasts {
  /// For each level, a row per query and a column per channel. They rise with the level.
  std::vector<RowMatrix<double>> quantiles;
};

namespace detail {

/// Gives the answers of a Forecaster's filter, for less. The baseline reads every row, but the
/// networks read only the windows that serve a query, and many of those share each product.
class Answerer {
 public:
  /// `scores` are the normal scores of the quantiles.
  Answerer(const Networks<float>& networks, const AnyEncoder<float>& encoder,
           const ForecasterParts& parts, std::span<const double> scores)
      : networks_(&networks),
        parts_(&parts),
        scores_(scores),
        silent_(networks.silent()),
        observer_(parts, networks.calibration),
        plan_(networks, encoder),
        pass_(networks),
        inputs_(networks.wiring.inputs),
        points_(networks.shape.dim + 1) {}

  /// Takes on the queries of a series, in the order of time. `to` has all answers after `finish`.
  /// A forecast knows the values that are known ahead up to its own time.
  void add(const Series& series, std::span<const Query> queries, QuantileForecasts& to) {
    observer_.reset();
    stagger_ = Stagger();
    jumps_ = 0;
    planned_from_ = none;
    std::vector<Reading> known;
    Index row = 0;
    Index known_until = 0;
    for (const Query& query : queries) {
      for (; row < query.rows; ++row) take(series.time(row), series.readings(row));
      known_until =
          gather_known(parts_->baseline, series, known_until, series.rows_until(query.time), known);
      if (plan_.frames.size() >= most_frames) finish();
      plan_.read(silent_ ? Mix<float>{} : state_at(query.time));
      for (Index channel = 0; channel < series.channels(); ++channel) {
        plan_.add(observer_.frame(channel, query.time, known));
      }
      places_.emplace_back(&to, query.position);
    }
  }

  /// Runs the networks, and writes the answers that are waiting for them.
  void finish() {
    pass_.forward(plan_);
    for (auto place = places_.begin(); const Read<float>& read : plan_.reads) {
      const auto [to, position] = *place++;
      for (std::size_t at = read.first_frame; at < read.end_frame; ++at) {
        const Frame<float>& frame = plan_.frames[at];
        const auto [mean, deviation] =
            networks_->head.in_user_units(frame, pass_.forecasts[at], networks_->calibration);
        to->mean(position, frame.channel) = mean;
        to->deviation(position, frame.channel) = deviation;
        for (std::size_t level = 0; level < scores_.size(); ++level) {
          to->quantiles[level](position, frame.channel) =
              parts_->errors.of(frame.channel).quantile(scores_[level], mean, deviation, frame);
        }
      }
    }
    plan_.clear();
    places_.clear();
    planned_from_ = none;
  }

 private:
  // These bound the memory of a plan.
  static constexpr std::size_t most_frames = 1 << 15;
  static constexpr std::size_t most_windows = 24;
  static constexpr Index most_inputs = 1 << 20;

  static constexpr Index none = -1;

  /// The place of a jump among those that are kept: as many as a window can have.
  Index slot(Index jump) const { return jump % networks_->calibration.window; }

  void take(double time, std::span<const Reading> readings) {
    if (!observer_.take(time, readings) || silent_) return;
    const Calibration& calibration = networks_->calibration;
    stagger_.advance(time, calibration.window, calibration.window_span(), [](Index /*reader*/) {});
    const Index at = slot(jumps_++);
    inputs_.grow(at + 1);
    points_.grow(at + 1);
    times_.grow(at + 1);
    observer_.write(inputs_[at], points_[at]);
    times_[at][0] = time;
    times_[at][1] = observer_.age();
  }

  /// Plans the serving window up to the last row, and from there to `time`.
  Mix<float> state_at(double time) {
    const Index first = jumps_ - stagger_.history();
    if (first != planned_from_) {
      if (plan_.window_starts.size() >= most_windows ||
          plan_.context_count * networks_->context_size >= most_inputs)
        finish();
      plan_.start();
      planned_from_ = planned_until_ = first;
    }
    for (; planned_until_ < jumps_; ++planned_until_) {
      const Index at = slot(planned_until_);
      const double then = times_[at][0];
      plan_.jump(then, plan_.state_before_jump(then), [&](float* inputs, double* point) {
        std::copy_n(inputs_[at], inputs_.width(), inputs);
        std::copy_n(points_[at], points_.width(), point);
        return times_[at][1];
      });
    }
    return plan_.state_at(time);
  }

  const Networks<float>* networks_;
  const ForecasterParts* parts_;
  std::span<const double> scores_;
  bool silent_;  // untrained networks need not run
  BaselineObserver observer_;
  Stagger stagger_;
  CallPlan<float> plan_;
  Pass<float> pass_;
  std::vector<std::pair<QuantileForecasts*, Index>> places_;  // beside the plan's reads

  // What the observer wrote at the latest jumps; `times_` has the user's time and the model's.
  PaddedRows<float> inputs_;
  PaddedRows<double> points_;
  PaddedRows<double> times_{2};
  Index jumps_ = 0;
  Index planned_from_ = none;  // the jumps of the plan's last window
  Index planned_until_ = 0;
};

/// Adds the quantiles of a normal law.
inline void add_normal_quantiles(QuantileForecasts& to, std::span<const double> scores) {
  for (const double score : scores) {
    RowMatrix<double>& values = to.quantiles.emplace_back(to.mean);
    for (Index at = 0; at < values.size(); ++at) values(at) += score * to.deviation(at);
  }
}

/// A Forecaster's forecasts of many series, on threads.
inline std::vector<QuantileForecasts> answer_all(const Networks<float>& networks,
                                                 const AnyEncoder<float>& encoder,
                                                 const ForecasterParts& parts, SeriesSpan data,
                                                 TimeLists times, std::span<const double> levels,
                                                 const PredictOptions& options, bool hides) {
  require_answerable(data, times, networks.calibration);
  std::vector<double> scores;
  for (const double level : levels) scores.push_back(score_of_level(level));
  std::vector<QuantileForecasts> results(data.size());
  if (networks.calibration.observer != ObserverKind::baseline) {  // of format version 1
    std::vector<Forecasts> plain = forecast_windows(networks, encoder, data, times, options, hides);
    for (std::size_t at = 0; at < data.size(); ++at) {
      static_cast<Forecasts&>(results[at]) = std::move(plain[at]);
      add_normal_quantiles(results[at], scores);
    }
    return results;
  }
  const Index count = std::ssize(data);
  const Index per_task = std::clamp<Index>(count / 16, 1, 24);
  const auto answer = [&](Index place, Answerer& answerer) {
    const auto at = static_cast<std::size_t>(place);
    const std::vector<Query> queries =
        open_queries(data[at], times[at], options.before, hides, networks.calibration, results[at]);
    add_normal_quantiles(results[at], scores);  // they stay where there is no history
    answerer.add(data[at], queries, results[at]);
    if ((place + 1) % per_task == 0 || place + 1 == count) answerer.finish();
  };
  parallel_chunks<Answerer>(count, per_task, options.threads, answer, networks, encoder, parts,
                            scores);
  return results;
}

}  // namespace detail
}  // namespace sigrep
