#pragma once

#include <cmath>
#include <sigrep/njode/options.hpp>
#include <sigrep/njode/pass.hpp>
#include <vector>

namespace sigrep::detail {

/// A target is cut off at so many of its frame's units, whose square fits a float.
inline constexpr double farthest_target = 1e6;

/// The reading that the forecast in a frame is scored against.
template <Real T>
struct Target {
  T scaled = 0;       // in the frame
  T root_weight = 0;  // the square root of its weight in the loss
  T evidence = 0;     // its weight in the test of the networks against the anchor ...
  T chance = 0;       // ... and its weight in that test's variance

  /// A residual beyond this counts linearly in the loss of the mean, as in Huber's ...
  T mean_tolerance = std::numeric_limits<T>::max();
  T tolerance = mean_tolerance;  // ... and one beyond this in the head's score and in the test
};

/// A residual under Huber's loss: its square, which goes on along its tangent past the tolerance,
/// and half of that loss's slope.
template <Real T>
struct Huber {
  T slope, square;

  Huber(T residual, T tolerance)
      : slope(std::clamp(residual, -tolerance, tolerance)),
        square(slope * (2 * residual - slope)) {}
};

/// The calls and the targets of some windows, their loss and its gradient. Each thread has one.
template <Real T>
class Worksheet {
 public:
  CallPlan<T> plan;
  std::vector<Target<T>> targets;  // beside plan.frames

  Worksheet(const Networks<T>& networks, const AnyEncoder<T>& encoder, const FitOptions& options,
            bool raw = false)
      : plan(networks, encoder, raw), networks_(&networks), options_(&options), pass_(networks) {}

  void clear() {
    plan.clear();
    targets.clear();
  }

  /// Adds a frame with its target to the last read.
  void add(const Frame<T>& frame, const Target<T>& target) {
    plan.add(frame);
    targets.push_back(target);
  }

  /// The sum of the windows' losses.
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

  /// Beside the targets, the forecasts that the last loss was of.
  const std::vector<Correction<T>>& forecasts() const { return pass_.forecasts; }

 private:
  T residual(std::size_t at) const { return targets[at].scaled - forecasts()[at].mean; }

  T error(std::size_t at) const { return targets[at].root_weight * residual(at); }

  /// The loss of the reads [first, last), and if asked its derivatives by g's outputs.
  double score_reads(std::size_t first, std::size_t last, PaddedRows<T>* deltas) const {
    const bool by_norms = options_->loss == Loss::talk || options_->loss == Loss::norms;
    const T jump_share = options_->loss == Loss::talk ? 1 : 0;
    double sum = 0;
    for (std::size_t at = first; at < last; ++at) {
      const Read<T>& read = plan.reads[at];
      const auto row = static_cast<Index>(at - first);
      if (!by_norms || !read.paired) {
        for (std::size_t one = read.first_frame; one < read.end_frame; ++one) {
          const T root = targets[one].root_weight;
          const Huber huber(residual(one), targets[one].mean_tolerance);
          sum += root * root * huber.square +
                 score_deviation(one, 2 * root * huber.slope, deltas, row);
        }
        continue;
      }
      // (a + b)^2 with a = |X - Y|, and b = |X - Y-| or |Y - Y-| = |(X - Y-) - (X - Y)|.
      const std::size_t count = read.end_frame - read.first_frame;
      const auto after = [&](std::size_t one) { return error(one + count); };
      const auto before = [&](std::size_t one) { return error(one) - jump_share * after(one); };
      constexpr T smoothing = T(1e-10);  // gives a norm a derivative at 0
      T a = smoothing;
      T b = smoothing;
      for (std::size_t one = read.first_frame; one < read.end_frame; ++one) {
        a += after(one) * after(one);
        b += before(one) * before(one);
      }
      a = std::sqrt(a);
      b = std::sqrt(b);
      sum += (a + b) * (a + b);
      for (std::size_t one = read.first_frame; one < read.end_frame; ++one) {
        const T by_before = 2 * (a + b) * before(one) / b;
        const T by_after = 2 * (a + b) * after(one) / a - jump_share * by_before;
        sum += score_deviation(one, by_before, deltas, row);
        sum += score_deviation(one + count, by_after, deltas, row + 1);
      }
      ++at;
    }
    return sum;
  }

  /// Returns the head's score of a frame, and passes on the loss's derivative by its error.
  T score_deviation(std::size_t at, T by_error, PaddedRows<T>* deltas, Index row) const {
    const Target<T>& target = targets[at];
    const T weight = T(options_->variance_weight) * target.root_weight * target.root_weight;
    const Huber huber(residual(at), target.tolerance);
    return networks_->head.score(plan.frames[at], forecasts()[at], huber.slope, huber.square,
                                 weight, -by_error * target.root_weight,
                                 networks_->calibration.rules,
                                 deltas != nullptr ? (*deltas)[row] : nullptr);
  }

  const Networks<T>* networks_;
  const FitOptions* options_;
  Pass<T> pass_;
};

}  // namespace sigrep::detail
