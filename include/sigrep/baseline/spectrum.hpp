#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <sigrep/baseline/traces.hpp>
#include <sigrep/data/scalers.hpp>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace sigrep::detail {

/// The changes of one trace, on which waves are fitted by least squares. Changes, unlike values,
/// are hardly disturbed by a trend or a shift. One across a long gap counts less.
class Changes {
 public:
  /// A fitted wave: the mean of its two squared coefficients, and what that is for noise of unit
  /// background.
  struct Wave {
    double square = 0;
    double noise = 0;
  };

  /// Takes the last `longest` steps of a trace.
  Changes(const Trace& trace, const StepClock& clock, double longest) {
    std::size_t first = 0;
    while (clock.elapsed(trace.times[first], trace.times.back()) > longest) ++first;
    const std::vector<double> values = steadier(trace.values);
    steps_.push_back(0);
    for (std::size_t at = first + 1; at < trace.size(); ++at) {
      steps_.push_back(clock.elapsed(trace.times[first], trace.times[at]));
      weights_.push_back(1 / std::sqrt(std::max(gap(weights_.size()), 1.0)));
      changes_.push_back((values[at] - values[at - 1]) * weights_.back());
    }
    // Only what is rarer than one change in a hundred is clipped, or a daily switch would be.
    std::vector<double> sizes = changes_;
    for (double& size : sizes) size = std::abs(size);
    const double limit = 3 * quantile(std::move(sizes), 0.99);
    for (double& change : changes_) change = limit > 0 ? std::clamp(change / limit, -1.0, 1.0) : 0;
    std::vector<double> drift(size());
    for (std::size_t at = 0; at < size(); ++at) drift[at] = gap(at) * weights_[at];
    remove(drift, changes_);
    if (size() > 0) {
      std::vector<double> input(size());
      for (std::size_t known = 0; known < trace.input_count(); ++known) {
        for (std::size_t at = 0; at < size(); ++at) {
          input[at] = weights_[at] *
                      (trace.inputs_at(first + at + 1)[known] - trace.inputs_at(first + at)[known]);
        }
        remove(input, changes_);
      }
    }
    rest_ = changes_;
  }

  std::size_t size() const { return changes_.size(); }
  double span() const { return steps_.back(); }

  /// The share of gaps that are whole steps.
  double whole_share() const {
    double whole = 0;
    for (std::size_t at = 0; at < size(); ++at)
      whole += std::abs(gap(at) - std::round(gap(at))) < 0.05 ? 1 : 0;
    return whole / static_cast<double>(size());
  }

  /// The variance of what the fitted waves leave.
  double variance() const {
    return freedom_gain_ * dot(rest_, rest_) / static_cast<double>(size()) + rounding;
  }

