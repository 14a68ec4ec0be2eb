#pragma once

#include <sigrep/baseline/bank.hpp>
#include <sigrep/baseline/model.hpp>
#include <sigrep/baseline/traces.hpp>
#include <vector>

namespace sigrep {

/// A Baseline on one series, row by row. It never allocates after it is built.
class BaselineFilter {
 public:
  /// A filter that has seen nothing.
  explicit BaselineFilter(const Baseline& baseline)
      : baseline_(&baseline),
        known_(baseline.choices()),
        ahead_(known_),
        latest_(baseline.choices().size()) {
    for (const ChannelChoices& choices : baseline.choices()) {
      banks_.emplace_back(choices, baseline.rules(), known_.values().size());
    }
  }

  /// Forgets the series.
  void reset() {
    for (detail::Bank& bank : banks_) bank.reset();
    known_.reset();
    std::fill(latest_.begin(), latest_.end(), Latest());
    rows_ = 0;
  }

  /// Takes in the readings at `time`, which is later than the last; they are in channel order.
  void observe(double time, std::span<const Reading> readings) {
    detail::require_next_time(time, rows_ > 0, time_, rows_);
    detail::require_readings(readings, baseline_->channels(), rows_);
    known_.take(readings);
    for (const auto& [channel, value] : readings) {
      if (!baseline_->choices(channel).filtered()) continue;
      const auto at = static_cast<std::size_t>(channel);
      const Estimate expected = banks_[at].observe(time, value, known_.values());
      Latest& latest = latest_[at];
      const double limit = baseline_->rules().passed_on * expected.deviation;
      const double kept =
          latest.read ? std::clamp(value, expected.mean - limit, expected.mean + limit) : value;
      const double calm = latest.read ? std::min(expected.deviation, latest.expected.deviation) : 0;
      latest = {true,
                time,
                kept,
                expected,
                latest.read ? time - latest.time : 1,
                baseline_->rules().passed_on * calm};
    }
    pass_on_revisions(time);
    time_ = time;
    ++rows_;
  }

  /// The forecast of a reading at `time`, which is no earlier than the last row. `known` has the
  /// values then of inputs that are known ahead; the others keep their last values.
  Estimate predict(Index channel, double time, std::span<const Reading> known = {}) {
    require(channel >= 0 && channel < baseline_->channels(), "predict: channel ", channel,
            " is outside 0 to ", baseline_->channels() - 1);
    detail::require_query_time(time, rows_ > 0 ? time_ : time);
    std::ranges::copy(known_.values(), ahead_.values().begin());
    if (!ahead_.values().empty()) {
      detail::require_readings(known, baseline_->channels(), rows_);
      ahead_.take(known);
    }
    detail::Bank& bank = banks_[static_cast<std::size_t>(channel)];
    const Estimate own = bank.forecast(time, ahead_.values());
    const Latest& latest = latest_[static_cast<std::size_t>(channel)];
    if (latest.news == 0) return own;
    // The companions have seen a part of the variance that the silence has added.
    const auto variance_at = [&](double then) {
      return std::pow(bank.forecast(then, known_.values()).deviation / own.deviation, 2);
    };
    const double added =
        std::clamp(1 - variance_at(latest.time + (time - latest.news_time)), 0.0, 1.0);
    return {
        std::max(own.mean + companion_shift(channel, time), bank.lowest()),
        own.deviation * std::sqrt(1 - baseline_->choices(channel).companions.explained * added)};
  }

  /// The part of that forecast's mean that comes from the channel's companions.
  double companion_shift(Index channel, double time) const {
    return news_at(static_cast<std::size_t>(channel), time) * bank(channel).unit();
  }

  /// How far a channel's last reading moved its estimate, in the series' unit; a spike does little.
  double revision(Index channel) {
    detail::Bank& bank = banks_[static_cast<std::size_t>(channel)];
    const Latest& latest = latest_[static_cast<std::size_t>(channel)];
    const double moved = bank.forecast(latest.time, known_.values()).mean - latest.expected.mean;
    return std::clamp(moved, -latest.largest_revision, latest.largest_revision) / bank.unit();
  }

