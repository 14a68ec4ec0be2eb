#pragma once

#include <algorithm>
#include <sigrep/njode/course.hpp>
#include <sigrep/njode/window_plan.hpp>

namespace sigrep::detail {

/// The Course of a model whose observer reads windows. It reads them anew in each epoch, with
/// other rows withheld.
template <Real T>
class WindowCourse final : public Course<T> {
  using Course<T>::networks;
  using Course<T>::options;

 public:
  using Publish = std::function<void(const Networks<T>&)>;

  WindowCourse(const Networks<T>& model, std::unique_ptr<AnyEncoder<T>> path_encoder,
               const TrainingData& data, const FitOptions& given, Setup setup, Publish to_model)
      : Course<T>(model, std::move(path_encoder), given),
        split_(data.validation
                   ? Split{data.series, *data.validation}
                   : hold_out(data.series, validation_share(data.series, given), given.seed)),
        publish_(std::move(to_model)) {
    require_trainable(split_.train, options, networks.shape.dim);
    require_channels(split_.held_out, networks.shape.dim);
    if (setup != Setup::calibrated) calibrate(setup);
    networks.calibration.require_fitted();
    root_weights_ = this->channel_root_weights();
    if (setup != Setup::calibrated) this->fit_context_scales();
    add_validation_windows();
    this->data_hash = hash_of(split_);
  }

  void add(Index lesson, Random* random, Worksheet<T>& sheet) const override {
    const Window& window = windows_[static_cast<std::size_t>(lesson)];
    const Series& series = *window.series;
    const Withholding& withhold = options.withhold;
    const Index hidden_from = std::min(window.first_hidden, draw_cut(window, random));
    const std::size_t first_target = sheet.targets.size();
    const bool scores_jumps = options.loss != Loss::noisy;
    WindowObserver observer(networks.shape, networks.calibration);
    start_window(sheet.plan, observer, window);
    if (scores_jumps && window.first >= window.first_scored) {
      score(sheet, observer, series, window.first, withhold.seen_weight, true);
    }
    Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(networks.shape.dim);  // each channel's weight
    double total = 0;
    double run = 0;
    for (Index row = window.first + 1; row < window.last; ++row) {
      const bool hidden =
          row >= hidden_from || (random != nullptr && random->uniform() < withhold.share);
      run = hidden ? run + 1 : 0;
      const double weight = hidden ? std::pow(run, -withhold.decay) : withhold.seen_weight;
      const bool scored =
          row >= window.first_scored && score(sheet, observer, series, row, weight, false);
      if (!hidden) show_row(sheet.plan, observer, series, row);
      if (!scored) continue;
      total += weight;
      for (const Reading& reading : series.readings(row)) totals[reading.channel] += weight;
      if (!hidden && scores_jumps) score_after_jump(sheet, observer, series, row);
    }
    for (std::size_t at = first_target; at < sheet.targets.size(); ++at) {
      const double sum = options.per_channel_mean ? totals[sheet.plan.frames[at].channel] : total;
      sheet.targets[at].root_weight /= T(std::sqrt(std::max(sum, 1.0)));
    }
  }

  void publish(const Networks<T>& chosen, bool /*last*/) const override { publish_(chosen); }

 private:
  void calibrate(Setup setup) {
    const SeriesSpan train = split_.train;
    const bool equation = networks.shape.inputs == NjodeInputs::equation;
    Calibration& result = networks.calibration = Calibration(networks.shape.dim);
    const Index rows = total_rows(train);
    bool overlaps = true;
    if (equation && setup == Setup::fresh) {
      result.observer = ObserverKind::equation;
      result.window = window_rows(train, options);
    } else {
      overlaps = result.feed = options.feed.value_or(is_feed(train));
      result.window = result.feed ? std::clamp<Index>(rows / 8, 16, 128) : longest_whole_series;
      if (options.window > 0) result.window = options.window;
      if (setup == Setup::fresh) result.rules.latent_bound = usual_latent_bound;
    }
    // The windows of little data overlap more, so that there are enough of them for batches.
    const Index half = result.window / 2;
    windows_ = sliding_windows(train, result.window,
                               overlaps ? std::clamp<Index>(rows / 256, 1, half) : half);
    result.channels = fit_channel_scales(train, networks.shape.dim, result.feed);
    std::vector<double> spans;
    Index window_total = 0;
    for (const Window& window : windows_) {
      spans.push_back(window.span());
      window_total += window.last - window.first;
    }
    const std::vector<double> gaps = row_gaps(train);
    fit_time_scales(result, std::move(spans), gaps, quantile(gaps, 0.5), networks.options,
                    options.loss == Loss::noisy);
    this->training = std::ssize(windows_);
    // Without summaries the weights must build the model's memory, and need more freedom.
    const double decay = networks.shape.inputs == NjodeInputs::summaries ? 1 : 0.2;
    this->choose_sizes(window_total,
                       {.updates = 1500, .epochs = 30, .most_rows = 20'000'000, .decay = decay});
  }

