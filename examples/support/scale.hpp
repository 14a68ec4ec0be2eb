#pragma once

#include <string>
#include <vector>

namespace example {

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

}  // namespace example
