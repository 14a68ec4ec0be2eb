#pragma once

#include <string>
#include <vector>

namespace example {

/// Numbers to plot, copied from a list, a std::vector or an Eigen vector expression.
struct Values : std::vector<double> {
  using std::vector<double>::vector;

  template <class Source>
    requires requires(const Source& source) { source[source.size()]; }
  Values(const Source& source) {
    for (decltype(source.size()) i = 0; i < source.size(); ++i) {
      push_back(static_cast<double>(source[i]));
    }
  }
};

/// The frame of a panel.
struct Axes {
  std::string title{};
  std::string x_label{};
  std::string y_label{};
  bool log_x = false;
  bool log_y = false;
  bool dates = false;  ///< Whether x is in seconds since 1970.
};

/// The look of a line, points or a band.
struct Style {
  std::string label{};   ///< Its entry in the legend; none if empty.
  int color = -1;        ///< 0 to 7 from the palette, `ink`, or -1 for the next unused one.
  bool dashed = false;   ///< For lines.
  bool markers = false;  ///< For lines: a dot at each point.
};

/// The colour for truth and reference lines.
inline constexpr int ink = 8;

/// One panel. A value that is not finite, or not positive on a log axis, leaves a gap.
struct Plot {
  enum class Kind { line, points, band };

  /// One thing drawn. Only a band has `upper`, and then `y` is its lower edge.
  struct Layer {
    Kind kind;
    Values x, y, upper;
    Style style;
  };

  explicit Plot(Axes frame = {}) : axes(std::move(frame)) {}

  /// Joins the points in order.
  Plot& line(Values x, Values y, Style style = {});

  /// Draws a dot at each point.
  Plot& points(Values x, Values y, Style style = {});

  /// Shades the area between two curves.
  Plot& band(Values x, Values lower, Values upper, Style style = {});

  Axes axes;
  std::vector<Layer> layers;
};

/// An SVG document of the panels, `columns` to a row.
std::string to_svg(const std::vector<Plot>& panels, int columns = 2);

}  // namespace example
