#pragma once

#include <functional>
#include <map>
#include <sigrep/baseline/options.hpp>
#include <sigrep/baseline/timetable.hpp>
#include <sigrep/io/column_names.hpp>
#include <sigrep/io/series_table.hpp>
#include <string>
#include <vector>

namespace sigrep::tabular {

/// How a table is fitted. The names are those of the `forecast` tool's options.
struct Options {
  std::vector<std::string> known{};   ///< Channels that are known ahead, and come with the queries.
  std::vector<std::string> inputs{};  ///< Channels that are read but not forecast.

  /// The seasons, or "none"; by default they are found. With dates each is a number of steps, or
  /// has a unit: s, min, h, d, w, mo or y. Otherwise it is in the unit of the times.
  std::vector<std::string> period{};

  Index horizon = 0;             ///< The steps ahead that matter; 0 chooses.
  bool allow_negative = false;   ///< Lets a channel that was never negative be forecast below 0.
  std::uint64_t seed = 1;        ///< Of the splits and of training.
  int epochs = 0;                ///< Passes over the data; 0 chooses by its size.
  int threads = 0;               ///< 0 takes OpenMP's default. The result does not depend on it.
  std::function<void()> poll{};  ///< As in FitOptions: it may throw to abandon a fit.
};

}  // namespace sigrep::tabular

namespace sigrep::detail {

/// The role of each channel, given those that are `known` ahead and the `inputs`.
inline std::vector<Role> roles_of(const std::vector<std::string>& channels,
                                  const tabular::Options& options) {
  std::vector<Role> roles(channels.size(), Role::target);
  const auto assign = [&](const char* option, const std::vector<std::string>& names, Role role) {
    for (const std::string& name : names) {
      const auto channel = named_column(channels, name, option);
      require(channel.has_value(), option, ": \"", name, "\" is not a channel of numbers");
      require(std::exchange(roles[*channel], role) == Role::target, option, ": \"", name,
              "\" is named twice");
    }
  };
  assign("known", options.known, Role::known);
  assign("inputs", options.inputs, Role::input);
  require(std::ranges::count(roles, Role::target) > 0, "no channel is left to forecast");
  return roles;
}

/// `Options::period` in the unit of the table's times.
inline std::vector<double> periods_of(const std::vector<std::string>& texts,
                                      const io::SeriesTable& table) {
  if (texts == std::vector<std::string>{"none"}) return {};
  const bool calendar = table.clock == io::Clock::calendar;
  const double step = Timetable(table.series, {.calendar = calendar}).step();
  std::map<std::string, double> units{{"", calendar ? step : 1}};
  if (calendar) {
    units.insert({{"s", 1},
                  {"min", 60},
                  {"h", hour_seconds},
                  {"d", day_seconds},
                  {"w", week_seconds},
                  {"mo", year_seconds / 12},
                  {"y", year_seconds}});
  }
  std::vector<double> periods;
  for (const std::string& text : texts) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const double number = parse_unsigned(text.substr(0, digits), '.').value_or(0);
    const auto unit = units.find(lower(text.substr(digits)));
    require(number > 0 && unit != units.end(), "period: expected ",
            calendar ? "a number of steps, or a number with s, min, h, d, w, mo or y"
                     : "a number in the unit of the times",
            ", got ", shown(text));
    periods.push_back(number * unit->second);
    require(periods.back() > 1.9 * step, "period: ", shown(text),
            " is shorter than two of the data's steps");
  }
  return periods;
}

}  // namespace sigrep::detail
