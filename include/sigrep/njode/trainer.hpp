#pragma once

#include <functional>
#include <numeric>
#include <sigrep/learn/adam.hpp>
#include <sigrep/njode/communicator.hpp>
#include <sigrep/njode/model.hpp>
#include <sigrep/njode/preparation.hpp>
#include <sigrep/njode/progress.hpp>

namespace sigrep {

/// One training run of a PD-NJ-ODE, which can be stopped, saved and resumed.
///
/// The trainer works on its own weights. The model gets the best on validation so far, with the
/// scales of the training data, so it is usable from within a callback and after any stop.
/// To resume, construct a trainer from the same data and options, load its fields, and run it.
template <Real T>
class Trainer {
 public:
  /// Validates on a part of `data`, as `hold_out` splits it. The model must outlive the trainer.
  template <NjodeShape Shape, class Encoder>
  Trainer(PdNjOde<T, Shape, Encoder>& model, SeriesSpan data, const FitOptions& options = {})
      : Trainer(model, detail::validation_split(data, options), options) {}

  /// Validates on `split.held_out`.
  template <NjodeShape Shape, class Encoder>
  Trainer(PdNjOde<T, Shape, Encoder>& model, Split split, const FitOptions& options = {})
      : Trainer(model.networks(), model.encoder(), std::move(split), options) {}

  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  /// Trains to the end, or until `callback(status)` returns false; it may also return nothing.
  /// Throws Divergence if the loss stops being finite.
  template <std::invocable<const FitStatus&> Callback>
  FitReport run(Callback&& callback, Communicator& communicator) {
    return run_until(communicator, [&](const FitStatus& status) {
      if constexpr (std::is_void_v<decltype(callback(status))>) {
        callback(status);
        return true;
      } else {
        return callback(status);
      }
    });
  }

  /// The same in a single process.
  template <std::invocable<const FitStatus&> Callback = void(*)(const FitStatus&)>
  FitReport run(Callback&& callback = [](const FitStatus& /*status*/) {}) {
    Communicator alone;
    return run(callback, alone);
  }

  /// The options, with the batch, the epochs, the decay and the patience as they were chosen.
  const FitOptions& options() const { return options_; }

  /// Lists the state, for a checkpoint. The constant fields identify the run.
  static void visit_fields(auto& self, auto&& visit) {
    const std::uint64_t other_options = detail::hash_of(self.options_, self.work_.options);
    visit("data_hash", std::as_const(self.data_hash_));
    visit("epochs", std::as_const(self.options_.epochs));
    visit("batch", std::as_const(self.options_.batch));
    visit("seed", std::as_const(self.options_.seed));
    visit("learning_rate", std::as_const(self.options_.learning_rate));
    visit("loss", std::as_const(self.options_.loss));
    visit("other_options_hash", other_options);
    auto weights = self.work_.weights.array(0).matrix();
    visit("weights", weights);
    visit("average", self.average_);
    visit("adam", self.adam_);
    visit("epoch_loss", self.epoch_loss_);
    visit("validation_loss", self.validation_loss_);
    visit("best.epoch", self.best_.epoch);
    visit("best.loss", self.best_.loss);
    visit("best.weights", self.best_.weights);
    visit("best.follows_last", self.best_.follows_last);
  }

 private:
  struct Candidate {
    Index epoch;
    double loss;
    Vector<T> weights;
    Vector<Index> follows_last;
  };

  Trainer(detail::Networks<T>& model, const detail::AnyEncoder<T>& encoder, Split split,
          const FitOptions& options)
      : model_(&model),
        data_(std::move(split)),
        work_(model),
        windows_(detail::calibrate(work_, encoder, data_.train, options)),
        validation_(detail::scoring_windows(data_.held_out, work_.calibration)),
        options_(detail::with_sizes(options, windows_, work_.shape.inputs)),
        objective_(work_, encoder, options_),
        adam_(work_.weights.width()),
        average_(work_.weights.array(0)),
        best_{0, 0, work_.weights.array(0), work_.calibration.follows_last} {
    const auto forecasts = [](const Window& window) { return window.span() > 0; };
    require(std::any_of(validation_.begin(), validation_.end(), forecasts),
            "validation: no observation to validate on; supply more data");
  }

