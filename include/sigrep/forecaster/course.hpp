#pragma once

#include <sigrep/baseline/fit.hpp>
#include <sigrep/forecaster/fit_error_laws.hpp>
#include <sigrep/forecaster/split.hpp>
#include <sigrep/forecaster/transcriber.hpp>
#include <sigrep/njode/objective.hpp>

namespace sigrep::detail {

/// The Course of a Forecaster: its baseline, and transcripts of that on the data.
class ForecasterCourse final : public Course<float> {
 public:
  using Publish = std::function<void(const Networks<float>&, const ForecasterParts&)>;

  /// With `fitted` parts, the model keeps them and its calibration.
  ForecasterCourse(const Networks<float>& model, std::unique_ptr<AnyEncoder<float>> path_encoder,
                   const ForecasterParts* fitted, const BaselineOptions& wishes,
                   const TrainingData& data, const FitOptions& given, Publish to_model)
      : Course(model, std::move(path_encoder), given), publish_(std::move(to_model)) {
    const Split split =
        data.validation
            ? Split{data.series, *data.validation}
            : hold_out_by_shape(data.series, validation_share(data.series, options), options.seed);
    require_trainable(data.series, options, networks.shape.dim);
    require_channels(split.held_out, networks.shape.dim);
    ends_on_all = !data.validation;
    // Whole series are independent trials, but their ends share one stretch of time and its luck.
    if (!split.held_out.empty() && split.held_out[0].first_scored() == 0) proof_bar = 1;
    // What is left to learn is small beside the noise of validation, and later epochs are steadier.
    tie = 1e-3;
    data_hash = hash_of_run(split, wishes);

    if (fitted != nullptr) {
      parts_ = *fitted;
    } else {
      parts_.baseline =
          fit_baseline(data.series, wishes, {options.threads}, networks.shape.dim, options.poll);
      calibrate(data.series, wishes.horizon);
    }
    networks.calibration.require_fitted();
    const Syllabus syllabus = choose_syllabus(wishes.horizon);
    transcribe(split.train, syllabus);
    training = std::ssize(transcripts_);
    transcribe(split.held_out, syllabus);
    lessons = std::ssize(transcripts_);
    weigh_lessons();
    if (fitted == nullptr) fit_to_lessons();
  }

  void add(Index lesson, Random* /*random*/, Worksheet<float>& sheet) const override {
    transcripts_[static_cast<std::size_t>(lesson)].replay(networks.calibration, parts_.rules,
                                                          sheet);
  }

  void publish(const Networks<float>& chosen, bool last) const override {
    ForecasterParts parts = parts_;
    if (last)
      parts.errors = fit_error_laws(seen_errors(chosen), networks.calibration.channels.count);
    publish_(chosen, parts);
  }

 private:
  static std::uint64_t hash_of_run(const Split& split, const BaselineOptions& wishes) {
    std::uint64_t hash = hash_of(split);
    mix_into(hash, wishes.horizon, wishes.allow_negative, wishes.choices.size());
    for (const Role role : wishes.roles) mix_into(hash, role);
    for (const double period : wishes.periods.value_or(std::vector{0.0})) mix_into(hash, period);
    return hash;
  }

  /// Fits the length of the run and the scales of the inputs to the transcripts.
  void fit_to_lessons() {
    Index rows = 0;
    for (Index lesson = 0; const Transcript& one : transcripts_) {
      if (lesson++ < training) {
        rows += std::ssize(one.rows);
      } else {
        validation_rows += std::ranges::count(one.questions, true, &Transcript::Question::next);
      }
    }
    if (training == 0) validation_rows = 0;
    // The baseline has done most of the work, so a short run with strong decay suits what is left.
    choose_sizes(std::max<Index>(rows, 1),
                 {.updates = 600, .epochs = 12, .most_rows = 6'000'000, .decay = 2});
    if (training > 0) fit_context_scales();
  }