  /// Adds the windows from which a filter would forecast the scored rows.
  void add_validation_windows() {
    const Calibration& calibration = networks.calibration;
    bool forecasts = false;
    for (const Series& series : split_.held_out) {
      for (Window& window : staggered_windows(series, series.first_hidden(), calibration.window,
                                              calibration.window_span())) {
        window.first_scored = std::max(window.first_scored, series.first_scored());
        if (window.first_scored >= window.last) continue;
        forecasts = forecasts || window.span() > 0;
        this->validation_rows += window.last - window.first_scored;
        windows_.push_back(std::move(window));
      }
    }
    if (!forecasts) this->validation_rows = 0;
    this->lessons = std::ssize(windows_);
  }

  /// The first row that is hidden this time.
  Index draw_cut(const Window& window, Random* random) const {
    const Withholding& withhold = options.withhold;
    const double share = withhold.cut.value_or(networks.calibration.feed ? 0.5 : 0.1);
    if (random == nullptr || random->uniform() >= share) return window.last;
    const double place = std::lerp(withhold.earliest, withhold.latest, random->uniform());
    return window.series->rows_until(window.series->time(window.first) + place * window.span());
  }

  bool counts(Index channel) const {
    return root_weights_.size() == 0 || root_weights_[channel] > 0;
  }

  /// Adds a read for a row, unless none of its readings counts.
  bool score(Worksheet<T>& sheet, const WindowObserver& observer, const Series& series, Index row,
             double weight, bool after) const {
    const std::size_t before = sheet.targets.size();
    for (const auto& [channel, value] : series.readings(row)) {
      if (weight == 0 || !counts(channel)) continue;
      if (sheet.targets.size() == before) {
        sheet.plan.read(after ? sheet.plan.state_after_jump()
                              : sheet.plan.state_at(series.time(row)));
      }
      const Frame<T> frame = observer.frame<T>(channel, series.time(row));
      sheet.add(frame,
                target(observer, frame, value, std::sqrt(weight) * root_weight(frame), after));
    }
    return sheet.targets.size() > before;
  }

  /// Without given weights, errors count in the frame's unit, and less after a very long gap.
  double root_weight(const Frame<T>& frame) const {
    constexpr double long_gap = 8;  // usual ones
    if (root_weights_.size() > 0) return root_weights_[frame.channel] * frame.unit;
    return frame.unit > 0 ? 1 / std::sqrt(std::max(frame.age / long_gap, 1.0)) : 0;
  }

  /// Pairs the last read with one after the jump, whose errors weigh the same in the user's units.
  void score_after_jump(Worksheet<T>& sheet, const WindowObserver& observer, const Series& series,
                        Index row) const {
    sheet.plan.reads.back().paired = true;
    std::size_t before = sheet.plan.reads.back().first_frame;
    sheet.plan.read(sheet.plan.state_after_jump());
    for (const auto& [channel, value] : series.readings(row)) {
      if (!counts(channel)) continue;
      const Frame<T> frame = observer.frame<T>(channel, series.time(row));
      const double change_of_unit =
          in_units(frame.unit, sheet.plan.frames[before].unit, farthest_target);
      sheet.add(frame, target(observer, frame, value,
                              sheet.targets[before++].root_weight * change_of_unit, true));
    }
  }

  static Target<T> target(const WindowObserver& observer, const Frame<T>& frame, double value,
                          double root_weight, bool after) {
    if (!observer.believes(frame, value)) return {};
    // Long gaps count like usual ones, or a few of them would decide.
    const T evidence =
        frame.anchored && root_weight > 0 && !after ? T(1 / std::max(frame.age, 1.0)) : 0;
    return {T(in_units(value - frame.anchor, frame.unit, farthest_target)), T(root_weight),
            evidence, evidence * evidence};
  }

  Split split_;
  Publish publish_;
  std::vector<Window> windows_;
  Eigen::ArrayXd root_weights_;
};

}  // namespace sigrep::detail
