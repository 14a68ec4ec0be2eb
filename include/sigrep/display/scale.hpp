#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/display/numbers.hpp>
#include <string>
#include <vector>

namespace sigrep::display::detail {

/// A labelled place on an axis.
struct Tick {
  double value;
  std::string label;
};

/// Maps the values of one axis to pixels.
class Scale {
 public:
  /// Covers the drawable `values`, with a margin, between two pixel positions.
  Scale(const std::vector<double>& values, bool logarithmic, double first_pixel, double last_pixel);

  /// Whether `value` has a place on this axis.
  bool drawable(double value) const;

  /// The pixel position of a drawable value.
  double operator()(double value) const;

  /// The ends of a linear axis.
  double low() const { return low_; }
  double high() const { return high_; }

  /// A handful of round values on the axis.
  std::vector<Tick> ticks() const;

 private:
  bool logarithmic_;
  double first_pixel_, last_pixel_;
  double low_ = 0, high_ = 1;  // in decades on a logarithmic axis
};

inline std::vector<Tick> even_ticks(double low, double high) {
  const double least_step = (high - low) / 7;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / decade;
  const double step = decade * (ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  const int digits = 2 + static_cast<int>(std::log10(std::max(-low, high) / step));
  std::vector<Tick> ticks;
  for (long i = std::lround(std::ceil(low / step)); static_cast<double>(i) * step <= high; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.push_back({value, significant(value, std::max(digits, 6))});
  }
  return ticks;
}

inline Scale::Scale(const std::vector<double>& values, bool logarithmic, double first_pixel,
                    double last_pixel)
    : logarithmic_(logarithmic), first_pixel_(first_pixel), last_pixel_(last_pixel) {
  std::vector<double> places;
  for (const double value : values) {
    if (drawable(value)) places.push_back(logarithmic_ ? std::log10(value) : value);
  }
  if (places.empty()) return;
  const auto [low, high] = std::ranges::minmax(places);
  const bool flat = high - low <= 1e-12 * std::abs(high);
  const double margin = 0.04 * (flat ? std::max(std::abs(high), 1.0) : high - low);
  low_ = low - margin;
  high_ = high + margin;
}

inline bool Scale::drawable(double value) const {
  return is_finite(value) && std::abs(value) < 1e300 && (!logarithmic_ || value > 0);
}

inline double Scale::operator()(double value) const {
  const double place = logarithmic_ ? std::log10(value) : value;
  return std::lerp(first_pixel_, last_pixel_, (place - low_) / (high_ - low_));
}

inline std::vector<Tick> Scale::ticks() const {
  if (!logarithmic_) return even_ticks(low_, high_);
  const double decades = high_ - low_;
  if (decades < 1) return even_ticks(std::pow(10, low_), std::pow(10, high_));
  const int stride = static_cast<int>(decades / 8) + 1;
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::floor(low_)); power <= high_; power += stride) {
    for (const int digit : {1, 2, 5}) {
      const double place = power + std::log10(digit);
      if (place < low_ || place > high_ || (digit > 1 && decades > 2.5)) continue;
      const double value = digit * std::pow(10, power);
      const bool plain = low_ > -3 && high_ < 5;
      ticks.push_back({value, plain ? significant(value, 6) : concat(digit, 'e', power)});
    }
  }
  return ticks;
}

}  // namespace sigrep::display::detail
