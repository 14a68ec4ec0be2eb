#include <iostream>
#include <sigrep/core/random.hpp>
#include <sigrep/learn/ridge_classifier.hpp>
#include <vector>

void ridge_listings() {
  sigrep::RowMatrix<double> features(1000, 8);
  sigrep::Random(1).fill_normal(features);
  const sigrep::RowMatrix<double> targets = features.leftCols(2);
  std::vector<int> labels;
  for (const double value : features.col(0)) labels.push_back(value > 0 ? 1 : 0);

  // [ridge_fit]
  auto ridge = sigrep::fit_ridge(features, targets);  // cross-validates the penalty
  auto on_last_rows = sigrep::fit_ridge(features, targets, {.validation_rows = 200});
  auto predictions = ridge.predict(features);
  auto classes = sigrep::fit_ridge_classifier(features, labels).predict(features);
  // [/ridge_fit]

  // [ridge_pieces]
  sigrep::RidgeAccumulator train(features.cols(), targets.cols());
  sigrep::RidgeAccumulator validation = train;
  for (sigrep::Index row = 0; row < 1000; row += 250) {
    (row < 750 ? train : validation)
        .add(features.middleRows(row, 250), targets.middleRows(row, 250));
  }
  auto pooled = sigrep::fit_ridge(train, validation);
  // [/ridge_pieces]

  std::cout << predictions(0, 0) << ' ' << classes[0] << ' ' << on_last_rows.penalty << ' '
            << pooled.penalty << '\n';
}
