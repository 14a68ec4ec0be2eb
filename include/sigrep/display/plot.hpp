#pragma once

#include <algorithm>
#include <sigrep/core/error.hpp>
#include <string>
#include <vector>

namespace sigrep::display {

/// Numbers to plot, copied from a list, a std::vector or an Eigen vector expression.
struct Values : std::vector<double> {
  using std::vector<double>::vector;

  /// Copies `source`.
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
  std::string title{};    ///< Above the panel.
  std::string x_label{};  ///< Under the x axis.
  std::string y_label{};  ///< Beside the y axis.
  bool log_x = false;     ///< Whether x is on a logarithmic scale.
  bool log_y = false;     ///< Whether y is.
  bool dates = false;     ///< Whether x is in seconds since 1970.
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
  /// How a layer is drawn.
  enum class Kind { line, points, band };

  /// One thing drawn.
  struct Layer {
    Kind kind;     ///< How it is drawn.
    Values x;      ///< The places along the x axis.
    Values y;      ///< The values there, or the lower edge of a band.
    Values upper;  ///< The upper edge of a band.
    Style style;   ///< Its look.
  };

  /// An empty panel.
  explicit Plot(Axes frame = {}) : axes(std::move(frame)) {}

  /// Joins the points in order.
  Plot& line(Values x, Values y, Style style = {}) {
    return add({Kind::line, std::move(x), std::move(y), {}, std::move(style)});
  }

  /// Draws a dot at each point.
  Plot& points(Values x, Values y, Style style = {}) {
    return add({Kind::points, std::move(x), std::move(y), {}, std::move(style)});
  }

  /// Shades the area between two curves.
  Plot& band(Values x, Values lower, Values upper, Style style = {}) {
    return add({Kind::band, std::move(x), std::move(lower), std::move(upper), std::move(style)});
  }

  Axes axes;                  ///< The frame.
  std::vector<Layer> layers;  ///< From back to front.

 private:
  Plot& add(Layer layer) {
    const bool is_band = layer.kind == Kind::band;
    require(layer.y.size() == layer.x.size() && (!is_band || layer.upper.size() == layer.x.size()),
            "plot \"", axes.title, "\": x and y differ in length");
    const auto unused = [&](int color) {
      return std::ranges::none_of(layers,
                                  [&](const auto& other) { return other.style.color == color; });
    };
    for (int color = 0; layer.style.color < 0; ++color) {
      if (color == ink || unused(color)) layer.style.color = color;
    }
    layers.push_back(std::move(layer));
    return *this;
  }
};

}  // namespace sigrep::display
