#include "classify/whole_series.hpp"

#include <algorithm>
#include <sigrep/data/transforms.hpp>
#include <sigrep/kernel/kernel_ridge.hpp>

namespace classify {
namespace {

using namespace sigrep;

/// The means of at most `most` runs of consecutive points.
Path<float> coarse(const RowMatrix<double>& one, Index most) {
  Path<float> means(std::min(most, one.rows()), one.cols());
  for (Index run = 0; run < means.rows(); ++run) {
    const Index first = run * one.rows() / means.rows(),
                end = (run + 1) * one.rows() / means.rows();
    means.row(run) = one.middleRows(first, end - first).colwise().mean().cast<float>();
  }
  return means;
}

}  // namespace

RowMatrix<float> value_features(const Series& series) {
  constexpr Index most_points = 256;
  RowMatrix<float> features(std::ssize(series), coarse(series[0], most_points).size());
  for (Index row = 0; const RowMatrix<double>& one : series) {
    features.row(row++) = coarse(one, most_points).reshaped<Eigen::RowMajor>();
  }
  return features;
}

RowMatrix<float> kernel_products(const Series& series, std::span<const int> labels) {
  constexpr Index most_points = 64;
  RaggedBatch<float> train(series[0].cols() + 1), test = train;
  for (const RowMatrix<double>& one : series) {
    (train.size() < std::ssize(labels) ? train : test)
        .push_back(add_basepoint(add_time(coarse(one, most_points))));
  }
  const auto fit = [&](double mean_square) {
    const Vector<double> scale = fit_kernel_scale(train, {mean_square}, GaussianKernel{});
    return fit_kernel_classifier(
        train, labels, {.tolerance = 1e-3, .scale = scale, .normalise = true}, GaussianKernel{});
  };
  KernelClassifier<float> best = fit(2.5);
  for (const double mean_square : {8.0, 64.0}) {
    KernelClassifier<float> other = fit(mean_square);
    if (other.readout.scores.validation_error < best.readout.scores.validation_error)
      best = std::move(other);
  }
  RowMatrix<float> products(std::ssize(series), train.size());
  products.topRows(train.size()) = best.features.gram();
  products.bottomRows(test.size()) = best.features(test);
  return products;
}

RowMatrix<float> joint_products(const RowMatrix<float>& products,
                                const RowMatrix<float>& features) {
  const Index train = products.cols();
  const auto standardised = [&](const RowMatrix<float>& all) -> RowMatrix<float> {
    const float variance = all.diagonal().mean() - all.topRows(train).mean();
    return all / (variance > 0 ? variance : 1);
  };
  return standardised(products) + standardised(features * features.topRows(train).transpose());
}

}  // namespace classify
