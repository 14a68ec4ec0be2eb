#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <sigrep/learn/ridge.hpp>
#include <sigrep/reservoir/readout_samples.hpp>
#include <sigrep/reservoir/scales.hpp>
#include <vector>

namespace sigrep {

/// A fitted model: channel scales, an encoder, and a ridge readout of its features.
template <PathEncoder Encoder>
struct Readout {
  Encoder encoder{};  ///< It reads the scaled path.
  /// The factor on each channel.
  Point<double, Encoder::dim> scales =
      Point<double, Encoder::dim>::Ones(detail::channels_of(encoder));
  Ridge<double> ridge{};   ///< From the features to the outputs.
  bool per_point = false;  ///< Whether it predicts at every point, or once for each path.

  /// A row of outputs for each path, or for each point, stacked at `point_offsets`.
  template <PathBatch Batch>
  RowMatrix<double> predict(const Batch& batch, Execution execution = {}) const {
    const auto& paths = detail::viewed(batch);
    detail::check_batch(encoder, paths);
    std::vector<Index> all(static_cast<std::size_t>(paths.size()));
    std::iota(all.begin(), all.end(), Index{0});
    RowMatrix<double> outputs(per_point ? point_offsets(paths)[paths.size()] : paths.size(),
                              ridge.weights.cols());
    detail::for_each_piece(encoder, paths, all, scales, per_point, execution.threads,
                           [&](const auto& features, const std::vector<Index>& rows) {
                             outputs.middleRows(rows[0], features.rows()) =
                                 ridge.predict(features, execution);
                           });
    return outputs;
  }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) {
    visit("encoder", self.encoder);
    visit("scales", self.scales);
    visit("ridge", self.ridge);
    visit("per_point", self.per_point);
  }
};

/// The settings of `fit_readout`.
struct ReadoutOptions {
  std::optional<Vector<double>> scales{};  ///< Where the search starts; by default `fit_scales`.
  ScaleSearch search{};                    ///< How far to look from there.
  Index search_paths = 2000;  ///< The search uses at most so many paths, spread over the batch.
  TargetMask observed{};      ///< Masked targets are ignored, and may hold anything.
  int threads = 0;            ///< As in Execution.
};

/// Fits scales and a ridge readout to an encoder, so that a first try works in any units. `targets`
/// has a row per path or a row per point. A fifth of the paths choose the scales and the penalty,
/// and the readout is then fitted to all. The encoder sees each path from its first point on: if
/// the level matters, add a basepoint. The fitted scales replace any that the encoder has.
template <PathEncoder Encoder, PathBatch Batch, class Targets>
Readout<Encoder> fit_readout(Encoder encoder, const Batch& batch,
                             const Eigen::MatrixBase<Targets>& targets,
                             const ReadoutOptions& options = {}) {
  using Scales = Point<double, Encoder::dim>;
  const auto& paths = detail::viewed(batch);
  const int dim = detail::channels_of(encoder);
  const Index width = detail::feature_count_of(encoder);
  if constexpr (requires { encoder.set_scales(Scales()); }) encoder.set_scales(Scales::Ones(dim));
  detail::check_batch(encoder, paths);
  const RowMatrix<double> y = targets.template cast<double>();
  const Index count = paths.size(), points = point_offsets(paths)[count];
  require(std::min(count, options.search_paths) >= 5, "paths: expected at least 5, got ",
          std::min(count, options.search_paths));
  require(y.rows() == count || y.rows() == points, "targets: expected a row for each of the ",
          count, " paths or each of the ", points, " points, got ", y.rows());
  detail::check_targets(y, options.observed);
  require(
      !options.scales || (options.scales->size() == dim && all_finite(options.scales->data(), dim)),
      "scales: expected ", dim, " finite numbers");
  const bool per_point = y.rows() != count;
  const Index samples =
      options.observed.size() == 0 ? y.rows() : options.observed.rowwise().any().count();

  const auto fit_to = [&](Index used, const Scales& scales) {
    std::array<std::vector<Index>, 2> sets;
    for (Index i = 0; i < used; ++i)
      sets[detail::fold_of(i, used) == detail::fold_count - 1 ? 1 : 0].push_back(i * count / used);
    detail::ReadoutSamples<double> data(width, y, options.observed, samples * used / count < width);
    for (const bool validation : {false, true}) {
      detail::for_each_piece(encoder, paths, sets[validation ? 1 : 0], scales, per_point,
                             options.threads,
                             [&](const auto& features, const std::vector<Index>& rows) {
                               data.add(features, rows, validation, options.threads);
                             });
    }
    return data.fit(options.threads);
  };
  const Scales scales = search_scales(
      options.scales ? Scales(*options.scales) : Scales(fit_scales(paths)),
      [&](const Scales& trial) {
        return fit_to(std::min(count, options.search_paths), trial).validation_error;
      },
      options.search);
  auto ridge = fit_to(count, scales);
  return {std::move(encoder), scales, std::move(ridge), per_point};
}

}  // namespace sigrep
