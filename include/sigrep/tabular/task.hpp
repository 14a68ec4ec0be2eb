#pragma once

#include <optional>
#include <set>
#include <sigrep/io/read_series.hpp>
#include <sigrep/tabular/charts.hpp>
#include <sigrep/tabular/notes.hpp>
#include <sigrep/tabular/options.hpp>
#include <sigrep/tabular/score_tables.hpp>
#include <string>
#include <vector>

namespace sigrep::tabular {

/// A model's forecasts of readings that it was not fitted on.
struct Report {
  Model model;        ///< The model that made them.
  LeadReport leads;   ///< The forecasts and their errors.
  std::string text;   ///< The errors by lead beside those of the rivals, as tables and in words.
  std::string chart;  ///< Some forecasts of one series, as SVG.
};

/// A table of series that has been read and checked, from which models are fitted and scored.
class Task {
 public:
  /// Reads the series. The channels in `options` are read even if `layout` lists others.
  template <io::ColumnSource Source>
  Task(const Source& source, io::SeriesLayout layout, Options options = {},
       const Notify& notify = ignore_notes)
      : table_(read(source, std::move(layout), options)),
        fitting_{.epochs = options.epochs,
                 .seed = options.seed,
                 .threads = options.threads,
                 .poll = options.poll} {
    for (const std::string& note : table_.notes) notify(note);
    check_channels(notify);
    wishes_ = {.roles = detail::roles_of(table_.channels, options),
               .horizon = options.horizon,
               .allow_negative = options.allow_negative,
               .calendar = table_.clock == io::Clock::calendar};
    if (!options.period.empty()) wishes_.periods = detail::periods_of(options.period, table_);
    schema_ = {table_.layout, io::StaticCoding::of(table_)};
    schema_.coding.apply(table_);
    wishes_.roles.resize(schema_.channel_names().size(), Role::attribute);
  }

  /// The series, with the static columns as further channels.
  const io::SeriesTable& table() const { return table_; }

  /// A model of all the data. If `proceed` stops it, its `training` ends with the words `stopped`.
  Model fit(const Proceed& proceed = to_the_end, const std::string& stopped = "stopped") const {
    const auto [engine, report] = Engine<>::fit(wishes_, table_.series, fitting_, proceed);
    return {schema_, engine,
            concat("seed ", fitting_.seed, ", weights of epoch ", report.best_epoch, " of ",
                   report.epochs, report.stopped ? ", " + stopped : "")};
  }

  /// Fits up to the first of so many rolling origins, and scores the forecasts from each. They
  /// name their series by its place in `table()`.
  Report backtest(Index origins = 5, const Proceed& proceed = to_the_end) const {
    auto [engine, leads] =
        Engine<>::backtest(wishes_, table_.series, {wishes_.horizon, origins}, fitting_, proceed);
    const Model model{schema_, engine};
    std::string text =
        model.description() +
        "\nForecasts from rolling origins, by a model that was fitted up to the first.\n" +
        detail::score_tables(model, leads, true);
    std::string chart = detail::chart_past_forecasts(model, table_.series, leads);
    return {model, std::move(leads), std::move(text), std::move(chart)};
  }

  /// Fits without a tenth of the data, and scores the forecasts of that tenth. `announce` first
  /// hears which tenth it is. There is no report if the data is too short, or `proceed` stops.
  std::optional<Report> hold_out(const Proceed& proceed = to_the_end,
                                 const Notify& announce = ignore_notes) const {
    const Split split = hold_out_by_shape(table_.series, 0.1, fitting_.seed);
    if (split.held_out.empty() || detail::sorted_lengths(split.train).empty()) return {};
    const std::string part = split.held_out[0].first_scored() > 0 ? "the last tenth of each series"
                                                                  : "a tenth of the series";
    announce(part);
    const auto [engine, report] = Engine<>::fit(wishes_, split.train, fitting_, proceed);
    if (report.stopped) return {};
    const Model model{schema_, engine};
    Index horizon = wishes_.horizon;
    for (const Index channel : model.channels(Role::target)) {
      if (wishes_.horizon == 0)
        horizon = std::max(horizon, static_cast<Index>(model.choices(channel).horizon));
    }
    const LeadReport leads = engine.score_by_lead(split.held_out, spread_origins(split.held_out),
                                                  horizon, {fitting_.threads});
    return Report{model, leads,
                  concat("Forecasts of ", part, ", by a model that was fitted without it.\n",
                         detail::score_tables(model, leads, false)),
                  detail::chart_past_forecasts(model, split.held_out, leads)};
  }

 private:
  /// Gives the channels in `options` the names that the source has for them.
  template <io::ColumnSource Source>
  static io::SeriesTable read(const Source& source, io::SeriesLayout layout, Options& options) {
    layout.most_channels = most_forecast_channels;
    const auto own_name = [&](const std::string& name) -> std::string {
      return layout.name.empty() ? source.name_of(source.column(name)) : detail::lower(name);
    };
    for (std::vector<std::string>* names : {&options.known, &options.inputs}) {
      for (std::string& name : *names) {
        name = own_name(name);
        if (!layout.channels.empty() && std::ranges::count(layout.channels, name, own_name) == 0)
          layout.channels.push_back(name);
      }
    }
    return io::read_series(source, layout);
  }

  void check_channels(const Notify& notify) const {
    const std::vector<bool> observed = table_.observed_channels();
    const std::set<std::string> names(table_.channels.begin(), table_.channels.end());
    for (std::size_t channel = 0; channel < observed.size(); ++channel) {
      const std::string& name = table_.channels[channel];
      require(observed[channel] || table_.layout.name.empty(), table_.name, ", column \"",
              table_.layout.name, "\": no reading is named \"", name, '"');
      require(!names.contains(name + "_sd"), table_.name, ": the channel \"", name,
              "_sd\" would clash with the standard deviation of \"", name,
              "\"; rename it, or leave it out");
      if (!observed[channel]) notify(concat('"', name, "\" is never observed"));
    }
    require(!detail::sorted_lengths(table_.series).empty(), table_.name,
            ": too little to learn from: no series has readings at two times");
  }

  /// Evenly spaced origins in the held-out part of each series: enough for steady figures.
  static std::vector<std::vector<Index>> spread_origins(SeriesSpan held_out) {
    const Index per_series = std::clamp<Index>(2000 / std::ssize(held_out), 1, 200);
    std::vector<std::vector<Index>> origins;
    for (const Series& series : held_out) {
      const Index first = std::max<Index>(series.first_scored(), 1);
      // An odd stride meets every phase of the usual seasons.
      const Index stride = ceil_div(series.size() - first, per_series) | 1;
      std::vector<Index>& own = origins.emplace_back();
      for (Index rows = first + (std::ssize(origins) - 1) % stride; rows < series.size();
           rows += stride)
        own.push_back(rows);
    }
    return origins;
  }

  io::SeriesTable table_;
  FitOptions fitting_;
  BaselineOptions wishes_;
  Schema schema_;
};

}  // namespace sigrep::tabular
