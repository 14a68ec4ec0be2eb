#pragma once

#include <array>
#include <sigrep/baseline/member.hpp>
#include <vector>

namespace sigrep::detail {

/// How readings wander: from pure noise about a constant to a pure random walk, and with a wave
/// that is gone after about 3, 8 or 20 steps. The least noise keeps the filters' digits.
inline constexpr std::array wanderings{
    Member{.noise = 1, .wave_decay = 1},
    Member{.noise = 1, .level_rate = 0.003, .wave_decay = 1},
    Member{.noise = 1, .level_rate = 0.05, .wave_decay = 1},
    Member{.noise = 1, .level_rate = 0.4, .wave_decay = 1},
    Member{.noise = 0.25, .level_rate = 1, .wave_decay = 1},
    Member{.noise = 1e-6, .level_rate = 1, .wave_decay = 1},
    Member{.noise = 0.3, .level_rate = 0.02, .wave = 2, .wave_decay = 0.36},
    Member{.noise = 1e-6, .wave = 2, .wave_decay = 0.36},
    Member{.noise = 1e-6, .wave = 4.5, .wave_decay = 0.13},
    Member{.noise = 1e-6, .level_rate = 0.002, .wave = 10, .wave_decay = 0.05},
};

/// Damped cycles, whose phase is lost after about ten steps or about forty.
inline constexpr std::array cycle_kinds{
    Member{.noise = 0.1, .level_rate = 0.02, .wave = 6, .wave_decay = 0.12, .cycles = 1},
    Member{.noise = 0.3, .level_rate = 0.3, .wave = 10, .wave_decay = 0.025, .cycles = 1},
};

/// No slope, a gentle and a steep one that stay, one that changes slowly, and one that comes and
/// goes.
inline constexpr std::array slope_kinds{
    Member{.slope_decay = 1},
    Member{.slope_prior = 0.1, .slope_decay = 1e-4},
    Member{.slope_prior = 20, .slope_decay = 1e-4},
    Member{.slope_prior = 1, .slope_rate = 0.002, .slope_decay = 0.03},
    Member{.slope_prior = 1, .slope_rate = 0.3, .slope_decay = 0.1},
};

/// No season, a faint and a full one that stay, and two that change.
inline constexpr std::array season_kinds{
    Member{},
    Member{.season_prior = 0.1},
    Member{.season_prior = 1.5},
    Member{.season_prior = 1.5, .season_rate = 0.02},
    Member{.season_prior = 1.5, .season_rate = 0.1},
};

/// Every combination of the parts. Those without a season come first. `drifts` has the slope that
/// the training series share, in values and in logarithms; where it is not 0, it is one more kind.
inline std::vector<Member> catalogue(bool seasonal, bool logarithms,
                                     std::array<double, 2> drifts = {}) {
  std::vector<Member> kinds(wanderings.begin(), wanderings.end());
  kinds.insert(kinds.end(), cycle_kinds.begin(), cycle_kinds.end());
  std::vector<Member> members;
  for (const Member& season : season_kinds) {
    if (!seasonal && season.season_prior > 0) break;
    for (int logarithm = 0; logarithm <= int{logarithms}; ++logarithm) {
      std::vector<Member> trends(slope_kinds.begin(), slope_kinds.end());
      const double drift = drifts[static_cast<std::size_t>(logarithm)];
      if (drift != 0)
        trends.push_back({.slope_mean = drift, .slope_prior = 1e-3, .slope_decay = 1e-4});
      for (const Member& trend : trends) {
        for (Member member : kinds) {
          member.logarithm = logarithm;
          member.slope_mean = trend.slope_mean;
          member.slope_prior = trend.slope_prior;
          member.slope_rate = trend.slope_rate;
          member.slope_decay = trend.slope_decay;
          member.season_prior = season.season_prior;
          member.season_rate = season.season_rate;
          members.push_back(member);
        }
      }
    }
  }
  return members;
}

/// Whether a member stays in every bank, for new series that are unlike those of training.
inline bool is_reserve(const Member& member) {
  const bool plain = member.logarithm == 0 && member.season_prior == 0 && member.cycles == 0;
  const bool level =
      member.slope_prior == 0 && member.level_rate >= 0.003 && member.level_rate != 0.4;
  const bool trend = member.slope_rate > 0 && member.slope_rate < 0.01 && member.noise == 0.25;
  return plain && (level || trend);
}

}  // namespace sigrep::detail
