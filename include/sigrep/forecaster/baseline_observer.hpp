#pragma once

#include <sigrep/forecaster/notebook.hpp>
#include <sigrep/forecaster/parts.hpp>
#include <vector>

namespace sigrep::detail {

/// A Forecaster's observer. It runs the baseline, tells the networks of each reading in the
/// baseline's units, and frames each forecast by the baseline's mean and standard deviation.
class BaselineObserver {
 public:
  BaselineObserver(const ForecasterParts& parts, const Calibration& calibration)
      : baseline_(&parts.baseline),
        calibration_(&calibration),
        rules_(&parts.rules),
        filter_(parts.baseline),
        notebook_(parts.baseline.channels()),
        summaries_(Summaries::Zero(parts.baseline.channels(), summary_count)) {
    require(parts.baseline.channels() == calibration.follows_last.size(),
            "model: its baseline does not fit its networks");
  }

  static Wiring wiring(Index channels) {
    return {Notebook::clocks + channels * Notebook::inputs_per_channel, most_gates, true};
  }

  void reset() {
    filter_.reset();
    notebook_.reset();
    summaries_.setZero();
  }

  /// Takes in a row, adds each reading's note to `kept`, and says whether the state should jump.
  /// It does not for values that are known ahead alone, since those rows are only a timetable.
  bool take(double time, std::span<const Reading> readings, std::vector<Note>* kept = nullptr) {
    const auto known = [&](const Reading& one) {
      return baseline_->choices(one.channel).role == Role::known;
    };
    const bool jumps =
        notebook_.rows() == 0 || readings.empty() || !std::ranges::all_of(readings, known);
    filter_.observe(time, readings);
    if (jumps) notebook_.turn_to(time);
    for (const Reading& reading : readings) {
      const Note note = note_of(time, reading);
      notebook_.take(note);
      if (kept != nullptr) kept->push_back(note);
    }
    return jumps;
  }

  /// The networks' inputs, the encoder's point and the model's t at the last jump.
  void write(float* inputs, double* point) const {
    notebook_.write(*calibration_, *rules_, inputs, point);
  }
  double age() const { return notebook_.age(*calibration_, *rules_); }

  Frame<float> frame(Index channel, double time, std::span<const Reading> known) {
    const ChannelChoices& choices = baseline_->choices(channel);
    const double* summary = &summaries_(channel, 0);
    const double since = time - summary[last_time];
    Frame<float> result{.channel = channel, .anchor = summary[last], .age = 0, .anchored = true};
    if (summary[count] > 0 &&
        (!choices.filtered() || (since == 0 && calibration_->shortest_lead == 0)))
      return result;

    const auto [anchor, unit] = filter_.predict(channel, time, known);
    const Bank& bank = filter_.bank(channel);
    result.anchor = anchor;
    result.unit = unit;
    result.lowest = bank.lowest();
    result.whole = bank.whole();
    result.age = summary[count] > 0 ? std::max(bank.steps_until(time),
                                               calibration_->step / choices.clock.duration())
                                    : 1;
    const double trained_age =
        std::min(result.age, calibration_->horizon / choices.clock.duration());
    result.log_age = float(std::log(trained_age));
    result.log_deviation = float(std::log1p(-calibration_->rules.least_deviation));
    // The networks have seen no lead beyond the horizon, so there the baseline soon takes over.
    const double horizon = calibration_->horizon;
    result.trust =
        float(std::pow(horizon / std::max(time - notebook_.time(), horizon), rules_->fading));
    if (summary[count] == 0) return result;

    const auto way = [&](double distance, double share = 1) {
      return float(share * in_units(distance, result.unit, rules_->way_limit));
    };
    const double familiar = familiarity(choices, anchor);
    const double own =
        anchor - filter_.companion_shift(channel, time);  // as stale as the summaries
    result.basis = {way(unit),
                    way(summary[last] - own),
                    way(summary[previous] - own),
                    way(summary[recent] - own),
                    way(summary[mean] - own),
                    way(choices.centre - anchor, familiar),
                    way(choices.spread, familiar),
                    way(anchor - own)};
    return result;
  }

  const Notebook& notebook() const { return notebook_; }

  /// The time of the last row.
  double time() const { return filter_.time(); }

  static void visit_fields(auto& self, auto&& visit) {
    visit("baseline", self.filter_);
    visit("notebook", self.notebook_);
    visit("summaries", self.summaries_);
  }

 private:
  enum Summary : Index {
    count,
    last_time,
    last,
    latest,  // the last reading without a spike, of which the next three are made
    previous,
    recent,
    mean,
    recent_innovation,
    recent_size,
    summary_count
  };
  using Summaries = RowMatrix<double, summary_count>;

  /// 1 within the range of training, and falling to 0 far outside, where levels teach nothing.
  double familiarity(const ChannelChoices& choices, double value) const {
    const double away =
        in_units(value - choices.centre, rules_->familiar * choices.spread, rules_->way_limit);
    return std::exp(-away * away * away * away);
  }

  Note note_of(double time, const Reading& reading) {
    const auto [channel, value] = reading;
    const ChannelChoices& choices = baseline_->choices(channel);
    double* summary = &summaries_(channel, 0);
    const bool first = summary[count]++ == 0 || !choices.filtered();
    const auto [expected, deviation] =
        first ? Estimate{value, choices.unit} : filter_.expected(channel);
    const double z = in_units(value - expected, deviation, rules_->innovation_limit);
    const double kept = first ? value : filter_.despiked(channel);
    summary[last_time] = time;
    summary[last] = value;
    summary[previous] = first ? kept : summary[latest];
    summary[latest] = kept;
    const auto follow = [&](Summary one, double target, double rate) {
      summary[one] = std::lerp(summary[one], target, std::max(1 / summary[count], rate));
    };
    follow(recent, kept, rules_->recent_rate);
    follow(mean, kept, rules_->slow_rate);
    follow(recent_innovation, z, rules_->recent_rate / 2);
    follow(recent_size, std::abs(z), rules_->recent_rate / 2);

    Note note{channel, time};
    const auto set = [&](Note::Entry entry, double number) { note.numbers[entry] = float(number); };
    const double away = in_units(kept - choices.centre, choices.spread, 2 * rules_->familiar);
    set(Note::level, familiarity(choices, kept) * 2 * std::asinh(away / 2));
    set(Note::novelty, choices.filtered() ? 4 / (2 + summary[count]) : 1);
    if (first) return note;
    const auto way = [&](Summary one) {
      return in_units(summary[one] - kept, deviation, rules_->way_limit);
    };
    const double log_ratio = std::log(deviation / filter_.bank(channel).unit());
    set(Note::innovation, z);
    set(Note::recent_innovation, 3 * summary[recent_innovation]);
    set(Note::recent_size, 3 * summary[recent_size]);
    set(Note::log_deviation, in_units(log_ratio, 1, rules_->innovation_limit));
    set(Note::to_previous, way(previous));
    set(Note::to_recent, way(recent));
    set(Note::to_mean, way(mean));
    return note;
  }

  const Baseline* baseline_;
  const Calibration* calibration_;
  const ForecasterRules* rules_;
  BaselineFilter filter_;
  Notebook notebook_;
  Summaries summaries_;
};

}  // namespace sigrep::detail
