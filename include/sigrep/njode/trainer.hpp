#pragma once

#include <functional>
#include <sigrep/njode/descent.hpp>
#include <sigrep/njode/progress.hpp>

namespace sigrep {

/// One training run of a PdNjOde or a Forecaster, which can be stopped, saved and resumed.
///
/// The trainer works on its own weights. The model gets the best on validation so far, with all
/// else that was fitted, so it is usable from within a callback and after any stop.
/// To resume, construct a trainer from the same data and options, load its fields, and run it.
template <Real T>
class Trainer {
 public:
  /// Validates on a part of `data`. The model must outlive the trainer.
  template <Trainable Model>
  Trainer(Model& model, SeriesSpan data, const FitOptions& options = {})
      : Trainer(model, options, detail::TrainingData{{data.begin(), data.end()}}) {}

  /// Validates on `split.held_out`, and learns nothing else from it.
  template <Trainable Model>
  Trainer(Model& model, Split split, const FitOptions& options = {})
      : Trainer(model, options,
                detail::TrainingData{std::move(split.train), std::move(split.held_out)}) {}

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
  const FitOptions& options() const { return course_->options; }

  /// Lists the state, for a checkpoint. The constant fields identify the run.
  static void visit_fields(auto& self, auto&& visit) {
    bool version1 = self.setup_ == detail::Setup::version1;
    detail::visit_added(visit, "version1", version1, true);
    if constexpr (Writable<decltype(self)>) {
      const auto setup = version1 ? detail::Setup::version1 : detail::Setup::fresh;
      if (setup != self.setup_) self.set_up(setup);
    }
    const detail::Course<T>& course = *self.course_;
    const std::uint64_t other_options = detail::hash_of(course.options, course.networks.options);
    visit("data_hash", course.data_hash);
    visit("epochs", course.options.epochs);
    visit("batch", course.options.batch);
    visit("seed", course.options.seed);
    visit("learning_rate", course.options.learning_rate);
    visit("loss", course.options.loss);
    visit("other_options_hash", other_options);
    auto weights = self.course_->networks.weights.array(0).matrix();
    visit("weights", weights);
    visit("average", self.descent_->average);
    visit("adam", self.descent_->adam);
    visit("epoch_loss", self.epoch_loss_);
    visit("validation_loss", self.validation_loss_);
    visit("best.epoch", self.best_.epoch);
    visit("best.loss", self.best_.loss);
    visit("best.weights", self.best_.weights);
    visit("best.follows_last", self.best_.follows_last);
  }

 private:
  /// The last run has one in so many of the chosen epochs, and of the learning rate.
  static constexpr int final_run_share = 3;

  struct Candidate {
    Index epoch = 0;
    double loss = 0;
    Vector<T> weights;
    Vector<Index> follows_last;
  };

  template <class Model>
  Trainer(Model& model, const FitOptions& options, detail::TrainingData data)
      : make_course_([&model, options, data = std::move(data)](detail::Setup setup) {
          return model.course(data, options, setup);
        }) {
    set_up(detail::Setup::fresh);
  }

  void set_up(detail::Setup setup) {
    require(make_course_ != nullptr,
            "checkpoint: it is of another format version than this run; "
            "load it into a trainer that has not run yet");
    auto course = make_course_(setup);
    require(course->validation_rows > 0 || course->ends_on_all,
            "validation: no observation to validate on; supply more data");
    course_ = std::move(course);
    setup_ = setup;
    detail::Networks<T>& networks = course_->networks;
    descent_ = std::make_unique<detail::Descent<T>>(*course_, networks, course_->training,
                                                    options().epochs, options().learning_rate);
    best_ = {0, 0, networks.weights.array(0), networks.calibration.follows_last};
  }

  [[gnu::noinline]] FitReport run_until(Communicator& communicator,
                                        const std::function<bool(const FitStatus&)>& proceed) {
    make_course_ = nullptr;
    detail::Descent<T>& descent = *descent_;
    const Adam<T>& adam = descent.adam;
    require(adam.steps() >= 0, "checkpoint: its number of updates is negative");
    if (adam.steps() == 0) best_ = validate(communicator);
    course_->publish(networks_of(best_), false);
    // Without a row to validate on, no epoch could be chosen.
    const Index updates = course_->validation_rows > 0 ? descent.updates() : 0;
    while (adam.steps() < updates &&
           adam.steps() / descent.batches() < best_.epoch + options().patience) {
      if (adam.steps() % descent.batches() == 0) epoch_loss_ = 0;
      epoch_loss_ += descent.update(communicator);
      const bool ended = descent.seen() == course_->training;
      if (ended) {
        Candidate candidate = validate(communicator);
        if (improves(candidate)) {
          candidate.loss = std::min(candidate.loss, best_.loss);  // so that ties cannot add up
          course_->publish(networks_of(best_ = std::move(candidate)), false);
        }
      }
      double stops = 0;
      communicator.together([&] {
        const double loss = epoch_loss_ / static_cast<double>(descent.seen());
        const FitStatus status{
            descent.epoch(),  options().epochs, adam.steps(), updates, ended, loss,
            validation_loss_, best_.epoch};
        if (!proceed(status)) stops = 1;
      });
      communicator.sum(std::span(&stops, 1));
      if (stops > 0) return stop(communicator, ended);
    }
    detail::Networks<T> result = networks_of(best_);
    if (course_->ends_on_all && best_.epoch > 0) learn_from_all(result, communicator);
    course_->publish(result, true);
    return {descent.epoch(), best_.epoch, best_.loss, false};
  }

