#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <sigrep/learn/ridge_accumulator.hpp>
#include <span>
#include <vector>

#include <Eigen/Cholesky>

namespace sigrep::detail {

template <Real T>
using Cholesky = Eigen::LLT<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>>;

/// (covariance + penalty)^-1 cross-covariance, or nothing if rounding outweighs the penalty.
template <Real T>
std::optional<RowMatrix<T>> ridge_weights(const Moments<T>& moments, Index features,
                                          double penalty) {
  using Matrix = typename Cholesky<T>::MatrixType;
  Matrix system = moments.scatter.topLeftCorner(features, features).transpose();
  system.diagonal().array() += static_cast<T>(penalty) * moments.count;
  const Cholesky<T> factor(system);
  if (factor.info() != Eigen::Success) return std::nullopt;
  Matrix weights = moments.scatter.topRightCorner(features, moments.mean.size() - features);
  factor.solveInPlace(weights);
  if (!all_finite(weights.data(), weights.size())) return std::nullopt;
  return weights;
}

/// Each output's sum of squared errors on `held_out`, for weights fitted on `train`.
template <Real T>
Vector<T> squared_errors(const RowMatrix<T>& weights, const Moments<T>& train,
                         const Moments<T>& held_out) {
  RowMatrix<T> residual(train.mean.size(), weights.cols());  // takes a row (x, y) to y - x W
  residual << -weights, RowMatrix<T>::Identity(weights.cols(), weights.cols());
  const Vector<T> bias = residual.transpose().lazyProduct(held_out.mean - train.mean);
  const Vector<T> spread =
      product<T>(held_out.scatter, residual, 1).cwiseProduct(residual).colwise().sum();
  return spread.cwiseAbs() + held_out.count * bias.cwiseAbs2();  // only rounding makes it negative
}

/// Outputs that share their rows share one regression. Without masks that is all of them.
template <Real T>
struct OutputGroups {
  explicit OutputGroups(const RidgeAccumulator<T>& all)
      : masked(all.masked()), count(masked ? all.outputs() : 1), size(masked ? 1 : all.outputs()) {}

  Moments<T> moments(const RidgeAccumulator<T>& data, Index group) const {
    return masked ? data.moments_of(group) : data.whole();
  }

  bool masked;
  Index count, size;
};

/// A penalty, and the held-out mean squared error over variance, averaged over the outputs.
struct PenaltyChoice {
  double penalty = 0;
  double error = 0;
};

/// Tries penalties a factor of ten apart, from ten times the features' total variance down to its
/// rounding error. Each of the folds from `first_held_out` on is scored on a fit to all the others.
template <Real T>
PenaltyChoice choose_penalty(std::span<const RidgeAccumulator<T>> folds, std::size_t first_held_out,
                             const RidgeAccumulator<T>& all, int threads) {
  constexpr Index candidates = std::numeric_limits<T>::digits10 + 3;
  constexpr double failed = 1e100;
  const Index features = all.features();
  const OutputGroups<T> groups(all);
  Vector<double> penalties(candidates), errors = Vector<double>::Zero(candidates);
  double scored = 0;
  for (Index group = 0; group < groups.count; ++group) {
    const Moments<T> pooled = groups.moments(all, group);
    const Vector<double> variances =
        (pooled.scatter.diagonal() / pooled.count).template cast<double>();
    const double total = variances.head(features).sum();
    for (Index i = 0; group == 0 && i < candidates; ++i) {
      penalties[i] = (total > 0 ? total : 1) * std::pow(10.0, static_cast<double>(1 - i));
    }
    const Vector<double> units =
        variances.tail(groups.size).unaryExpr([](double v) { return v > 0 ? 1 / v : 0; });
    for (std::size_t fold = first_held_out; fold < folds.size(); ++fold) {
      const Moments<T> held_out = groups.moments(folds[fold], group);
      Moments<T> train;
      for (std::size_t other = 0; other < folds.size(); ++other) {
        if (other != fold) train.merge(groups.moments(folds[other], group));
      }
      if (train.count == 0 || held_out.count == 0) continue;
      scored += static_cast<double>(held_out.count) * static_cast<double>(groups.size);
      parallel_for(candidates, threads, [&](Index i, int /*worker*/) {
        const auto weights = ridge_weights(train, features, penalties[i]);
        errors[i] +=
            weights ? squared_errors(*weights, train, held_out).template cast<double>().dot(units)
                    : failed;
      });
    }
  }
  require(scored > 0,
          "ridge: choosing a penalty takes both training and validation samples; add some, or give "
          "a penalty");
  const auto best = std::min_element(errors.begin(), errors.end()) - errors.begin();
  return {penalties[best], errors[best] / scored};
}

}  // namespace sigrep::detail
