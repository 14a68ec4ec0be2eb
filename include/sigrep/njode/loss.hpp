#pragma once

#include <cmath>
#include <sigrep/njode/options.hpp>
#include <sigrep/njode/pass.hpp>
#include <vector>

namespace sigrep::detail {

/// The reading that a probe is scored against.
template <Real T>
struct Target {
  double value = 0;  // in the user's units
  double last = 0;   // the last observation, or the channel's centre if there is none
  T scaled = 0;      // in the probe's frame
  T root = 0;        // the square root of its weight in the loss; 0 for a wild value
};

/// The loss of some windows, and its gradient. One thread works with one Scorer.
template <Real T>
class Scorer {
 public:
  CallPlan<T> plan;
  std::vector<Target<T>> targets;  // beside plan.probes

  Scorer(const Networks<T>& networks, const AnyEncoder<T>& encoder, const FitOptions& options)
      : plan(networks, encoder),
        networks_(&networks),
        options_(&options),
        pass_(networks),
        totals_(networks.shape.dim) {
    if (options.channel_weights.empty()) return;
    // Given weights are scaled so that the loss is about as large as without them.
    const Index given = std::ssize(options.channel_weights);
    roots_ = Eigen::ArrayXd::Zero(networks.shape.dim);
    roots_.head(given) = Eigen::ArrayXd::Map(options.channel_weights.data(), given).sqrt();
    const Eigen::ArrayXd errors = roots_ * networks.calibration.channels.step.array();
    const auto scored = static_cast<double>((errors > 0).count());
    require(scored > 0, "channel_weights: no channel that varies has a positive weight");
    roots_ *= std::sqrt(scored) / errors.matrix().stableNorm();
  }

  void clear() {
    plan.clear();
    targets.clear();
  }

  /// Lists a window's calls. With `random`, rows are withheld as the options say.
  void add(const Window& window, Random* random = nullptr) {
    const Series& series = *window.series;
    const Withholding& withhold = options_->withhold;
    Index hidden_from = window.first_hidden;
    const double cut_share = withhold.cut.value_or(networks_->calibration.feed ? 0.5 : 0.1);
    if (random != nullptr && random->uniform() < cut_share) {
      const double share = std::lerp(withhold.earliest, withhold.latest, random->uniform());
      const double cut = series.time(window.first) + share * window.span();
      hidden_from = std::min(hidden_from, series.rows_until(cut));
    }
    const std::size_t first_target = targets.size();
    const bool scores_jumps = options_->loss != Loss::noisy;
    plan.start(window);
    if (scores_jumps && window.first >= window.first_scored) {
      score(series, window.first, withhold.seen_weight, true);
    }
    totals_.setZero();
    double total = 0;
    double run = 0;
    for (Index row = window.first + 1; row < window.last; ++row) {
      const bool hidden =
          row >= hidden_from || (random != nullptr && random->uniform() < withhold.share);
      run = hidden ? run + 1 : 0;
      const double weight = hidden ? std::pow(run, -withhold.decay) : withhold.seen_weight;
      const bool scored = row >= window.first_scored && score(series, row, weight, false);
      if (!hidden) plan.show(series, row);
      if (!scored) continue;
      total += weight;
      for (const Reading& reading : series.readings(row)) totals_[reading.channel] += weight;
      if (!hidden && scores_jumps) score_after(series.time(row));
    }
    for (std::size_t at = first_target; at < targets.size(); ++at) {
      const double sum = options_->per_channel_mean ? totals_[plan.probes[at].channel] : total;
      targets[at].root /= T(std::sqrt(std::max(sum, 1.0)));
    }
  }

  /// The sum of the windows' losses. It also decodes every probe.
  double loss() {
    pass_.forward(plan);
    return score_reads(0, plan.reads.size(), nullptr);
  }

  /// The same with dropout, and adds its gradient.
  double loss(const Transposes<T>& transposes, Dropout dropout, T* gradient) {
    double sum = 0;
    const auto differentiate = [&](std::size_t first, std::size_t last, PaddedRows<T>& deltas) {
      sum += score_reads(first, last, &deltas);
    };
    pass_.train(plan, transposes, dropout, differentiate, gradient);
    return sum;
  }

 private:
  /// Adds a read for a row, unless none of its readings counts.
  bool score(const Series& series, Index row, double weight, bool after) {
    const std::size_t before = targets.size();
    for (const auto& [channel, value] : series.readings(row)) {
      if (weight == 0 || (roots_.size() > 0 && roots_[channel] == 0)) continue;
      if (targets.size() == before) plan.read(series.time(row), after);
      const Probe<T> probe = plan.probe(channel, series.time(row));
      add_target(probe, value, std::sqrt(weight) * root_weight(probe));
    }
    return targets.size() > before;
  }

