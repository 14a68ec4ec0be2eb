#pragma once

#include <bit>
#include <sigrep/core/parallel.hpp>
#include <sigrep/njode/course.hpp>
#include <vector>

namespace sigrep::detail {

/// For each channel, how far the squared errors are below the anchor's, and that sum's variance.
using Gains = RowMatrix<double, 2>;

/// The loss of many lessons, spread over threads in tiles. The tiles follow from the number of
/// lessons alone and are summed in order, so the result does not depend on the threads.
template <Real T>
class Objective {
 public:
  /// `networks` are the course's own, or others with its calibration.
  Objective(const Course<T>& course, const Networks<T>& networks)
      : course_(&course), networks_(&networks), gradients_(networks.weights.width(), 1) {}

  /// The summed loss of the chosen lessons with withholding and dropout, both drawn from `key`.
  double differentiate(std::span<const Index> chosen, std::uint64_t key) {
    const Index tiles = tile_count(std::ssize(chosen));
    transposes_.update(*networks_);
    gradients_.grow(tiles);
    Vector<double> losses(tiles);
    for_each_tile(
        std::ssize(chosen), tiles, [&](Worksheet<T>& sheet, Index tile, Index first, Index last) {
          for (const Index lesson : std::span(chosen.begin() + first, chosen.begin() + last)) {
            Random random(key, static_cast<std::uint64_t>(lesson));
            course_->add(lesson, &random, sheet);
          }
          const Dropout dropout{networks_->options.dropout,
                                Random(~key, static_cast<std::uint64_t>(tile)).bits()};
          gradients_.array(tile).setZero();
          losses[tile] = sheet.loss(transposes_, dropout, gradients_[tile]);
        });
    for (Index tile = 1; tile < tiles; ++tile) gradients_.array(0) += gradients_.array(tile);
    return losses.sum();
  }

  /// The gradient of the last such loss.
  Eigen::Map<Vector<T>> gradient() { return {gradients_[0], gradients_.width()}; }

  /// Runs the lessons [first, last) as they are, and returns `use(sheet, loss)` for each tile.
  template <class Use>
  auto run(Index first, Index last, Use&& use) {
    constexpr Index per_tile = 32;
    const Index tiles = ceil_div(last - first, per_tile);
    std::vector<std::invoke_result_t<Use&, const Worksheet<T>&, double>> results(
        static_cast<std::size_t>(tiles));
    for_each_tile(last - first, tiles, [&](Worksheet<T>& sheet, Index tile, Index from, Index to) {
      for (Index lesson = first + from; lesson < first + to; ++lesson)
        course_->add(lesson, nullptr, sheet);
      const double loss = sheet.loss();
      results[static_cast<std::size_t>(tile)] = use(sheet, loss);
    });
    return results;
  }

  /// The summed loss of the lessons [first, last), and their gains.
  std::pair<double, Gains> score(Index first, Index last) {
    const Gains none = Gains::Zero(networks_->shape.dim, 2);
    const auto measure = [&](const Worksheet<T>& sheet, double loss) {
      Gains gains = none;
      for (std::size_t at = 0; const Target<T>& target : sheet.targets) {
        const T mean = sheet.forecasts()[at].mean;
        const Huber left(target.scaled - mean, target.tolerance);
        const double gain =
            mean == 0 ? 0 : Huber(target.scaled, target.tolerance).square - left.square;
        const Index channel = sheet.plan.frames[at++].channel;
        gains(channel, 0) += target.evidence * gain;
        // The gain is mean^2 + 2 mean * error, in which only the error is chance.
        gains(channel, 1) += target.chance * std::pow(2 * mean * left.slope, 2);
      }
      return std::pair(loss, gains);
    };
    std::pair total(0.0, none);
    for (const auto& [loss, gains] : run(first, last, measure)) {
      total.first += loss;
      total.second += gains;
    }
    return total;
  }

 private:
  /// A power of two, which threads share evenly. A tile's tape should stay in the last-level cache,
  /// so wide networks get fewer windows; 12 still make good products.
  Index tile_count(Index windows) const {
    const Index most = networks_->shape.hidden > 128 ? 24 : 64;
    const Index tiles = std::max(ceil_div(windows, most), std::clamp<Index>(windows / 12, 1, 4));
    return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(tiles)));
  }

  /// Calls `body(sheet, tile, first, last)` for even parts of `count` items.
  template <class Body>
  void for_each_tile(Index count, Index tiles, Body&& body) {
    const FitOptions& options = course_->options;
    while (std::ssize(sheets_) < worker_count(tiles, options.threads)) {
      sheets_.emplace_back(*networks_, *course_->encoder, options);
    }
    parallel_for(tiles, options.threads, [&](Index tile, int worker) {
      Worksheet<T>& sheet = sheets_[static_cast<std::size_t>(worker)];
      sheet.clear();
      body(sheet, tile, count * tile / tiles, count * (tile + 1) / tiles);
    });
  }

  const Course<T>* course_;
  const Networks<T>* networks_;
  std::vector<Worksheet<T>> sheets_;  // one per thread
  Transposes<T> transposes_;
  PaddedRows<T> gradients_;  // a row per tile
};

}  // namespace sigrep::detail
