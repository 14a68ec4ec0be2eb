#pragma once

#include <algorithm>
#include <optional>
#include <sigrep/learn/ridge_accumulator.hpp>
#include <sigrep/learn/ridge_basis.hpp>
#include <sigrep/learn/ridge_solver.hpp>
#include <span>
#include <vector>

namespace sigrep {

/// A linear readout y = x weights + intercept, which minimises each output's mean squared error
/// plus `penalty` times the squared norm of its weights.
template <Real T = double>
struct Ridge {
  RowMatrix<T> weights{};       ///< A row per feature, a column per output.
  Vector<T> intercept{};        ///< One for each output; it is not penalised.
  double penalty = 0;           ///< As it was given or chosen.
  double validation_error = 0;  ///< Mean squared error over variance; 0 if the penalty was given.

  /// A row of outputs for each row of features.
  template <class Features>
  RowMatrix<T> predict(const Eigen::MatrixBase<Features>& features,
                       Execution execution = {}) const {
    using F = typename Features::Scalar;
    require(features.cols() == weights.rows(), "features: expected ", weights.rows(),
            " columns, got ", features.cols());
    const detail::SampleView<F> x = features;
    detail::require_finite_samples<F>(x, "features");
    RowMatrix<T> outputs = intercept.transpose().replicate(x.rows(), 1);
    if (x.rows() == 1) {  // a live feed's row does not pay for packing the weights
      outputs.row(0).noalias() += x.row(0).template cast<T>() * weights;
    } else {
      detail::add_product(outputs, x, weights, execution.threads);
    }
    return outputs;
  }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) {
    visit("weights", self.weights);
    visit("intercept", self.intercept);
    visit("penalty", self.penalty);
    visit("validation_error", self.validation_error);
  }
};

/// How `fit_ridge` finds its penalty. By default it cross-validates over five folds, dealt from 50
/// runs of consecutive rows: neighbouring rows stay together, and sorted data is still spread out.
struct RidgeOptions {
  std::optional<double> penalty{};  ///< A fixed, positive penalty.
  Index validation_rows = 0;        ///< If positive, so many last rows choose the penalty.
  TargetMask observed{};            ///< Masked targets are ignored, and may hold anything.
  int threads = 0;                  ///< As in Execution.
};

namespace detail {

template <Real T>
std::optional<Ridge<T>> try_ridge(const RidgeAccumulator<T>& data, PenaltyChoice choice) {
  const Index features = data.features();
  const OutputGroups<T> groups(data);
  Ridge<T> ridge{RowMatrix<T>(features, data.outputs()), Vector<T>(data.outputs()), choice.penalty,
                 choice.error};
  for (Index group = 0; group < groups.count; ++group) {
    const Moments<T> moments = groups.moments(data, group);
    const auto weights = ridge_weights(moments, features, choice.penalty);
    if (!weights) return std::nullopt;
    ridge.weights.middleCols(group, groups.size) = *weights;
    ridge.intercept.segment(group, groups.size) =
        moments.mean.tail(groups.size) -
        weights->transpose().lazyProduct(moments.mean.head(features));
  }
  return ridge;
}

template <Real T>
void require_targets(const RidgeAccumulator<T>& data) {
  for (Index output = 0; data.whole().count == 0 && output < data.outputs(); ++output) {
    require(data.moments_of(output).count > 0, "targets, column ", output, ": no value to fit to");
  }
}

/// Chooses the penalty on the folds from `first_held_out` on, and then fits to all folds.
template <Real T>
Ridge<T> fit_folds(const std::vector<RidgeAccumulator<T>>& folds, std::size_t first_held_out,
                   int threads) {
  RidgeAccumulator<T> all(folds[0].features(), folds[0].outputs());
  for (const auto& fold : folds) all.merge(fold);
  require_targets(all);
  PenaltyChoice choice = choose_penalty<T>(folds, first_held_out, all, threads);
  for (; choice.penalty > 0 && is_finite(choice.penalty); choice.penalty *= 10) {
    if (auto ridge = try_ridge(all, choice)) return *ridge;
  }
  fail<Divergence>("ridge: the features' variance is out of the scalar's range; rescale them");
}

}  // namespace detail

/// Fits to accumulated samples with a given penalty.
template <Real T>
Ridge<T> fit_ridge(const RidgeAccumulator<T>& data, double penalty) {
  require(is_finite(penalty) && penalty > 0, "penalty: expected a positive number, got ", penalty);
  detail::require_targets(data);
  if (auto ridge = detail::try_ridge(data, {penalty})) return *ridge;
  fail("penalty: ", penalty, " is lost in the rounding of these collinear features; raise it");
}

