#include "order_book/learners.hpp"

#include <iostream>
#include <sigrep/learn/ridge.hpp>
#include <sigrep/njode/model.hpp>
#include <sigrep/njode/trainer.hpp>

namespace order_book {
namespace {

// The model's time counts the lags, and the target comes one step after them. So it does not learn
// when the tenth next update will come.
constexpr Index rows = lags.size();
constexpr double target_time = rows;

/// Gives a sample's rows to `take(time, channels)`, oldest first.
void replay(const sigrep::RowMatrix<double>& inputs, Index sample, const auto& take) {
  for (Index row = 0; row < rows; ++row) {
    take(static_cast<double>(row),
         inputs.row(sample).segment<channel::count>(row * channel::count));
  }
}

std::vector<sigrep::Series> as_series(const Samples& samples) {
  std::vector<sigrep::Series> all;
  for (Index sample = 0; sample < samples.inputs.rows(); ++sample) {
    sigrep::Series& series = all.emplace_back(channel::count);
    replay(samples.inputs, sample,
           [&](double time, const auto& values) { series.push_back(time, values); });
    series.push_back(target_time,
                     std::array{sigrep::Reading{channel::mid, samples.targets[sample]}});
    series.hide_from(rows);
    series.score_from(rows);
  }
  return all;
}

}  // namespace

Eigen::ArrayXd linear_forecasts(const Samples& train, const Samples& validation,
                                const sigrep::RowMatrix<double>& inputs) {
  // One penalty suits all inputs only if they have one size.
  const Eigen::ArrayXd sizes = train.inputs.array().square().colwise().mean().sqrt();
  const Eigen::VectorXd factors = (sizes > 1e-9).select(sizes.inverse(), 0);
  const auto scaled = [&](const auto& raw) -> sigrep::RowMatrix<double> {
    return raw * factors.asDiagonal();
  };
  const auto moments = [&](const Samples& samples) {
    sigrep::RidgeAccumulator<double> sums(inputs.cols(), 1);
    sums.add(scaled(samples.inputs), samples.targets.matrix());
    return sums;
  };
  const auto training = moments(train);
  const double penalty = sigrep::fit_ridge(training, moments(validation)).penalty;
  return sigrep::fit_ridge(training, penalty).predict(scaled(inputs)).col(0);
}

Eigen::ArrayXd model_forecasts(const Samples& train, const Samples& validation,
                               const sigrep::RowMatrix<double>& inputs, int epochs,
                               std::uint64_t seed) {
  sigrep::PdNjOde<float, sigrep::NjodeShape{.dim = channel::count}> model(
      {.seed = seed, .dropout = 0.1});
  sigrep::FitOptions options{.epochs = epochs,
                             .batch = std::clamp<Index>(train.inputs.rows() / 64, 8, 128),
                             .learning_rate = 3e-3,
                             .weight_decay = 0.2,
                             .loss = sigrep::Loss::noisy,
                             .variance_weight = 1,  // its score gives less weight to jumps
                             .channel_weights = std::vector<double>(channel::count),
                             .withhold = {.cut = 0},
                             .fallback = false,
                             .seed = seed};
  options.channel_weights[channel::mid] = 1;
  const sigrep::FitReport report = sigrep::fit(model, as_series(train), as_series(validation),
                                               options, sigrep::Progress(std::cerr));
  std::cout << "Validation chose epoch " << report.best_epoch << " of " << report.epochs
            << (report.best_epoch == 0 ? ": the untrained model, which repeats the last mid.\n\n"
                                       : ".\n\n");
  return Eigen::ArrayXd::NullaryExpr(inputs.rows(), [&](Index sample) {
    auto filter = model.filter();
    replay(inputs, sample, [&](double time, const auto& values) { filter.observe(time, values); });
    return filter.predict(target_time).mean[channel::mid];
  });
}

}  // namespace order_book
