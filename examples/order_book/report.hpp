#pragma once

#include "order_book/windows.hpp"
#include "support/experiment.hpp"

namespace order_book {

/// Table 3 and its plot, from the true and the forecast moves of the `windows`. Each difference
/// between two mean squared errors has an interval.
void report_errors(example::Experiment& experiment, const Windows& windows,
                   const Eigen::ArrayXd& truth, const Eigen::ArrayXd& linear,
                   const Eigen::ArrayXd& model);

/// Table 4: the mean true and forecast move, overall and by label.
void report_labels(example::Experiment& experiment, const Eigen::ArrayXd& trend, double threshold,
                   const Eigen::ArrayXd& truth, const Eigen::ArrayXd& model);

}  // namespace order_book
