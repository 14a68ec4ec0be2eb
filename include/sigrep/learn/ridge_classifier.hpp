#pragma once

#include <algorithm>
#include <sigrep/learn/ridge.hpp>
#include <span>
#include <vector>

namespace sigrep {

/// One ridge output per class, fitted to that class's indicator. The largest output wins.
template <Real T = double>
struct RidgeClassifier {
  Ridge<T> scores{};           ///< Its column j scores `classes[j]`.
  std::vector<int> classes{};  ///< The labels seen in training, ascending.

  /// A label for each row of features.
  template <class Features>
  std::vector<int> predict(const Eigen::MatrixBase<Features>& features,
                           Execution execution = {}) const {
    require(scores.weights.cols() == std::ssize(classes),
            "classifier: expected a score for each class");
    const RowMatrix<T> all = scores.predict(features, execution);
    std::vector<int> labels;
    for (Index row = 0; row < all.rows(); ++row) {
      Index best = 0;
      all.row(row).maxCoeff(&best);
      labels.push_back(classes[static_cast<std::size_t>(best)]);
    }
    return labels;
  }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) {
    visit("scores", self.scores);
    visit("classes", self.classes);
  }
};

namespace detail {

/// A classifier whose scores are `fit(indicators)`, which have a column for each class.
template <Real T, class Fit>
RidgeClassifier<T> fit_indicators(std::span<const int> labels, Index samples, Fit fit) {
  require(std::ssize(labels) == samples, "labels: expected one for each of the ", samples,
          " rows of features, got ", labels.size());
  std::vector<int> classes(labels.begin(), labels.end());
  std::sort(classes.begin(), classes.end());
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  require(classes.size() >= 2, "labels: expected at least two classes, got ", classes.size());

  RowMatrix<T> indicators = RowMatrix<T>::Zero(samples, std::ssize(classes));
  for (Index row = 0; const int label : labels) {
    const Index column = std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
    indicators(row++, column) = 1;
  }
  return {fit(indicators), classes};
}

}  // namespace detail

/// Fits a classifier to one label, any integer, for each row of features.
template <Real T = double, class Features>
RidgeClassifier<T> fit_ridge_classifier(const Eigen::MatrixBase<Features>& features,
                                        std::span<const int> labels,
                                        const RidgeOptions& options = {}) {
  return detail::fit_indicators<T>(labels, features.rows(), [&](const RowMatrix<T>& indicators) {
    return fit_ridge<T>(features, indicators, options);
  });
}

/// The same on a Gram matrix, as `fit_ridge_to_gram`.
template <class Gram>
RidgeClassifier<double> fit_ridge_classifier_to_gram(const Eigen::MatrixBase<Gram>& gram,
                                                     std::span<const int> labels,
                                                     const RidgeOptions& options = {}) {
  return detail::fit_indicators<double>(labels, gram.rows(), [&](const auto& indicators) {
    return fit_ridge_to_gram(gram, indicators, options);
  });
}

}  // namespace sigrep
