#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <sigrep/njode/worksheet.hpp>
#include <vector>

namespace sigrep::detail {

/// What a model is fitted on. Without `validation`, a part of `series` is held out.
struct TrainingData {
  std::vector<Series> series;
  std::optional<std::vector<Series>> validation{};
};

/// A model's training data as numbered *lessons*: windows that an observer can write onto a
/// worksheet. The training loop knows no more of a model than this.
template <Real T>
class Course {
 public:
  Networks<T> networks;  // calibrated, and the weights that are being trained
  FitOptions options;
  std::unique_ptr<const AnyEncoder<T>> encoder;
  std::uint64_t data_hash = 0;
  Index training = 0;         // the lessons before this one train ...
  Index lessons = 0;          // ... and the others validate
  Index validation_rows = 0;  // the rows that those score
  bool ends_on_all = false;   // whether the chosen weights finally learn from those too
  double proof_bar = 2;       // the standard errors of gain that prove a channel's correction
  double tie = 0;  // a later epoch still wins if its loss is at most this share above the least

  Course(Networks<T> untrained, std::unique_ptr<AnyEncoder<T>> path_encoder, FitOptions given)
      : networks(std::move(untrained)),
        options(std::move(given)),
        encoder(std::move(path_encoder)) {}
  Course(const Course&) = delete;
  Course& operator=(const Course&) = delete;
  virtual ~Course() = default;

  /// Lists a lesson's calls and targets. With `random`, rows may be withheld as the options say.
  virtual void add(Index lesson, Random* random, Worksheet<T>& sheet) const = 0;

  /// Gives the model these networks, with all else that was fitted. `last` marks a run's result.
  virtual void publish(const Networks<T>& chosen, bool last) const = 0;

 protected:
  /// Fits the mean and the gain of each context input on a sample of the training lessons.
  /// An input that never varies gets the gain 0: its weights will not be trained.
  void fit_context_scales() {
    constexpr Index sample = 2048;
    Worksheet<T> sheet(networks, *encoder, options, true);
    Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(networks.context_size);
    Eigen::ArrayXd squares = mean;
    Eigen::ArrayXd change = mean;
    double count = 0;
    for (Index lesson = 0; lesson < training; lesson += 1 + training / sample) {
      sheet.clear();
      add(lesson, nullptr, sheet);
      for (Index row = 0; row < sheet.plan.context_count; ++row) {
        change = sheet.plan.contexts.array(row).template cast<double>() - mean;
        mean += change / ++count;
        squares += change.square() * (1 - 1 / count);
      }
    }
    for (Index input = 0; input < mean.size(); ++input) {
      const double deviation = std::sqrt(squares[input] / count);
      const bool varies = deviation > 1e-5 * std::abs(mean[input]) + 1e-12;  // above rounding
      // The direct inputs have a natural size, and the mask of a rare channel should keep it.
      const double floor = input < networks.wiring.inputs ? 0.5 : 0;
      networks.context_mean[input] = T(mean[input]);
      networks.context_gain[input] = varies ? T(1 / std::max(deviation, floor)) : 0;
    }
  }

  /// How much training a kind of model needs.
  struct Effort {
    Index updates;    // for little data to be learnt
    Index epochs;     // for much data; also the least patience
    Index most_rows;  // in a whole run, which is about a minute
    double decay;     // for little data
  };

