#pragma once

#include <sigrep/forecaster/parts.hpp>
#include <sigrep/forecaster/transcript.hpp>
#include <vector>

namespace sigrep::detail {

/// Which forecasts a Forecaster is trained on.
struct Syllabus {
  double far_leads = 1;   // how many rows beyond the next are drawn for each row, on average
  Index horizon = 0;      // if positive, longer leads count little
  bool silences = false;  // whether channels are withheld alone for a while
  Eigen::ArrayXd root_weights{};  // of the channels, for errors in the user's units; may be empty
};

/// Runs the baseline over series, and writes down the rows and the forecasts that training needs.
class Transcriber {
 public:
  Transcriber(const ForecasterParts& parts, const Calibration& calibration,
              const FitOptions& options, const Syllabus& syllabus)
      : baseline_(&parts.baseline),
        calibration_(&calibration),
        options_(&options),
        syllabus_(&syllabus),
        observer_(parts, calibration),
        silent_for_(parts.baseline.channels()) {}

  /// The first row of each window of a series, and the end of the last. The windows are equally
  /// long, and begin half of one before the scored rows.
  static std::vector<Index> window_starts(const Series& series, Index window) {
    const Index first = std::max<Index>(series.first_scored() - window / 2, 0);
    const Index rows = series.first_hidden() - first;
    if (series.size() < 2 || series.first_scored() == series.size()) return {};
    const Index begin = rows > 0 ? first : std::max<Index>(series.first_hidden() - window, 0);
    const Index count = ceil_div(series.first_hidden() - begin, window);
    std::vector<Index> starts;
    for (Index at = 0; at <= count; ++at)
      starts.push_back(begin + (series.first_hidden() - begin) * at / count);
    return starts;
  }

  std::vector<Transcript> transcribe(const Series& series, Random random) {
    const std::vector<Index> starts = window_starts(series, calibration_->window);
    std::vector<Transcript> result;
    observer_.reset();
    silent_for_.setZero();
    for (Index row = 0; !starts.empty() && row < starts.back(); ++row) {
      if (row % rows_per_poll == 0 && options_->poll) options_->poll();
      if (row == starts[result.size()]) result.push_back({observer_.notebook()});
      Transcript* open = result.empty() ? nullptr : &result.back();
      choose_withheld(series, row, random);
      if (shown_.empty() && !withheld_.empty()) continue;
      const bool jumps =
          observer_.take(series.time(row), shown_, open != nullptr ? &open->notes : nullptr);
      if (!jumps || open == nullptr) continue;
      ask_about(series, row, random, *open);
      open->rows.push_back({series.time(row), open->notes.size(), open->questions.size()});
    }
    std::erase_if(result, [](const Transcript& one) { return one.frames.empty(); });
    return result;
  }

 private:
  static constexpr Index rows_per_poll = 64;

  /// A channel falls silent at one in so many readings, and stays so for about so many.
  static constexpr double silence_every = 80;
  static constexpr double silence_length = 10;

  /// The weight of a lead beyond the horizon that was asked for.
  static constexpr double beyond_horizon = 0.1;

  /// With few readings a steady estimate matters more than an unbiased one, so the tolerance grows
  /// as the root of their number, from one standard deviation.
  float mean_tolerance(Index channel) const {
    constexpr double few = 2000;
    const auto readings = static_cast<double>(baseline_->choices(channel).count);
    return float(std::clamp(std::sqrt(readings / few), 1.0, squared_error_limit));
  }

  void choose_withheld(const Series& series, Index row, Random& random) {
    shown_.clear();
    withheld_.clear();
    const bool whole_row = row > 0 && random.uniform() < options_->withhold.share;
    for (const Reading& reading : series.readings(row)) {
      Index& left = silent_for_[reading.channel];
      const bool filtered = baseline_->choices(reading.channel).filtered();
      if (left == 0 && filtered && syllabus_->silences && row > 0 &&
          random.uniform() * silence_every < 1) {
        left = 1 + random.below(2 * Index(silence_length));
      }
      (filtered && (whole_row || left > 0) ? withheld_ : shown_).push_back(reading);
      left = std::max<Index>(left - 1, 0);
    }
  }

