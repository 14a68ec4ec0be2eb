#pragma once

#include <cstdint>

#include "order_book/samples.hpp"

// Each learner fits to `train`, makes its choice on `validation`, and forecasts the target of each
// row of `inputs`.

namespace order_book {

/// Ridge regression; it chooses its penalty.
Eigen::ArrayXd linear_forecasts(const Samples& train, const Samples& validation,
                                const sigrep::RowMatrix<double>& inputs);

/// A PD-NJ-ODE; it chooses its epoch.
Eigen::ArrayXd model_forecasts(const Samples& train, const Samples& validation,
                               const sigrep::RowMatrix<double>& inputs, int epochs,
                               std::uint64_t seed);

}  // namespace order_book
