#include "support/scale.hpp"

#include <algorithm>
#include <cmath>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>

#include "support/table.hpp"

namespace example {
namespace {

std::vector<Tick> even_ticks(double low, double high) {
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

}  // namespace

Scale::Scale(const std::vector<double>& values, bool logarithmic, double first_pixel,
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

bool Scale::drawable(double value) const {
  return sigrep::is_finite(value) && std::abs(value) < 1e300 && (!logarithmic_ || value > 0);
}

double Scale::operator()(double value) const {
  const double place = logarithmic_ ? std::log10(value) : value;
  return std::lerp(first_pixel_, last_pixel_, (place - low_) / (high_ - low_));
}

std::vector<Tick> Scale::ticks() const {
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
      ticks.push_back({value, plain ? significant(value, 6) : sigrep::concat(digit, 'e', power)});
    }
  }
  return ticks;
}

}  // namespace example
