#pragma once

#include <numeric>
#include <sigrep/learn/adam.hpp>
#include <sigrep/njode/communicator.hpp>
#include <sigrep/njode/objective.hpp>

namespace sigrep::detail {

/// AdamW on a one-cycle schedule, over the first lessons of a course in shuffled batches.
template <Real T>
class Descent {
 public:
  Objective<T> objective;
  Adam<T> adam;
  Vector<T> average;  // of the weights over about the last fifth of the updates

  Descent(const Course<T>& course, Networks<T>& networks, Index lessons, Index epochs,
          double peak_rate)
      : objective(course, networks),
        adam(networks.weights.width()),
        average(networks.weights.array(0)),
        options_(&course.options),
        networks_(&networks),
        lessons_(lessons),
        epochs_(epochs),
        peak_rate_(peak_rate) {}

  Index batches() const { return ceil_div(lessons_, options_->batch); }
  Index updates() const { return epochs_ * batches(); }

  /// The epochs begun.
  Index epoch() const { return ceil_div(adam.steps(), batches()); }

  /// The lessons that this epoch has seen, after an update.
  Index seen() const { return lessons_ * ((adam.steps() - 1) % batches() + 1) / batches(); }

  /// Takes one step, and returns the summed loss of its batch.
  double update(Communicator& communicator) {
    const Index step = adam.steps();
    const Index batch = step % batches();
    if (batch == 0 || order_.empty()) {
      order_.resize(static_cast<std::size_t>(lessons_));
      std::iota(order_.begin(), order_.end(), Index{0});
      Random(options_->seed, 2 * static_cast<std::uint64_t>(step / batches())).shuffle(order_);
    }
    const Index first = lessons_ * batch / batches();
    const Index last = lessons_ * (batch + 1) / batches();
    double loss = 0;
    communicator.together([&] {
      const auto [from, to] = communicator.shard(last - first);
      const auto key = Random(options_->seed, 2 * static_cast<std::uint64_t>(step) + 1).bits();
      loss = objective.differentiate({order_.begin() + first + from, order_.begin() + first + to},
                                     key);
    });
    auto gradient = objective.gradient();
    communicator.sum(std::span(gradient.data(), static_cast<std::size_t>(gradient.size())));
    communicator.sum(std::span(&loss, 1));
    gradient /= static_cast<T>(last - first);
    require_finite(loss + gradient.squaredNorm());
    const double progress = (static_cast<double>(step) + 0.5) / static_cast<double>(updates());
    auto weights = networks_->weights.array(0).matrix();
    const double rate = peak_rate_ * one_cycle(progress);
    networks_->shrink(T(std::exp(-rate * options_->weight_decay.value_or(0))));
    adam.step(weights, gradient, {.learning_rate = rate, .clip = options_->clip});
    average += (weights - average) * T(5 / (static_cast<double>(step) + 5));
    return loss;
  }

  void require_finite(double value) const {
    if (is_finite(value)) return;
    fail<Divergence>("training diverged in epoch ", epoch(), ", after update ", adam.steps(),
                     ": the loss or its gradient is not finite; lower learning_rate from ",
                     options_->learning_rate);
  }

 private:
  const FitOptions* options_;
  Networks<T>* networks_;
  Index lessons_;
  Index epochs_;
  double peak_rate_;
  std::vector<Index> order_;
};

}  // namespace sigrep::detail