  Index batches() const { return ceil_div(std::ssize(windows_), options_.batch); }

  /// The epochs begun.
  Index epoch() const { return ceil_div(adam_.steps(), batches()); }

  FitReport run_until(Communicator& communicator,
                      const std::function<bool(const FitStatus&)>& proceed) {
    require(adam_.steps() >= 0, "checkpoint: its number of updates is negative");
    if (adam_.steps() == 0) best_ = validate(communicator);
    publish(best_);
    const Index updates = options_.epochs * batches();
    while (adam_.steps() < updates && adam_.steps() / batches() < best_.epoch + options_.patience) {
      const Index seen = update(communicator);
      const bool ended = seen == std::ssize(windows_);
      if (ended) {
        Candidate candidate = validate(communicator);
        if (improves(candidate)) publish(best_ = std::move(candidate));
      }
      double stops = 0;
      communicator.together([&] {
        const double loss = epoch_loss_ / static_cast<double>(seen);
        const FitStatus status{epoch(), options_.epochs,  adam_.steps(), updates, ended,
                               loss,    validation_loss_, best_.epoch};
        if (!proceed(status)) stops = 1;
      });
      communicator.sum(std::span(&stops, 1));
      if (stops > 0)
        return ended ? FitReport{epoch(), best_.epoch, best_.loss, true} : stop(communicator);
    }
    return {epoch(), best_.epoch, best_.loss, false};
  }

  /// The weights of an unfinished epoch may go to the model, but must not change a resumed run.
  FitReport stop(Communicator& communicator) {
    const double latest = validation_loss_;
    const Candidate candidate = validate(communicator);
    validation_loss_ = latest;
    const Candidate& chosen = improves(candidate) ? candidate : best_;
    publish(chosen);
    return {epoch(), chosen.epoch, chosen.loss, true};
  }

  /// Takes one step, and returns how many windows this epoch has seen.
  Index update(Communicator& communicator) {
    const Index step = adam_.steps();
    const Index count = std::ssize(windows_);
    const Index batch = step % batches();
    const auto round = static_cast<std::uint64_t>(step / batches());
    if (batch == 0 || order_.empty()) {
      order_.resize(windows_.size());
      std::iota(order_.begin(), order_.end(), Index{0});
      Random(options_.seed, 2 * round).shuffle(order_);
    }
    const Index first = count * batch / batches();
    const Index last = count * (batch + 1) / batches();
    double loss = 0;
    communicator.together([&] {
      const auto [from, to] = communicator.shard(last - first);
      const auto key = Random(options_.seed, 2 * static_cast<std::uint64_t>(step) + 1).bits();
      loss = objective_.differentiate(
          windows_, {order_.begin() + first + from, order_.begin() + first + to}, key);
    });
    auto gradient = objective_.gradient();
    communicator.sum(std::span(gradient.data(), static_cast<std::size_t>(gradient.size())));
    communicator.sum(std::span(&loss, 1));
    gradient /= static_cast<T>(last - first);
    require_finite(loss + gradient.squaredNorm());
    epoch_loss_ = (batch == 0 ? 0 : epoch_loss_) + loss;
    const double progress =
        (static_cast<double>(step) + 0.5) / static_cast<double>(options_.epochs * batches());
    auto weights = work_.weights.array(0).matrix();
    const double rate = options_.learning_rate * one_cycle(progress);
    work_.shrink(T(std::exp(-rate * options_.weight_decay.value_or(0))));
    adam_.step(weights, gradient, {.learning_rate = rate, .clip = options_.clip});
    average_ += (weights - average_) * T(5 / (static_cast<double>(step) + 5));
    return last;
  }