  /// Chooses the batch, the epochs, the decay and the patience where the options leave them open.
  /// The training lessons have so many `rows`.
  void choose_sizes(Index rows, const Effort& effort) {
    constexpr Index steady_rows = 1500;  // in a batch, for a steady gradient
    constexpr Index least_batches = 8;   // in an epoch
    constexpr double decay_rows = 2e5;   // beyond them the decay gives way, as a prior would
    const Index count = std::max<Index>(training, 1);
    if (options.batch == 0) {
      options.batch = std::min(std::clamp<Index>(steady_rows * count / rows, 32, 256),
                               ceil_div(count, least_batches));
    }
    if (options.epochs == 0) {
      const Index enough =
          std::clamp<Index>(effort.updates / ceil_div(count, options.batch), effort.epochs, 200);
      options.epochs = std::clamp<Index>(effort.most_rows / rows, 2, enough);
    }
    if (!options.weight_decay)
      options.weight_decay = effort.decay * std::min(1.0, decay_rows / static_cast<double>(rows));
    if (options.patience == 0) options.patience = std::max(effort.epochs, options.epochs / 4);
  }

  /// The roots of the given channel weights, scaled so that the loss is about as large as without
  /// them. It is empty if none are given.
  Eigen::ArrayXd channel_root_weights() const {
    if (options.channel_weights.empty()) return {};
    Eigen::ArrayXd roots = Eigen::ArrayXd::Zero(networks.shape.dim);
    double scored = 0;
    double norm = 0;  // of the usual errors, whose squares may not fit a double
    for (Index channel = 0; const double weight : options.channel_weights) {
      roots[channel] = std::sqrt(weight);
      const double error = roots[channel] * networks.calibration.channels.step[channel];
      scored += error > 0 ? 1 : 0;
      norm = std::hypot(norm, error);
      ++channel;
    }
    require(scored > 0, "channel_weights: no channel that varies has a positive weight");
    for (double& root : roots) root *= std::sqrt(scored) / norm;
    return roots;
  }
};

inline Index total_rows(SeriesSpan data) {
  Index rows = 0;
  for (const Series& series : data) rows += series.size();
  return rows;
}

/// The share that `fit` holds out when it is given no validation data.
inline double validation_share(SeriesSpan data, const FitOptions& options) {
  constexpr Index little = 20'000;  // rows
  return options.validation_share != 0 ? options.validation_share
         : total_rows(data) < little   ? 0.2
                                       : 0.1;
}

/// The rows of a window for data of this size: long enough to remember, and many enough to batch.
inline Index window_rows(SeriesSpan train, const FitOptions& options) {
  return options.window > 0 ? options.window : std::clamp<Index>(total_rows(train) / 32, 24, 128);
}

/// Throws unless a model of `dim` channels can be trained on `data` with these options.
inline void require_trainable(SeriesSpan data, const FitOptions& options, Index dim) {
  require_valid(options, dim);
  require_channels(data, dim);
  for (const Series& series : data) {
    require(
        options.channel_weights.empty() || std::ssize(options.channel_weights) >= series.channels(),
        "channel_weights: expected ", series.channels(), " entries, got ",
        options.channel_weights.size());
  }
}

/// Identifies the data of a run, by its raw readings: fitted scales round with the vector width.
inline std::uint64_t hash_of(const Split& split) {
  std::uint64_t hash = 0;
  for (const std::vector<Series>* part : {&split.train, &split.held_out}) {
    for (const Series& series : *part) {
      mix_into(hash, series.size(), series.first_scored(), series.first_hidden());
      for (Index row = 0; row < series.size(); ++row) {
        for (const auto& [channel, value] : series.readings(row)) {
          mix_into(hash, series.time(row), channel, value);
        }
      }
    }
  }
  return hash;
}

/// How a model sets up a Course.
enum class Setup {
  fresh,       // calibrates it anew
  version1,    // the same as format version 1 did, to resume its checkpoints
  calibrated,  // keeps its calibration; all lessons then count as validation
};

}  // namespace sigrep::detail

namespace sigrep {

/// A model that `fit` and Trainer take: a PdNjOde or a Forecaster.
template <class Model>
concept Trainable =
    requires(Model& model, const detail::TrainingData& data, const FitOptions& options) {
      {
        model.course(data, options, detail::Setup::fresh)
      } -> std::same_as<std::unique_ptr<detail::Course<typename Model::Scalar>>>;
    };

}  // namespace sigrep