  /// Without given weights, errors count in the probe's unit, and less after a very long gap.
  double root_weight(const Probe<T>& probe) const {
    if (roots_.size() > 0) return roots_[probe.channel] * probe.unit;
    return probe.unit > 0 ? 1 / std::sqrt(std::max(probe.age / 8, 1.0)) : 0;
  }

  /// Pairs the last read with one after the jump, whose errors weigh the same in the user's units.
  void score_after(double time) {
    plan.reads.back().paired = true;
    const std::size_t first = plan.reads.back().first_probe;
    const std::size_t last = targets.size();
    plan.read(time, true);
    for (std::size_t at = first; at < last; ++at) {
      const Probe<T> probe = plan.probe(plan.probes[at].channel, time);
      const double change_of_unit = in_units(probe.unit, plan.probes[at].unit, 1e6);
      add_target(probe, targets[at].value, targets[at].root * change_of_unit);
    }
  }

  void add_target(const Probe<T>& probe, double value, double root) {
    const LastReadings& known = plan.history().last();
    Target<T> target{value,
                     known.known[probe.channel] != 0 ? known.value[probe.channel] : probe.anchor};
    if (!is_wild(value - probe.anchor, probe.unit, probe.age)) {
      target.scaled = T(in_units(value - probe.anchor, probe.unit, 1e6));
      target.root = T(root);
    }
    plan.add(probe);
    targets.push_back(target);
  }

  T error(std::size_t at) const {
    return targets[at].root * (targets[at].scaled - plan.probes[at].mean);
  }

  /// The loss of the reads [first, last), and if asked its derivatives by g's outputs.
  double score_reads(std::size_t first, std::size_t last, PaddedRows<T>* deltas) const {
    const bool by_norms = options_->loss == Loss::talk || options_->loss == Loss::norms;
    const T jump_share = options_->loss == Loss::talk ? 1 : 0;
    double sum = 0;
    for (std::size_t at = first; at < last; ++at) {
      const Read<T>& read = plan.reads[at];
      const auto row = static_cast<Index>(at - first);
      const std::size_t end = read.first_probe + read.probes;
      if (!by_norms || !read.paired) {
        for (std::size_t probe = read.first_probe; probe < end; ++probe) {
          sum += error(probe) * error(probe) + finish(probe, 2 * error(probe), deltas, row);
        }
        continue;
      }
      // (a + b)^2 with a = |X - Y|, and b = |X - Y-| or |Y - Y-| = |(X - Y-) - (X - Y)|.
      const auto after = [&](std::size_t probe) { return error(probe + read.probes); };
      const auto before = [&](std::size_t probe) {
        return error(probe) - jump_share * after(probe);
      };
      T a = T(1e-10);
      T b = T(1e-10);
      for (std::size_t probe = read.first_probe; probe < end; ++probe) {
        a += after(probe) * after(probe);
        b += before(probe) * before(probe);
      }
      a = std::sqrt(a);
      b = std::sqrt(b);
      sum += (a + b) * (a + b);
      for (std::size_t probe = read.first_probe; probe < end; ++probe) {
        const T by_before = 2 * (a + b) * before(probe) / b;
        const T by_after = 2 * (a + b) * after(probe) / a - jump_share * by_before;
        sum += finish(probe, by_before, deltas, row);
        sum += finish(probe + read.probes, by_after, deltas, row + 1);
      }
      ++at;
    }
    return sum;
  }

  /// Returns a probe's variance score, and passes on its derivatives with the one by its error.
  /// r^2 / sd + sd is least at the true mean and standard deviation, so it does not bias the mean.
  T finish(std::size_t at, T by_error, PaddedRows<T>* deltas, Index row) const {
    const Probe<T>& probe = plan.probes[at];
    const Target<T>& target = targets[at];
    const T weight = T(options_->variance_weight) * target.root * target.root;
    const T residual = target.scaled - probe.mean;
    const T ratio = probe.deviation > 0 ? residual / probe.deviation : 0;
    if (deltas != nullptr) {
      networks_->decode_backward(probe, -by_error * target.root - 2 * weight * ratio,
                                 weight * (1 - ratio * ratio), (*deltas)[row]);
    }
    return weight * (residual * ratio + probe.deviation);
  }

  const Networks<T>* networks_;
  const FitOptions* options_;
  Pass<T> pass_;
  Eigen::ArrayXd roots_;   // of the given channel weights
  Eigen::ArrayXd totals_;  // each channel's weight in the current window
};

}  // namespace sigrep::detail