/// Chooses the penalty that does best on `validation`, and then fits to both sets.
template <Real T>
Ridge<T> fit_ridge(const RidgeAccumulator<T>& train, const RidgeAccumulator<T>& validation,
                   Execution execution = {}) {
  return detail::fit_folds<T>({train, validation}, 1, execution.threads);
}

namespace detail {

inline constexpr Index fold_count = 5;

/// The fold of sample `index` among `count`: 50 runs of consecutive samples are dealt out in turn.
constexpr Index fold_of(Index index, Index count) {
  return index * std::min<Index>(50, count) / count % fold_count;
}

template <Real F, Real T>
Ridge<T> fit_samples(const SampleView<F>& x, const RowMatrix<T>& y, const RidgeOptions& options) {
  const bool cross = !options.penalty && options.validation_rows == 0;
  const std::size_t count = cross ? fold_count : options.penalty ? 1 : 2;
  std::vector<std::vector<Index>> rows(count);
  for (Index row = 0; row < x.rows(); ++row) {
    const Index fold =
        cross ? fold_of(row, x.rows()) : Index{row >= x.rows() - options.validation_rows};
    rows[static_cast<std::size_t>(fold) % count].push_back(row);
  }
  std::vector folds(count, RidgeAccumulator<T>(x.cols(), y.cols()));
  for (std::size_t fold = 0; fold < count; ++fold) {
    folds[fold].template add_rows<F>(x, y, options.observed, rows[fold], options.threads);
  }
  if (options.penalty) return fit_ridge(folds[0], *options.penalty);
  return fit_folds(folds, cross ? 0 : 1, options.threads);
}

/// A readout whose features are a sample's inner products with the training samples.
template <Real T>
Ridge<T> fit_gram(RowMatrix<T> gram, const RowMatrix<T>& y, const RidgeOptions& options) {
  const GramFactor<T> factor(std::move(gram));
  Ridge<T> ridge = fit_samples<T>(factor.coordinates(), y, options);
  ridge.weights = factor.sample_weights(ridge.weights);
  return ridge;
}

template <Real F, Real T>
void check_fit(const SampleView<F>& x, const RowMatrix<T>& y, const RidgeOptions& options) {
  check_samples<F>(x, y, options.observed);
  require(options.validation_rows >= 0 && options.validation_rows < std::max<Index>(x.rows(), 1),
          "validation_rows: expected fewer than the ", x.rows(), " rows, got ",
          options.validation_rows);
}

}  // namespace detail

/// Fits a readout from `features` to `targets`, which have a row per sample. The features may be
/// collinear, and outnumber the samples. Whichever rows choose the penalty, the fit uses them all.
template <Real T = double, class Features, class Targets>
Ridge<T> fit_ridge(const Eigen::MatrixBase<Features>& features,
                   const Eigen::MatrixBase<Targets>& targets, const RidgeOptions& options = {}) {
  using F = typename Features::Scalar;
  static_assert(Real<F>,
                "sigrep: features hold float or double; convert them with .cast<double>()");
  const detail::SampleView<F> x = features;
  const RowMatrix<T> y = targets.template cast<T>();
  detail::check_fit<F>(x, y, options);
  if (x.rows() == 0 || x.cols() <= x.rows()) return detail::fit_samples<F>(x, y, options);

  RowMatrix<T> centred = x.template cast<T>();
  const Vector<T> mean = centred.colwise().mean();
  centred.rowwise() -= mean.transpose();
  RowMatrix<T> gram = RowMatrix<T>::Zero(x.rows(), x.rows());
  detail::add_product(gram, centred, centred.transpose(), options.threads, true);
  Ridge<T> ridge = detail::fit_gram(std::move(gram), y, options);
  ridge.weights = detail::product<T>(centred.transpose(), ridge.weights, options.threads);
  ridge.intercept -= ridge.weights.transpose().lazyProduct(mean);
  return ridge;
}

/// Kernel ridge regression on any kernel's Gram matrix of the training samples. The readout's
/// features are then a sample's kernels with those: a row of the Gram matrix of new against old.
template <class Gram, class Targets>
Ridge<double> fit_ridge_to_gram(const Eigen::MatrixBase<Gram>& gram,
                                const Eigen::MatrixBase<Targets>& targets,
                                const RidgeOptions& options = {}) {
  require(gram.rows() == gram.cols() && gram.rows() > 0, "gram: expected a square matrix, got ",
          gram.rows(), " by ", gram.cols());
  RowMatrix<double> products = gram.template cast<double>();
  const RowMatrix<double> y = targets.template cast<double>();
  detail::check_fit<double>(products, y, options);
  return detail::fit_gram(std::move(products), y, options);
}

}  // namespace sigrep