  /// Asks for the withheld readings of this row, for the next row, and for some further ones, whose
  /// leads are even in the logarithm. The series' own hidden rows are all asked for at its end.
  void ask_about(const Series& series, Index row, Random& random, Transcript& to) {
    const Withholding& withhold = options_->withhold;
    known_.clear();
    known_until_ = row;
    if (row >= series.first_scored()) ask(series, row, withheld_, 1, false, to);
    if (row + 1 == series.first_hidden()) {
      for (Index later = std::max(row + 1, series.first_scored()); later < series.size(); ++later) {
        ask(series, later, series.readings(later),
            std::pow(static_cast<double>(later - row), -withhold.decay), later == row + 1, to);
      }
      return;
    }
    if (row + 1 < series.first_scored()) return;
    ask(series, row + 1, series.readings(row + 1), withhold.seen_weight, true, to);
    if (withhold.cut == 0) return;
    const auto reach =
        static_cast<double>(std::min(calibration_->window, series.first_hidden() - 1 - row));
    const double shift = random.uniform();
    for (Index draw = 0, last = 1; static_cast<double>(draw) + shift < syllabus_->far_leads;
         ++draw) {
      const double lead = 1.5 * std::pow((reach + 0.5) / 1.5, (static_cast<double>(draw) + shift) /
                                                                  syllabus_->far_leads);
      const Index rows = std::max<Index>(std::lround(lead), last + 1);
      if (static_cast<double>(rows) > reach) break;
      const bool wanted = syllabus_->horizon == 0 || rows <= syllabus_->horizon;
      const double weight = std::pow(static_cast<double>(rows), 1 - withhold.decay) *
                            (wanted ? 1 : beyond_horizon) /
                            std::max(std::min(syllabus_->far_leads, reach - 1), 1.0);
      ask(series, row + rows, series.readings(row + rows), weight, false, to);
      last = rows;
    }
  }

  void ask(const Series& series, Index row, std::span<const Reading> readings, double weight,
           bool next, Transcript& to) {
    if (weight == 0) return;
    known_until_ = gather_known(*baseline_, series, known_until_, row + 1, known_);
    const std::size_t before = to.frames.size();
    const Eigen::ArrayXd& given = syllabus_->root_weights;
    for (const auto& [channel, value] : readings) {
      if (baseline_->choices(channel).role != Role::target ||
          (given.size() > 0 && given[channel] == 0))
        continue;
      const Frame<float> frame = observer_.frame(channel, series.time(row), known_);
      if (frame.unit == 0) continue;
      const double root = std::sqrt(weight) * (given.size() > 0 ? given[channel] * frame.unit : 1);
      // A reading is asked for at several leads, whose weights add up to about 2.
      to.targets.push_back({float(in_units(value - frame.anchor, frame.unit, farthest_target)),
                            float(root), float(root * root),
                            float(2 * root * root * root * root / weight), mean_tolerance(channel),
                            float(squared_error_limit)});
      to.frames.push_back(frame);
      to.silenced.push_back(std::ranges::binary_search(withheld_, channel, {}, &Reading::channel));
    }
    if (to.frames.size() > before)
      to.questions.push_back({series.time(row), to.frames.size(), next});
  }

  const Baseline* baseline_;
  const Calibration* calibration_;
  const FitOptions* options_;
  const Syllabus* syllabus_;
  BaselineObserver observer_;
  Vector<Index> silent_for_;  // the readings that each channel still withholds
  std::vector<Reading> shown_, withheld_;
  std::vector<Reading> known_;  // the values known ahead, from the rows before ...
  Index known_until_ = 0;       // ... this one
};

}  // namespace sigrep::detail
