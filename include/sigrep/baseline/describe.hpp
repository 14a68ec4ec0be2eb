#pragma once

#include <iomanip>
#include <sigrep/baseline/choices.hpp>
#include <string>

namespace sigrep {

/// A length of time in words: with its unit if times are seconds, or else as a bare number.
inline std::string describe_duration(double time, bool calendar) {
  using namespace detail;
  const std::pair<double, const char*> units[]{{year_seconds, "year"}, {year_seconds / 12, "month"},
                                               {week_seconds, "week"}, {day_seconds, "day"},
                                               {hour_seconds, "hour"}, {60, "minute"},
                                               {1, "second"}};
  for (const auto& [length, name] : units) {
    const double count = time / length;
    const bool whole = count > 0.5 && std::abs(count - std::round(count)) < 0.005;
    if (!calendar || (!whole && count < 2 && length > 1)) continue;
    return concat(std::setprecision(3), whole ? std::round(count) : count, ' ', name,
                  whole && count < 1.5 ? "" : "s");
  }
  return concat(std::setprecision(4), time);
}

/// What was chosen for a channel, in a line of plain words.
inline std::string describe(const ChannelChoices& choices, bool calendar = false) {
  if (choices.count == 0) return "never observed";
  if (choices.role == Role::known) return "known ahead";
  if (choices.role == Role::attribute) return "constant in each series";
  const auto duration = [&](double steps) {
    return describe_duration(steps * choices.clock.duration(), calendar);
  };
  std::string text =
      concat(choices.role == Role::input ? "an input; " : "", "a step is ", duration(1));
  if (!choices.clock.open_steps.empty())
    text += ", and nothing moves in the part of the week without readings";
  constexpr double even = 0.6, clear = 0.85;  // shares of the weight
  const auto part = [&](double share, const std::string& name) {
    if (share > even) text += concat("; ", share > clear ? "" : "perhaps ", name);
  };
  std::string seasons = choices.periods.size() > 1 ? "seasons of " : "a season of ";
  for (std::size_t at = 0; at < choices.periods.size(); ++at)
    seasons += (at > 0 ? " and " : "") + duration(choices.periods[at]);
  const PartShares& shares = choices.shares;
  // Four members in five have a season or a slope, so only the weight beyond that shows one.
  const auto beyond_chance = [](double share) { return share / (share + 4 * (1 - share)); };
  double season_variance = 0;
  for (const Harmonic& harmonic : choices.harmonics) season_variance += harmonic.variance;
  constexpr double faint = 0.02;  // of an innovation's variance
  const double season = season_variance > faint ? beyond_chance(shares.season) : 0;
  const double slope = beyond_chance(shares.slope);
  part(season, seasons);
  part(shares.cycle, "a fading cycle of about " + duration(choices.cycle));
  part(slope, "a trend");
  part(shares.logarithm, "changes in proportion to the level");
  if (std::max(season, shares.cycle) <= even) text += "; no season";
  if (choices.volatility.reaction + choices.volatility.leverage > 0.07) {
    text += choices.volatility.leverage > choices.volatility.reaction
                ? "; wider after a fall"
                : "; wider after a large move";
  }
  if (!choices.companions.channels.empty()) text += "; moves with other channels";
  return text + (choices.non_negative ? "; never below 0" : "");
}

}  // namespace sigrep
