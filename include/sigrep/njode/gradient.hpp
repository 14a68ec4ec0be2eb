#pragma once

#include <numeric>
#include <sigrep/njode/objective.hpp>
#include <vector>

// For an optimiser of your own.

namespace sigrep {

/// Fits all of a model but its weights to `data`, as training does first.
template <Trainable Model>
void calibrate(Model& model, SeriesSpan data, const FitOptions& options = {}) {
  const auto course = model.course({{data.begin(), data.end()}, std::vector<Series>()}, options,
                                   detail::Setup::fresh);
  course->publish(course->networks, false);
}

/// A training loss with its gradient by `model.parameters()`.
template <Real T>
struct LossGradient {
  double loss = 0;     ///< The mean over the batch.
  Vector<T> gradient;  ///< Laid out like `model.parameters()`.
};

/// The mean training loss of one batch, for a calibrated model.
/// The withheld rows and the dropout are drawn from `options.seed`.
template <Trainable Model>
LossGradient<typename Model::Scalar> loss_gradient(const Model& model, SeriesSpan batch,
                                                   const FitOptions& options = {}) {
  using T = typename Model::Scalar;
  Model copy = model;  // a course belongs to a model that it may change
  const auto course = copy.course({{}, std::vector(batch.begin(), batch.end())}, options,
                                  detail::Setup::calibrated);
  require(course->lessons > 0, "batch: no observation to score");
  std::vector<Index> all(static_cast<std::size_t>(course->lessons));
  std::iota(all.begin(), all.end(), Index{0});
  detail::Objective<T> objective(*course, course->networks);
  const double loss = objective.differentiate(all, options.seed);
  return {loss / static_cast<double>(all.size()),
          objective.gradient() / static_cast<T>(all.size())};
}

}  // namespace sigrep
