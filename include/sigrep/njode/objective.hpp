#pragma once

#include <bit>
#include <sigrep/core/parallel.hpp>
#include <sigrep/njode/loss.hpp>
#include <vector>

namespace sigrep::detail {

/// Sums over scored readings, a row per channel.
using Tally = RowMatrix<double, 6>;
enum TallyColumn : Index {
  tally_count,
  tally_error,         // squared, in the user's units
  tally_last_error,    // the same for the last observation
  tally_covered,       // readings within one standard deviation
  tally_gain,          // how far the squared error is below the last observation's, in steps
  tally_gain_squares,  // the squares of that
};

/// The windows from which a filter would forecast the scored rows.
inline std::vector<Window> scoring_windows(SeriesSpan data, const Calibration& calibration) {
  calibration.require_fitted();
  require_channels(data, calibration.follows_last.size());
  std::vector<Window> windows;
  for (const Series& series : data) {
    for (Window& window : staggered_windows(series, series.first_hidden(), calibration.window,
                                            calibration.window_span())) {
      window.first_scored = std::max(window.first_scored, series.first_scored());
      if (window.first_scored < window.last) windows.push_back(std::move(window));
    }
  }
  return windows;
}

/// The loss of many windows, spread over threads in tiles. The tiles follow from the number of
/// windows alone and are summed in order, so the result does not depend on the threads.
template <Real T>
class Objective {
 public:
  Objective(const Networks<T>& networks, const AnyEncoder<T>& encoder, const FitOptions& options)
      : networks_(&networks),
        encoder_(&encoder),
        options_(&options),
        gradients_(networks.weights.width(), 1) {
    scorers_.emplace_back(networks, encoder, options);
  }

  /// The summed loss of the chosen windows with withholding and dropout, both drawn from `key`.
  double differentiate(std::span<const Window> windows, std::span<const Index> chosen,
                       std::uint64_t key) {
    // Up to 64 windows keep a tile in cache, and 12 still make good products.
    const std::size_t count = chosen.size();
    const auto tiles = static_cast<Index>(
        std::bit_ceil(std::max((count + 63) / 64, std::clamp<std::size_t>(count / 12, 1, 4))));
    transposes_.update(*networks_);
    gradients_.grow(tiles);
    Vector<double> losses(tiles);
    for_each_tile(chosen, tiles, [&](Scorer<T>& scorer, Index tile, auto part) {
      for (const Index at : part) {
        Random random(key, static_cast<std::uint64_t>(at));
        scorer.add(windows[static_cast<std::size_t>(at)], &random);
      }
      const Dropout dropout{networks_->options.dropout,
                            Random(~key, static_cast<std::uint64_t>(tile)).bits()};
      gradients_.array(tile).setZero();
      losses[tile] = scorer.loss(transposes_, dropout, gradients_[tile]);
    });
    for (Index tile = 1; tile < tiles; ++tile) gradients_.array(0) += gradients_.array(tile);
    return losses.sum();
  }

  /// The gradient of the last such loss.
  Eigen::Map<Vector<T>> gradient() { return {gradients_[0], gradients_.width()}; }

  /// The summed loss of the windows as they are, and the errors of their forecasts.
  std::pair<double, Tally> score(std::span<const Window> windows) {
    const Index tiles = ceil_div(std::ssize(windows), 32);
    const Tally zero = Tally::Zero(networks_->shape.dim, Tally::ColsAtCompileTime);
    std::vector<std::pair<double, Tally>> parts(static_cast<std::size_t>(tiles), {0.0, zero});
    for_each_tile(windows, tiles, [&](Scorer<T>& scorer, Index tile, auto part) {
      for (const Window& window : part) scorer.add(window);
      auto& [loss, tally] = parts[static_cast<std::size_t>(tile)];
      loss = scorer.loss();
      if (is_finite(loss)) add_errors(scorer, tally);
    });
    std::pair<double, Tally> total{0.0, zero};
    for (const auto& [loss, tally] : parts) {
      total.first += loss;
      total.second += tally;
    }
    return total;
  }

 private:
  /// Calls `body(scorer, tile, part)` for even parts of `items`.
  template <class Item, class Body>
  void for_each_tile(std::span<Item> items, Index tiles, Body&& body) {
    const auto start = [&](Index tile) { return items.begin() + std::ssize(items) * tile / tiles; };
    while (std::ssize(scorers_) < worker_count(tiles, options_->threads)) {
      scorers_.emplace_back(*networks_, *encoder_, *options_);
    }
    parallel_for(tiles, options_->threads, [&](Index tile, int worker) {
      Scorer<T>& scorer = scorers_[static_cast<std::size_t>(worker)];
      scorer.clear();
      body(scorer, tile, std::span(start(tile), start(tile + 1)));
    });
  }

  void add_errors(const Scorer<T>& scorer, Tally& tally) const {
    for (const Read<T>& read : scorer.plan.reads) {
      if (read.after) continue;
      for (std::size_t at = read.first_probe; at < read.first_probe + read.probes; ++at) {
        const Probe<T>& probe = scorer.plan.probes[at];
        const Target<T>& target = scorer.targets[at];
        const auto [mean, deviation] = networks_->forecast(probe);
        const double error = target.value - mean;
        const double last_error = target.value - target.last;
        // Long gaps count like usual ones, or a few of them would decide.
        const double gain =
            probe.anchored && target.root > 0
                ? probe.mean * (2 * target.scaled - probe.mean) / std::max(probe.age, 1.0)
                : 0;
        tally.row(probe.channel) +=
            Eigen::RowVector<double, 6>(1, error * error, last_error * last_error,
                                        std::abs(error) <= deviation ? 1 : 0, gain, gain * gain);
      }
    }
  }

  const Networks<T>* networks_;
  const AnyEncoder<T>* encoder_;
  const FitOptions* options_;
  std::vector<Scorer<T>> scorers_;  // one per thread
  Transposes<T> transposes_;
  PaddedRows<T> gradients_;  // a row per tile
};

}  // namespace sigrep::detail
