#pragma once

#include <limits>
#include <map>
#include <sigrep/tabular/charts.hpp>
#include <sigrep/tabular/quantiles.hpp>
#include <sigrep/tabular/queries.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace sigrep::detail {

/// Values by time and channel.
using SparseRows = std::map<double, std::map<Index, double>>;

/// `series` with the `added` values, which replace its own.
inline Series with_readings(const Series& series, const SparseRows& added) {
  Series result(series.channels());
  Index row = 0;
  const auto copy_until = [&](Index end) {
    for (; row < end; ++row) result.push_back(series.time(row), series.readings(row));
  };
  for (auto [time, values] : added) {
    copy_until(series.rows_until(time, true));
    if (row < series.size() && series.time(row) == time) {
      for (const auto& [channel, value] : series.readings(row++)) values.emplace(channel, value);
    }
    std::vector<Reading> readings;
    for (const auto& [channel, value] : values) readings.push_back({channel, value});
    result.push_back(time, readings);
  }
  copy_until(series.size());
  return result;
}

}  // namespace sigrep::detail

namespace sigrep::tabular {

/// Named columns of numbers, with NaN where there is no answer.
struct Answers {
  std::vector<std::string> columns;  ///< Their names.
  RowMatrix<double> values;          ///< A row for each query, or for each query of each path.
};

/// Sample paths of one series.
struct Paths : Answers {
  std::vector<std::size_t> queries;  ///< Those of the series. The rows repeat them for each path.
};

/// Queries that have been matched with their series, ready to be answered.
class Questions {
 public:
  /// `history` is from `read_history`. `notify` also hears the notes of all later calls.
  Questions(Model model, io::SeriesTable history, std::vector<Query> queries,
            Notify notify = ignore_notes)
      : model_(std::move(model)),
        history_(std::move(history)),
        queries_(std::move(queries)),
        notify_(std::move(notify)),
        targets_(model_.channels(Role::target)) {
    note_unread_channels();
    for (const std::string& note : model_.schema.coding.apply(history_)) notify_(note);
    history_.series.emplace_back(std::ssize(history_.channels));  // for the ids that it lacks
    std::unordered_map<std::string_view, std::size_t> places;
    for (const std::string& id : history_.ids) places.emplace(id, places.size());
    asked_.resize(history_.series.size());
    for (std::size_t at = 0; at < queries_.size(); ++at) {
      const auto found = places.find(queries_[at].id);
      asked_[found == places.end() ? places.size() : found->second].push_back(at);
    }
    add_known_values();
  }

  /// The queries, in the order of the answers.
  const std::vector<Query>& queries() const { return queries_; }

  /// For each target "A" its mean "A", its standard deviation "A_sd", and quantiles as "A_q0.9".
  Answers forecasts(const Quantiles& quantiles = Quantiles(),
                    const PredictOptions& options = {}) const {
    Answers answers;
    for (const std::string& name : model_.names(Role::target)) {
      answers.columns.insert(answers.columns.end(), {name, name + "_sd"});
      for (const std::string& level : quantiles.names)
        answers.columns.push_back(concat(name, "_q", level));
    }
    answers.values.setConstant(std::ssize(queries_), std::ssize(answers.columns), none);
    std::vector<std::vector<double>> times(asked_.size());
    for (std::size_t series = 0; series < asked_.size(); ++series) times[series] = times_of(series);
    const auto all =
        model_.engine.predict_quantiles(history_.series, times, quantiles.levels, options);
    Index too_early = 0, too_far = 0;
    for (std::size_t series = 0; series < asked_.size(); ++series) {
      const QuantileForecasts& own = all[series];
      too_early += std::ranges::count(own.reach, Reach::no_history);
      too_far += std::ranges::count(own.reach, Reach::beyond_horizon);
      for (std::size_t at = 0; at < asked_[series].size(); ++at) {
        if (own.reach[at] != Reach::within) continue;
        copy_row(own, static_cast<Index>(at),
                 &answers.values(static_cast<Index>(asked_[series][at]), 0));
      }
    }
    note_unanswered(too_early, too_far);
    return answers;
  }

  /// Draws joint futures from the rows up to each series' first query, and calls `use` for each
  /// series that has a query. There is a column for each target.
  void sample(const SampleOptions& options, const std::function<void(const Paths&)>& use) const {
    Paths paths{{model_.names(Role::target), {}}, {}};
    Index too_early = 0;
    for (std::size_t series = 0; series < asked_.size(); ++series) {
      if (asked_[series].empty()) continue;
      const std::vector<double> times = answerable_times(series, options.before);
      SampleOptions own = options;
      own.seed = Random(options.seed, series).bits();
      const auto drawn = model_.engine.sample_paths(history_.series[series], times, own);
      paths.queries = asked_[series];
      const Index count = std::ssize(paths.queries);
      paths.values.setConstant(options.paths * count, std::ssize(targets_), none);
      for (Index at = 0; at < count; ++at) {
        const double time = queries_[paths.queries[static_cast<std::size_t>(at)]].time;
        if (times.empty() || time < times.front()) {
          ++too_early;
          continue;
        }
        const Index step = std::ranges::lower_bound(times, time) - times.begin();
        for (Index column = 0; const Index channel : targets_) {
          for (Index row = at; const RowMatrix<double>& path : drawn) {
            if (model_.has_seen(channel)) paths.values(row, column) = path(step, channel);
            row += count;
          }
          ++column;
        }
      }
      use(paths);
    }
    note_unanswered(too_early, 0);
  }