  Candidate validate(Communicator& communicator) {
    std::pair<double, detail::Tally> result;
    communicator.together([&] {
      const auto [from, to] = communicator.shard(std::ssize(validation_));
      const Vector<T> weights = work_.weights.array(0);
      work_.weights.array(0) = average_;
      result = objective_.score({validation_.begin() + from, validation_.begin() + to});
      work_.weights.array(0) = weights;
    });
    auto& [loss, tally] = result;
    communicator.sum(std::span(&loss, 1));
    communicator.sum(std::span(tally.data(), static_cast<std::size_t>(tally.size())));
    require_finite(loss);
    validation_loss_ = loss / static_cast<double>(validation_.size());
    // A one-sided test of the gain over the last observation, at two standard errors.
    const Vector<Index> unproven = (tally.col(detail::tally_gain).array() <=
                                    2 * tally.col(detail::tally_gain_squares).array().sqrt())
                                       .template cast<Index>();
    const bool falls_back = options_.fallback && work_.shape.inputs != NjodeInputs::equation;
    return {epoch(), validation_loss_, average_, unproven * Index{falls_back}};
  }

  /// Weights that forecast no channel replace the untrained random walk only by more than chance,
  /// which is a few parts in the number of rows. Barely trained, they can be unstable on new data.
  bool improves(const Candidate& candidate) const {
    if (best_.epoch > 0 || candidate.follows_last.minCoeff() == 0)
      return candidate.loss < best_.loss;
    double rows = 0;
    for (const Window& window : validation_)
      rows += static_cast<double>(window.last - window.first_scored);
    return candidate.loss < best_.loss * (1 - 4 / rows);
  }

  void publish(const Candidate& candidate) {
    *model_ = work_;
    model_->weights.array(0) = candidate.weights;
    model_->calibration.follows_last = candidate.follows_last;
  }

  void require_finite(double value) const {
    if (is_finite(value)) return;
    fail<Divergence>("training diverged in epoch ", epoch(), ", after update ", adam_.steps(),
                     ": the loss or its gradient is not finite; lower learning_rate from ",
                     options_.learning_rate);
  }

  detail::Networks<T>* model_;
  Split data_;
  std::uint64_t data_hash_ = detail::hash_of(data_);
  detail::Networks<T> work_;
  std::vector<Window> windows_;
  std::vector<Window> validation_;
  FitOptions options_;
  detail::Objective<T> objective_;
  Adam<T> adam_;
  Vector<T> average_;  // of the weights over about the last fifth of the updates
  Candidate best_;
  double epoch_loss_ = 0;
  double validation_loss_ = 0;
  std::vector<Index> order_;
};

/// Trains `model` on `data`, of which a part is held out to choose the best epoch.
/// `callback`, if there is one, is as in Trainer::run.
template <Real T, NjodeShape Shape, class Encoder, std::invocable<const FitStatus&>... Callback>
FitReport fit(PdNjOde<T, Shape, Encoder>& model, SeriesSpan data, const FitOptions& options = {},
              Callback&&... callback) {
  return Trainer<T>(model, data, options).run(callback...);
}

/// Trains `model` on `train`, and chooses the best epoch on `validation`.
template <Real T, NjodeShape Shape, class Encoder, std::convertible_to<SeriesSpan> Validation,
          std::invocable<const FitStatus&>... Callback>
FitReport fit(PdNjOde<T, Shape, Encoder>& model, SeriesSpan train, const Validation& validation,
              const FitOptions& options = {}, Callback&&... callback) {
  const SeriesSpan held_out = validation;
  Split split{{train.begin(), train.end()}, {held_out.begin(), held_out.end()}};
  return Trainer<T>(model, std::move(split), options).run(callback...);
}

}  // namespace sigrep