  /// Fits waves of these frequencies together, by refitting each in turn to what the others leave.
  std::vector<Wave> fit(std::span<const double> frequencies) {
    constexpr int sweeps = 3;
    rest_ = changes_;
    std::vector<std::array<double, 2>> coefficients(frequencies.size());
    std::vector<Wave> waves(frequencies.size());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t at = 0; at < frequencies.size(); ++at) {
        const auto [cosine, sine] = wave_changes(frequencies[at]);
        const double a = coefficients[at][0] += remove(cosine, rest_);
        const double b = coefficients[at][1] += remove(sine, rest_);
        const double cosines = dot(cosine, cosine);
        const double sines = dot(sine, sine) + rounding;
        waves[at] = {(a * a * cosines + b * b * sines) / (cosines + sines), 2 / (cosines + sines)};
      }
    }
    const auto count = static_cast<double>(size());
    freedom_gain_ = count / std::max(count - 2 * static_cast<double>(frequencies.size()), 1.0);
    return waves;
  }

  /// The power of one more wave in what the fitted ones leave.
  double power(double frequency) const {
    const auto [cosine, sine] = wave_changes(frequency);
    return (std::pow(dot(cosine, rest_), 2) + std::pow(dot(sine, rest_), 2)) /
           (dot(cosine, cosine) + dot(sine, sine) + rounding);
  }

  /// The same at the frequencies k / `cycle`, up to half a turn per step. `cycle` is a power of two
  /// above the span. Times are shared out between the two nearest half steps.
  std::vector<double> powers(std::size_t cycle, Eigen::FFT<double>& fft) const {
    std::vector<double> sums(2 * cycle), gaps(2 * cycle);
    const auto add = [](std::vector<double>& grid, double step, double value) {
      const auto below = static_cast<std::size_t>(2 * step);
      const double above = 2 * step - static_cast<double>(below);
      grid[below] += value * (1 - above);
      grid[below + 1] += value * above;
    };
    for (std::size_t at = 0; at < size(); ++at) {
      add(sums, steps_[at + 1], weights_[at] * rest_[at]);
      add(sums, steps_[at], -weights_[at] * rest_[at]);
      add(gaps, gap(at), weights_[at] * weights_[at]);
    }
    std::vector<std::complex<double>> products, norms;
    fft.fwd(products, sums);
    fft.fwd(norms, gaps);
    std::vector<double> result(cycle / 2 + 1);
    for (std::size_t k = 1; k < result.size(); ++k) {
      const double norm = 2 * std::abs(norms[0].real() - norms[k].real());
      result[k] = freedom_gain_ * std::norm(products[k]) / (norm + rounding) + rounding;
    }
    return result;
  }

 private:
  static constexpr double rounding = 1e-12;  // of squares, as changes are scaled to at most 1

  /// The values, or their logarithms if those change more evenly, by the Box-Cox likelihood.
  static std::vector<double> steadier(const std::vector<double>& values) {
    if (*std::ranges::min_element(values) <= 0) return values;
    std::vector<double> logs = values;
    double mean = 0;
    for (double& value : logs) mean += (value = std::log(value)) / static_cast<double>(logs.size());
    double excess = 0;
    for (std::size_t at = 1; at < logs.size(); ++at) {
      excess += std::abs(values[at] - values[at - 1]) -
                std::exp(mean) * std::abs(logs[at] - logs[at - 1]);
    }
    return excess > 0 ? logs : values;
  }

  double gap(std::size_t at) const { return steps_[at + 1] - steps_[at]; }

  static double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return Vector<double>::Map(a.data(), std::ssize(a))
        .dot(Vector<double>::Map(b.data(), std::ssize(b)));
  }

  /// Subtracts from `rest` its regression on `column`, and returns the coefficient. The small ridge
  /// is for a sine that the times can hardly see, as that of half a turn per step.
  static double remove(const std::vector<double>& column, std::vector<double>& rest) {
    const double coefficient = dot(column, rest) / (dot(column, column) + 1e-3);
    for (std::size_t at = 0; at < rest.size(); ++at) rest[at] -= coefficient * column[at];
    return coefficient;
  }

  std::array<std::vector<double>, 2> wave_changes(double frequency) const {
    std::array<std::vector<double>, 2> result{changes_, changes_};
    std::complex<double> last = 1;
    std::complex<double> turn = 1;
    for (std::size_t at = 0; at < size(); ++at) {
      if (at == 0 || gap(at) != gap(at - 1))
        turn = std::polar(1.0, 2 * std::numbers::pi * frequency * gap(at));
      const std::complex<double> next = last * turn;
      result[0][at] = weights_[at] * (next - last).real();
      result[1][at] = weights_[at] * (next - last).imag();
      last = next;
    }
    return result;
  }

  std::vector<double> steps_;  // of each reading, from the first
  std::vector<double> weights_, changes_, rest_;
  double freedom_gain_ = 1;  // makes up for the noise that the waves have fitted
};

/// The power that noise would have at each frequency: the geometric mean of its neighbours within
/// half an octave, or within `reach` places, which a peak hardly moves.
inline std::vector<double> background_of(const std::vector<double>& powers, std::size_t reach) {
  std::vector<double> sums(powers.size());
  for (std::size_t k = 1; k < powers.size(); ++k) sums[k] = sums[k - 1] + std::log(powers[k]);
  std::vector<double> result(powers.size(), 1);
  for (std::size_t k = 1; k < powers.size(); ++k) {
    const std::size_t side = std::max(k / 3, reach);
    const std::size_t low = k > side ? k - side - 1 : 0;
    const std::size_t high = std::min(k + side, powers.size() - 1);
    // The mean logarithm of an exponential law is Euler's constant below that of its mean.
    result[k] =
        std::exp((sums[high] - sums[low]) / static_cast<double>(high - low) + std::numbers::egamma);
  }
  return result;
}

}  // namespace sigrep::detail
