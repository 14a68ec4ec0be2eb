#pragma once

#include <span>

#include "classify/features.hpp"

// Features that see each series whole, and so where in it something happens.

namespace classify {

/// The most training series that the kernel is tried on; its cost grows with their square.
inline constexpr sigrep::Index most_for_kernel = 2000;

/// A row for each standardised series: its values, averaged down to at most 256 points.
sigrep::RowMatrix<float> value_features(const Series& series);

/// The normalised Gaussian signature kernel of each series with each training series, of which
/// there is one for each label. The labels choose its width, by cross-validation.
sigrep::RowMatrix<float> kernel_products(const Series& series, std::span<const int> labels);

/// The sum of such products and of the features' own, each over its variance on the training
/// series.
sigrep::RowMatrix<float> joint_products(const sigrep::RowMatrix<float>& products,
                                        const sigrep::RowMatrix<float>& features);

}  // namespace classify
