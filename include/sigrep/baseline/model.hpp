#pragma once

#include <algorithm>
#include <sigrep/baseline/choices.hpp>
#include <sigrep/baseline/rules.hpp>
#include <vector>

namespace sigrep {

class BaselineFilter;

/// A linear forecaster in continuous time, which treats each series by itself. It is
/// the NJ-ODE with linear f, rho and g, solved exactly across any gap. `fit_baseline` makes one.
class Baseline {
 public:
  /// A baseline without channels, to load into.
  Baseline() = default;

  /// A baseline from the choices for each channel.
  explicit Baseline(std::vector<ChannelChoices> choices, const BaselineRules& rules = {})
      : choices_(std::move(choices)), rules_(rules) {
    require_usable();
    has_known_ = any_known();
  }

  /// What was chosen for each channel.
  const std::vector<ChannelChoices>& choices() const { return choices_; }

  /// The same for one channel.
  const ChannelChoices& choices(Index channel) const {
    return choices_[static_cast<std::size_t>(channel)];
  }

  /// The constants of the filters.
  const BaselineRules& rules() const { return rules_; }

  /// The number of channels.
  Index channels() const { return std::ssize(choices_); }

  /// Whether any channel is known ahead.
  bool has_known() const { return has_known_; }

  /// An online filter that has seen nothing. The baseline must outlive it.
  BaselineFilter filter() const&;
  void filter() const&& = delete;

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("rules", self.rules_);
    detail::visit_columns(visit, "channels", self.choices_);
    self.require_usable();
    if constexpr (Writable<decltype(self)>) self.has_known_ = self.any_known();
  }

 private:
  bool any_known() const {
    return std::ranges::count(choices_, Role::known, &ChannelChoices::role) > 0;
  }

  void require_usable() const {
    for (Index channel = 0; const ChannelChoices& one : choices_) {
      const auto plain = [](const Member& member) { return member.logarithm == 0; };
      const auto decays = [](const Member& member) {
        return member.slope_decay > 0 && member.wave_decay > 0 && member.scale_count > 0;
      };
      constexpr std::size_t most_harmonics = 512;
      require(!one.filtered() || (one.unit > 0 && one.clock.step > 0 && one.horizon >= 1 &&
                                  (one.clock.open_steps.empty() || one.clock.slot > 0) &&
                                  one.harmonics.size() <= most_harmonics &&
                                  std::ranges::any_of(one.members, plain) &&
                                  std::ranges::all_of(one.members, decays)),
              "choices: channel ", channel,
              " needs a positive unit, step, horizon, decays and scale counts, at most ",
              most_harmonics, " harmonics, and a member that reads plain values");
      const auto exists = [&](Index other) { return other >= 0 && other < channels(); };
      require(one.companions.channels.size() == one.companions.factors.size() &&
                  std::ranges::all_of(one.companions.channels, exists),
              "choices: channel ", channel,
              " needs a factor for each companion, and each must be a channel");
      ++channel;
    }
  }

  std::vector<ChannelChoices> choices_;
  BaselineRules rules_;
  bool has_known_ = false;
};

}  // namespace sigrep
