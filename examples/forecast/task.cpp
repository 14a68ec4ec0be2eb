#include "forecast/task.hpp"

#include <iostream>
#include <map>
#include <sigrep/baseline/timetable.hpp>

#include "forecast/data.hpp"

namespace forecast {
namespace {

namespace io = sigrep::io;
using sigrep::Index;
using sigrep::require;
using sigrep::Role;
using sigrep::detail::lower;

void check_channels(const io::SeriesTable& table, const Arguments& arguments) {
  const std::vector<bool> observed = observed_channels(table);
  const std::set<std::string> names(table.channels.begin(), table.channels.end());
  for (std::size_t channel = 0; channel < observed.size(); ++channel) {
    const std::string& name = table.channels[channel];
    require(observed[channel] || arguments.layout.name.empty(), arguments.data, ", column \"",
            arguments.layout.name, "\": no reading is named \"", name, '"');
    require(!names.contains(name + "_sd"), arguments.data, ": the channel \"", name,
            "_sd\" would clash with the standard deviation of \"", name,
            "\"; rename it, or leave it out with --columns");
    if (!observed[channel]) std::cerr << "note: \"" << name << "\" is never observed\n";
  }
  require(!sigrep::detail::sorted_lengths(table.series).empty(), arguments.data,
          ": too little to learn from: no series has readings at two times");
}

/// `names` has those of --known and then those of --inputs.
std::vector<Role> roles_of(const std::vector<std::string>& channels,
                           const std::vector<std::string>& names, std::size_t known) {
  std::vector<Role> roles(channels.size(), Role::target);
  for (std::size_t at = 0; at < names.size(); ++at) {
    const char* option = at < known ? "--known" : "--inputs";
    const auto found = std::ranges::find(channels, lower(names[at]),
                                         [](const std::string& one) { return lower(one); });
    require(found != channels.end(), option, ": \"", names[at], "\" is not a channel of numbers");
    Role& role = roles[static_cast<std::size_t>(found - channels.begin())];
    require(role == Role::target, option, ": \"", names[at], "\" is named twice");
    role = at < known ? Role::known : Role::input;
  }
  require(std::ranges::count(roles, Role::target) > 0, "no channel is left to forecast");
  return roles;
}

/// With dates, a period is so many steps, or has a unit. Otherwise it is in the unit of the times.
std::vector<double> periods_of(const std::vector<std::string>& texts,
                               const io::SeriesTable& table) {
  using namespace sigrep::detail;
  if (texts == std::vector<std::string>{"none"}) return {};
  const bool calendar = table.clock == io::Clock::calendar;
  const double step = sigrep::Timetable(table.series, {.calendar = calendar}).step();
  std::map<std::string, double> units{{"", calendar ? step : 1}};
  if (calendar)
    units.insert({{"s", 1},
                  {"min", 60},
                  {"h", hour_seconds},
                  {"d", day_seconds},
                  {"w", week_seconds},
                  {"mo", year_seconds / 12},
                  {"y", year_seconds}});
  std::vector<double> periods;
  for (const std::string& text : texts) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const double number = parse_unsigned(text.substr(0, digits), '.').value_or(0);
    const auto unit = units.find(lower(text.substr(digits)));
    require(number > 0 && unit != units.end(), "--period: expected ",
            calendar ? "a number of steps, or a number with s, min, h, d, w, mo or y"
                     : "a number in the unit of the times",
            ", got ", shown(text));
    periods.push_back(number * unit->second);
    require(periods.back() > 1.9 * step, "--period: ", shown(text),
            " is shorter than two of the data's steps");
  }
  return periods;
}

}  // namespace

Task read_task(const Arguments& arguments) {
  io::SeriesLayout layout = arguments.layout;
  layout.most_channels = sigrep::most_forecast_channels;
  std::vector<std::string> names = arguments.known;
  names.insert(names.end(), arguments.inputs.begin(), arguments.inputs.end());
  io::SeriesTable table = read_data(arguments.data, layout, names);
  check_channels(table, arguments);

  sigrep::BaselineOptions wishes{
      .roles = roles_of(table.layout.channels, names, arguments.known.size()),
      .horizon = arguments.horizon,
      .allow_negative = arguments.allow_negative,
      .calendar = table.clock == io::Clock::calendar};
  if (!arguments.periods.empty()) wishes.periods = periods_of(arguments.periods, table);
  const io::StaticCoding coding = io::StaticCoding::of(table);
  coding.apply(table);
  wishes.roles.insert(wishes.roles.end(), static_cast<std::size_t>(coding.channels()),
                      Role::attribute);
  return {{sigrep::Forecaster<>({.seed = arguments.seed}, wishes), table.layout, coding},
          std::move(table.series),
          std::move(table.ids),
          {.epochs = arguments.epochs, .seed = arguments.seed, .threads = arguments.threads},
          table.zones};
}

}  // namespace forecast