  /// An SVG fan chart of the first few series and channels that have a forecast.
  std::string chart(const PredictOptions& options = {}) const {
    std::vector<Series> series;
    std::vector<std::string> ids;
    std::vector<std::vector<double>> times;
    for (std::size_t at = 0; at < history_.ids.size() && ids.size() < detail::most_panels; ++at) {
      std::vector<double> own = answerable_times(at, options.before);
      if (own.empty()) continue;
      series.push_back(history_.series[at]);
      ids.push_back(history_.ids[at]);
      times.push_back(std::move(own));
    }
    return detail::chart_fans(model_, series, ids, times, options);
  }

 private:
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  std::vector<double> times_of(std::size_t series) const {
    std::vector<double> times;
    for (const std::size_t query : asked_[series]) times.push_back(queries_[query].time);
    return times;
  }

  /// The distinct times of a series' queries that have an earlier row, in order.
  std::vector<double> answerable_times(std::size_t series, bool before) const {
    std::vector<double> times = times_of(series);
    std::erase_if(
        times, [&](double time) { return history_.series[series].rows_until(time, before) == 0; });
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
  }

  void copy_row(const QuantileForecasts& from, Index row, double* cells) const {
    for (const Index channel : targets_) {
      double* cell = std::exchange(cells, cells + 2 + from.quantiles.size());
      if (!model_.has_seen(channel)) continue;
      *cell++ = from.mean(row, channel);
      *cell++ = from.deviation(row, channel);
      for (const RowMatrix<double>& quantiles : from.quantiles) *cell++ = quantiles(row, channel);
    }
  }

  /// Puts the queries' values of the known channels into their series, and notes those that lack.
  void add_known_values() {
    const std::vector<Index> known = model_.channels(Role::known);
    std::vector<Index> lacking(known.size());
    for (std::size_t at = 0; at < asked_.size() && !known.empty(); ++at) {
      Series& series = history_.series[at];
      detail::SparseRows added;
      for (const std::size_t place : asked_[at]) {
        const Query& query = queries_[place];
        if (series.rows_until(query.time) == 0) continue;
        for (std::size_t input = 0; input < known.size(); ++input) {
          if (const auto value = input < query.known.size() ? query.known[input] : std::nullopt) {
            added[query.time][known[input]] = *value;
          } else if (query.time > series.times().back()) {
            ++lacking[input];
          }
        }
      }
      if (!added.empty()) series = detail::with_readings(series, added);
    }
    for (std::size_t input = 0; input < known.size(); ++input) {
      if (lacking[input] == 0) continue;
      notify_(concat(lacking[input], " queries have no value of \"", model_.name_of(known[input]),
                     "\", so its last one was held"));
    }
  }

  /// A channel without any reading is more often a slip, such as another spelling, than a wish.
  void note_unread_channels() const {
    const std::vector<bool> observed = history_.observed_channels();
    if (std::ranges::count(observed, true) == 0) return;  // every answer will be empty
    for (std::size_t channel = 0; channel < observed.size(); ++channel) {
      if (observed[channel] || !model_.has_seen(static_cast<Index>(channel))) continue;
      notify_(concat(history_.name, " has no reading of \"", history_.channels[channel],
                     "\", which is forecast from the other channels alone"));
    }
  }

  void note_unanswered(Index too_early, Index too_far) const {
    if (too_early + too_far == 0) return;
    std::string note =
        concat(too_early + too_far, " of ", queries_.size(),
               " queries got empty cells: ", too_early, " with no earlier observation");
    if (too_far > 0) {
      note +=
          concat(", and ", too_far, " further than ",
                 describe_duration(model_.engine.calibration().horizon, model_.schema.calendar()),
                 " from the last one, which a model of format version 1 cannot reach; refit it");
    }
    if (!asked_.back().empty() && !history_.layout.id.empty())
      note += concat("; ", history_.name, " has no id \"", queries_[asked_.back()[0]].id, '"');
    notify_(note);
  }

  Model model_;
  io::SeriesTable history_;
  std::vector<Query> queries_;
  Notify notify_;
  std::vector<Index> targets_;
  std::vector<std::vector<std::size_t>> asked_;  // the queries of each series
};

}  // namespace sigrep::tabular
