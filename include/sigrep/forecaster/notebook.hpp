#pragma once

#include <array>
#include <cmath>
#include <sigrep/baseline/filter.hpp>
#include <sigrep/forecaster/rules.hpp>
#include <sigrep/njode/calibration.hpp>
#include <sigrep/njode/frame.hpp>

namespace sigrep::detail {

/// What the networks learn of one reading. All is bounded, and all but the level is free of scale.
struct Note {
  enum Entry : std::size_t {
    innovation,         // the reading less its forecast, in standard deviations
    recent_innovation,  // their recent mean
    recent_size,        // that of their sizes
    log_deviation,      // of that forecast, against the channel's usual change
    level,              // the reading against those of training
    to_previous,        // the ways from it to the reading before, ...
    to_recent,          // ... to the recent mean ...
    to_mean,            // ... and to the long mean, in standard deviations
    novelty,            // falls from 4 / 3 with the number of readings
    entries
  };

  Index channel = 0;
  double time = 0;
  std::array<float, entries> numbers{};
};

/// The latest Note of each channel, from which the networks' inputs are written. It does not depend
/// on a window, so both readers of a filter share it, and training can replay stored notes.
class Notebook {
 public:
  /// A channel adds to its Note whether it is in this row, and how fresh it is.
  static constexpr Index inputs_per_channel = Note::entries + 2;
  static constexpr Index clocks = 3;

  explicit Notebook(Index channels = 0)
      : notes_(RowMatrix<float, Note::entries>::Zero(channels, Note::entries)),
        times_(Vector<double>::Zero(channels)),
        path_(times_) {}

  void reset() {
    notes_.setZero();
    path_.setZero();
    rows_ = 0;
  }

  /// Begins a row, whose notes follow.
  void turn_to(double time) {
    if (rows_++ == 0) start_ = time_ = time;
    gap_ = time - std::exchange(time_, time);
  }

  void take(const Note& note) {
    std::ranges::copy(note.numbers, &notes_(note.channel, 0));
    times_[note.channel] = note.time;
    path_[note.channel] += note.numbers[Note::innovation];
  }

  /// Writes the inputs, and the encoder's point: the time and each channel's summed innovations.
  void write(const Calibration& calibration, const ForecasterRules& rules, float* inputs,
             double* point) const {
    const double since_start = age(calibration, rules);
    *inputs++ = float(2 * since_start / calibration.span);
    *inputs++ = float(std::log1p(since_start / calibration.step));
    *inputs++ = float(std::log1p(std::min(gap_, calibration.horizon) / calibration.step));
    point[0] = (time_ - start_) / calibration.span;
    const double usual_travel = std::sqrt(calibration.span / calibration.gap);
    for (Index channel = 0; channel < notes_.rows(); ++channel) {
      const bool read = notes_(channel, Note::novelty) > 0;
      const double two_gaps = 2 * calibration.channels.gap[channel];
      inputs = std::copy_n(&notes_(channel, 0), Note::entries, inputs);
      *inputs++ = read && times_[channel] == time_ ? 1 : 0;
      *inputs++ = read ? float(two_gaps / (two_gaps + time_ - times_[channel])) : 0;
      point[1 + channel] = path_[channel] / usual_travel;
    }
  }

  Index rows() const { return rows_; }
  double time() const { return time_; }

  /// The model's t: the time from the series' first row to its last.
  double age(const Calibration& calibration, const ForecasterRules& rules) const {
    return std::min(time_ - start_, rules.oldest * calibration.gap);
  }

  static void visit_fields(auto& self, auto&& visit) {
    visit("notes", self.notes_);
    visit("times", self.times_);
    visit("path", self.path_);
    visit("rows", self.rows_);
    visit("start", self.start_);
    visit("time", self.time_);
    visit("gap", self.gap_);
  }

 private:
  RowMatrix<float, Note::entries> notes_;
  Vector<double> times_;
  Vector<double> path_;
  Index rows_ = 0;
  double start_ = 0;
  double time_ = 0;
  double gap_ = 0;
};

}  // namespace sigrep::detail
