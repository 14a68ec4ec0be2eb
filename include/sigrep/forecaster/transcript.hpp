#pragma once

#include <sigrep/forecaster/baseline_observer.hpp>
#include <sigrep/njode/worksheet.hpp>
#include <vector>

namespace sigrep::detail {

/// The networks learn from errors of up to so many standard deviations, so that a spike teaches
/// them little. From the second number on, an error counts linearly.
inline constexpr double largest_taught_error = 10;
inline constexpr double squared_error_limit = 3;

/// What the baseline said during one window of a series. The baseline does not learn, so it runs
/// once, and each epoch replays this.
struct Transcript {
  /// A row at which the state jumps. Its notes and questions end at these places.
  struct Row {
    double time;
    std::size_t end_note, end_question;
  };

  /// A later row, or the withheld part of the same one, as forecast from a Row.
  struct Question {
    double time;
    std::size_t end_frame;
    bool next;  // whether it is the very next row
  };

  Notebook before;  // as it stood when the window began
  std::vector<Row> rows{};
  std::vector<Note> notes{};
  std::vector<Question> questions{};
  std::vector<Frame<float>> frames{};
  std::vector<Target<float>> targets{};
  std::vector<bool> silenced{};  // beside them: whether the channel's last reading was withheld

  /// Lists the calls and the targets.
  void replay(const Calibration& calibration, const ForecasterRules& rules,
              Worksheet<float>& sheet) const {
    CallPlan<float>& plan = sheet.plan;
    Notebook notebook = before;
    Mix<float> arriving;  // the state just before the next jump
    std::size_t note = 0, question = 0, frame = 0;
    plan.start();
    for (auto row = rows.begin(); row != rows.end(); ++row) {
      notebook.turn_to(row->time);
      while (note < row->end_note) notebook.take(notes[note++]);
      plan.jump(row->time, arriving, [&](float* inputs, double* point) {
        notebook.write(calibration, rules, inputs, point);
        return notebook.age(calibration, rules);
      });
      // The solver runs forwards only, so the next jump's state is taken on the way.
      bool waiting = row + 1 != rows.end();
      const auto arrive_by = [&](double time) {
        if (!waiting || row[1].time > time) return;
        arriving = plan.state_before_jump(row[1].time);
        waiting = false;
      };
      for (; question < row->end_question; ++question) {
        const Question& asked = questions[question];
        arrive_by(asked.time);
        plan.read(plan.state_at(asked.time));
        for (; frame < asked.end_frame; ++frame) {
          Target<float> target = targets[frame];
          target.scaled = float(in_units(target.scaled, 1, largest_taught_error));
          sheet.add(frames[frame], target);
        }
      }
      arrive_by(std::numeric_limits<double>::max());
    }
  }
};

}  // namespace sigrep::detail