  void calibrate(SeriesSpan data, Index horizon) {
    Calibration& result = networks.calibration = Calibration(networks.shape.dim);
    result.observer = ObserverKind::baseline;
    result.rules.latent_bound = usual_latent_bound;
    // A wider spread could feed on itself in a sample path.
    result.rules.largest_exponent = std::log(squared_error_limit);
    // A narrower one, as a channel that rarely changes invites, would let one change swamp a batch.
    result.rules.least_deviation = 0.03;
    result.window = std::max(window_rows(data, options), std::min(horizon, longest_whole_series));
    for (Index channel = 0; const ChannelChoices& choices : parts_.baseline.choices()) {
      ChannelScales& scales = result.channels;
      scales.count[channel] = choices.count;
      scales.centre[channel] = choices.centre;
      scales.spread[channel] = choices.spread;
      scales.step[channel] =
          choices.spread > 0 && choices.filtered() ? choices.unit_for(choices.centre) : 0;
      scales.gap[channel++] = choices.filtered() ? choices.clock.duration() : 0;
    }
    std::vector<double> spans;
    for (const Series& series : data) {
      for (Index first = 0; first + 1 < series.size(); first += result.window) {
        const Index last = std::min(first + result.window, series.size() - 1);
        spans.push_back(series.time(last) - series.time(std::max<Index>(last - result.window, 0)));
      }
    }
    const std::vector<double> gaps = row_gaps(data);
    const double gap = usual_gap(gaps);
    // A window with a long pause does not teach leads of that length.
    for (double& span : spans) span = std::min(span, 2 * static_cast<double>(result.window) * gap);
    fit_time_scales(result, std::move(spans), gaps, gap, networks.options,
                    options.loss == Loss::noisy);
  }

  Syllabus choose_syllabus(Index horizon) const {
    // Little data needs every lead that it has. Much data would only fill the memory with them.
    constexpr double enough_far_targets = 1e5;
    const double readings = static_cast<double>(networks.calibration.channels.count.sum());
    const auto informs = [](const ChannelChoices& one) { return one.filtered() && one.count > 0; };
    return {.far_leads = std::clamp(enough_far_targets / readings, 0.5, 12.0),
            .horizon = horizon,
            .silences = std::ranges::count_if(parts_.baseline.choices(), informs) > 1,
            .root_weights = channel_root_weights()};
  }

  void transcribe(SeriesSpan data, const Syllabus& syllabus) {
    constexpr Index per_task = 8;
    std::vector<std::vector<Transcript>> parts(data.size());
    const auto stream = static_cast<std::uint64_t>(transcripts_.size());
    parallel_chunks<std::optional<Transcriber>>(
        std::ssize(data), per_task, options.threads, [&](Index at, auto& transcriber) {
          if (!transcriber) transcriber.emplace(parts_, networks.calibration, options, syllabus);
          const auto place = static_cast<std::size_t>(at);
          parts[place] =
              transcriber->transcribe(data[place], Random(~options.seed + stream, place));
        });
    for (std::vector<Transcript>& part : parts)
      std::ranges::move(part, std::back_inserter(transcripts_));
  }

  /// Scales the weights so that a usual lesson's add up to 1, or each channel's in each lesson.
  void weigh_lessons() {
    double total = 0;
    for (const Transcript& one : transcripts_) total += static_cast<double>(one.questions.size());
    Eigen::ArrayXd counts = Eigen::ArrayXd::Constant(
        networks.shape.dim, total / static_cast<double>(std::max<Index>(lessons, 1)));
    for (Transcript& one : transcripts_) {
      if (options.per_channel_mean) {
        counts.setZero();
        for (const Frame<float>& frame : one.frames) ++counts[frame.channel];
      }
      for (std::size_t at = 0; at < one.frames.size(); ++at) {
        one.targets[at].root_weight /= float(std::sqrt(counts[one.frames[at].channel]));
      }
    }
  }

  /// Each channel's errors with these networks on all lessons.
  std::vector<std::vector<SeenError>> seen_errors(const Networks<float>& chosen) const {
    const auto collect = [](const Worksheet<float>& sheet, double /*loss*/) {
      return sheet.forecasts();
    };
    std::vector<Correction<float>> forecasts;
    for (const auto& part : Objective<float>(*this, chosen).run(0, lessons, collect)) {
      forecasts.insert(forecasts.end(), part.begin(), part.end());
    }
    std::vector<std::vector<SeenError>> seen(parts_.baseline.choices().size());
    auto forecast = forecasts.begin();
    Index row = 0;
    for (const Transcript& one : transcripts_) {
      std::size_t at = 0;
      for (const Transcript::Question& question : one.questions) {
        for (++row; at < question.end_frame; ++at, ++forecast) {
          const Frame<float>& frame = one.frames[at];
          const auto [mean, deviation] =
              chosen.head.in_user_units(frame, *forecast, chosen.calibration);
          const double error =
              (one.targets[at].scaled * frame.unit + (frame.anchor - mean)) / deviation;
          seen[static_cast<std::size_t>(frame.channel)].push_back(
              {question.next && !one.silenced[at] ? row : -1, float(frame.age), float(error)});
        }
      }
    }
    return seen;
  }

  Publish publish_;
  ForecasterParts parts_;
  std::vector<Transcript> transcripts_;
};

}  // namespace sigrep::detail
