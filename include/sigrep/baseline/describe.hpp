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
  // Below a third of the weight, a part is not worth naming.
  const auto part = [&](double share, const std::string& name) {
    if (share > 1.0 / 3) text += concat("; ", share > 2.0 / 3 ? "" : "perhaps ", name);
  };
  std::string seasons = choices.periods.size() > 1 ? "seasons of " : "a season of ";
  for (std::size_t at = 0; at < choices.periods.size(); ++at)
    seasons += (at > 0 ? " and " : "") + duration(choices.periods[at]);
  const PartShares& shares = choices.shares;
  part(shares.season, seasons);
  part(shares.cycle, "a fading cycle of about " + duration(choices.cycle));
  part(shares.slope, "a trend");
  part(shares.logarithm, "changes in proportion to the level");
  if (std::max(shares.season, shares.cycle) <= 1.0 / 3) text += "; no season";
  if (choices.volatility.reaction + choices.volatility.leverage > 0.07) {
    text += choices.volatility.leverage > choices.volatility.reaction
                ? "; wider after a fall"
                : "; wider after a large move";
  }
  if (!choices.companions.channels.empty()) text += "; moves with other channels";
  return text + (choices.non_negative ? "; never below 0" : "");
}

}  // namespace sigrep