  /// What had been forecast for a channel's last reading.
  Estimate expected(Index channel) const {
    return latest_[static_cast<std::size_t>(channel)].expected;
  }

  /// That reading, drawn towards its forecast as far as it may be a spike.
  double despiked(Index channel) const { return latest_[static_cast<std::size_t>(channel)].value; }

  /// The time of the last row.
  double time() const { return time_; }

  /// One channel's filters, for the library's own use.
  const detail::Bank& bank(Index channel) const {
    return banks_[static_cast<std::size_t>(channel)];
  }

  /// Lists the state, for saving and loading.
  static void visit_fields(auto& self, auto&& visit) {
    visit("rows", self.rows_);
    visit("time", self.time_);
    const auto each_number = [&](auto&& use) {
      for (auto& value : self.known_.values()) use(value);
      for (auto& one : self.latest_) {
        use(one.read);
        for (auto* number : {&one.time, &one.value, &one.expected.mean, &one.expected.deviation,
                             &one.news, &one.news_time})
          use(*number);
      }
      for (auto& bank : self.banks_) detail::Bank::for_each_number(bank, use);
    };
    std::vector<double> numbers;
    each_number([&](auto number) { numbers.push_back(static_cast<double>(number)); });
    visit("numbers", numbers);
    if constexpr (Writable<decltype(self)>) {
      auto next = numbers.begin();
      each_number([&]<class Number>(Number& number) { number = static_cast<Number>(*next++); });
    }
  }

 private:
  /// A channel's last reading.
  struct Latest {
    bool read = false;
    double time = 0;
    double value = 0;  // despiked
    Estimate expected{};
    double gap = 1;               // from the reading before
    double largest_revision = 0;  // that the reading passes on
    double news = 0;              // the revision since, by those of the companions, ...
    double news_time = 0;         // ... as of this time
  };

  double news_at(std::size_t at, double time) const {
    const Latest& own = latest_[at];
    const ChannelChoices& choices = baseline_->choices()[at];
    return own.news == 0 ? 0
                         : own.news * std::pow(choices.companions.memory,
                                               choices.clock.open(own.news_time, time));
  }

  /// Tells each silent channel the part of its companions' revisions that came after its reading.
  void pass_on_revisions(double time) {
    for (std::size_t at = 0; at < latest_.size(); ++at) {
      Latest& own = latest_[at];
      const Companions& companions = baseline_->choices()[at].companions;
      for (std::size_t one = 0; own.read && own.time < time && one < companions.channels.size();
           ++one) {
        const Latest& other = latest_[static_cast<std::size_t>(companions.channels[one])];
        if (!other.read || other.time < time) continue;
        const double share = std::min((time - own.time) / other.gap, 1.0);
        own.news = news_at(at, time) +
                   share * companions.factors[one] * revision(companions.channels[one]);
        own.news_time = time;
      }
    }
  }

  const Baseline* baseline_;
  detail::KnownInputs known_;
  detail::KnownInputs ahead_;  // those of a query
  std::vector<detail::Bank> banks_;
  std::vector<Latest> latest_;
  Index rows_ = 0;
  double time_ = 0;
};

inline BaselineFilter Baseline::filter() const& { return BaselineFilter(*this); }

namespace detail {
/// Brings `known`, the latest values of the channels that are known ahead, from the rows before
/// `first` to those before `last`, and returns how far it has read.
inline Index gather_known(const Baseline& baseline, const Series& series, Index first, Index last,
                          std::vector<Reading>& known) {
  if (!baseline.has_known()) return last;
  for (Index row = first; row < last; ++row) {
    for (const Reading& reading : series.readings(row)) {
      if (baseline.choices(reading.channel).role != Role::known) continue;
      const auto place = std::ranges::lower_bound(known, reading.channel, {}, &Reading::channel);
      *(place != known.end() && place->channel == reading.channel ? place
                                                                  : known.insert(place, reading)) =
          reading;
    }
  }
  return std::max(first, last);
}
}  // namespace detail

}  // namespace sigrep