  /// The weights of an unfinished epoch may go to the model, but must not change a resumed run.
  FitReport stop(Communicator& communicator, bool epoch_ended) {
    const double latest = validation_loss_;
    const Candidate candidate = epoch_ended ? best_ : validate(communicator);
    validation_loss_ = latest;
    const Candidate& chosen = improves(candidate) ? candidate : best_;
    course_->publish(networks_of(chosen), true);
    return {descent_->epoch(), chosen.epoch, chosen.loss, true};
  }

  /// A short, gentle run over the validation lessons too, once they have chosen the epoch. After
  /// it, a correction that was barely proven is shrunk: by 1 - (bar / t)^8 for t standard errors.
  void learn_from_all(detail::Networks<T>& networks, Communicator& communicator) {
    const Eigen::ArrayXd proofs = score(best_.weights, communicator).second;
    const double bar = course_->proof_bar;
    const Index epochs = ceil_div(best_.epoch, final_run_share);
    detail::Descent<T> descent(*course_, networks, course_->lessons, epochs,
                               options().learning_rate / final_run_share);
    while (descent.adam.steps() < descent.updates()) {
      communicator.together([&] {
        if (options().poll) options().poll();
      });
      descent.update(communicator);
    }
    networks.weights.array(0) = descent.average;
    for (Index channel = 0; options().fallback && channel < proofs.size(); ++channel) {
      networks.scale_correction(channel, T(1 - std::pow(bar / std::max(proofs[channel], bar), 8)));
    }
  }

  /// The validation loss of these weights, and each channel's gain over its anchor in standard
  /// errors.
  std::pair<double, Eigen::ArrayXd> score(const Vector<T>& tried, Communicator& communicator) {
    const Index count = course_->lessons - course_->training;
    detail::Networks<T>& networks = course_->networks;
    std::pair<double, detail::Gains> result;
    communicator.together([&] {
      const auto [from, to] = communicator.shard(count);
      const Vector<T> weights = networks.weights.array(0);
      networks.weights.array(0) = tried;
      result = descent_->objective.score(course_->training + from, course_->training + to);
      networks.weights.array(0) = weights;
    });
    auto& [loss, gains] = result;
    communicator.sum(std::span(&loss, 1));
    communicator.sum(std::span(gains.data(), static_cast<std::size_t>(gains.size())));
    descent_->require_finite(loss);
    Eigen::ArrayXd proofs(gains.rows());
    for (Index channel = 0; channel < proofs.size(); ++channel) {
      proofs[channel] = gains(channel, 0) / std::sqrt(gains(channel, 1) + 1e-100);
    }
    return {loss / static_cast<double>(std::max<Index>(count, 1)), proofs};
  }

  Candidate validate(Communicator& communicator) {
    const auto [loss, proofs] = score(descent_->average, communicator);
    validation_loss_ = loss;
    const bool falls_back = options().fallback && course_->networks.wiring.gates > 1;
    Vector<Index> follows(proofs.size());
    for (Index channel = 0; channel < proofs.size(); ++channel) {
      follows[channel] = Index{falls_back && proofs[channel] <= course_->proof_bar};
    }
    return {descent_->epoch(), loss, descent_->average, follows};
  }

  /// Weights that forecast no channel replace the untrained ones only by more than chance, which is
  /// a few parts in the number of rows.
  bool improves(const Candidate& candidate) const {
    if (best_.epoch > 0) return candidate.loss < best_.loss * (1 + course_->tie);
    if (candidate.follows_last.minCoeff() == 0) return candidate.loss < best_.loss;
    constexpr double chance_parts = 4;
    return candidate.loss <
           best_.loss * (1 - chance_parts / static_cast<double>(course_->validation_rows));
  }

  detail::Networks<T> networks_of(const Candidate& candidate) const {
    detail::Networks<T> result = course_->networks;
    result.weights.array(0) = candidate.weights;
    result.calibration.follows_last = candidate.follows_last;
    return result;
  }

  // A checkpoint of format version 1 needs another course, so this holds the data until a run.
  std::function<std::unique_ptr<detail::Course<T>>(detail::Setup)> make_course_;
  detail::Setup setup_ = detail::Setup::fresh;
  std::unique_ptr<detail::Course<T>> course_;
  std::unique_ptr<detail::Descent<T>> descent_;
  Candidate best_;
  double epoch_loss_ = 0;
  double validation_loss_ = 0;
};

///@{
/// A trainer has its model's scalar.
template <Trainable Model>
Trainer(Model&, SeriesSpan, const FitOptions& = {}) -> Trainer<typename Model::Scalar>;
template <Trainable Model>
Trainer(Model&, Split, const FitOptions& = {}) -> Trainer<typename Model::Scalar>;
///@}

/// Trains `model` on `data`, of which a part is held out to choose the best epoch.
/// `callback`, if there is one, is as in Trainer::run.
template <Trainable Model, std::invocable<const FitStatus&>... Callback>
FitReport fit(Model& model, SeriesSpan data, const FitOptions& options = {},
              Callback&&... callback) {
  return Trainer(model, data, options).run(callback...);
}

/// Trains `model` on `train`, and chooses the best epoch on `validation`.
template <Trainable Model, std::convertible_to<SeriesSpan> Validation,
          std::invocable<const FitStatus&>... Callback>
FitReport fit(Model& model, SeriesSpan train, const Validation& validation,
              const FitOptions& options = {}, Callback&&... callback) {
  const SeriesSpan held_out = validation;
  Split split{{train.begin(), train.end()}, {held_out.begin(), held_out.end()}};
  return Trainer(model, std::move(split), options).run(callback...);
}

}  // namespace sigrep
