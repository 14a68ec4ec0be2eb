#pragma once

#include <algorithm>
#include <array>
#include <iomanip>
#include <sigrep/display/dates.hpp>
#include <sigrep/display/plot.hpp>
#include <sigrep/display/scale.hpp>
#include <sstream>

namespace sigrep::display {

namespace detail {

// The colour-blind-safe palette of Okabe and Ito with a darker yellow, a grey, and the ink.
inline constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                    "#56b4e9", "#8c7a00", "#8a8f98", "#22262b"};
inline constexpr double width = 560, height = 380;  // of a panel
inline constexpr double left = 76, right = width - 20, bottom = height - 50;
inline constexpr double letter_width = 6.6, line_height = 17;

inline void draw_text(std::ostream& svg, double x, double y, const char* attributes,
                      const std::string& text) {
  svg << "<text x='" << x << "' y='" << y << "' " << attributes << '>';
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>') {
      svg << "&#" << int{letter} << ';';
    } else {
      svg << (static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);  // XML has no controls
    }
  }
  svg << "</text>\n";
}

/// Draws the points [first, last) of a layer whose values are pixels.
inline void draw_run(std::ostream& svg, const Plot::Layer& layer, std::size_t first,
                     std::size_t last) {
  const char* color = palette[static_cast<std::size_t>(layer.style.color) % palette.size()];
  if (layer.kind != Plot::Kind::points) {
    svg << "<polyline points='";
    for (auto i = first; i < last; ++i) svg << layer.x[i] << ',' << layer.y[i] << ' ';
    if (layer.kind == Plot::Kind::band) {
      for (auto i = last; i-- > first;) svg << layer.x[i] << ',' << layer.upper[i] << ' ';
      svg << "' fill='" << color << "' fill-opacity='0.18'/>\n";
    } else {
      svg << "' fill='none' stroke='" << color << "' stroke-width='1.7'"
          << (layer.style.dashed ? " stroke-dasharray='5 3'" : "") << "/>\n";
    }
  }
  if (layer.kind != Plot::Kind::points && !layer.style.markers) return;
  for (auto i = first; i < last; ++i) {
    svg << "<circle cx='" << layer.x[i] << "' cy='" << layer.y[i] << "' r='"
        << (layer.x.size() > 100 ? 1.6 : 3.0) << "' fill='" << color << "'/>\n";
  }
}

inline void draw_layer(std::ostream& svg, Plot::Layer layer, const Scale& x, const Scale& y) {
  const bool is_band = layer.kind == Plot::Kind::band;
  std::size_t first = 0;
  for (std::size_t i = 0; i <= layer.x.size(); ++i) {
    if (i < layer.x.size() && x.drawable(layer.x[i]) && y.drawable(layer.y[i]) &&
        (!is_band || y.drawable(layer.upper[i]))) {
      layer.x[i] = x(layer.x[i]);
      layer.y[i] = y(layer.y[i]);
      if (is_band) layer.upper[i] = y(layer.upper[i]);
      continue;
    }
    if (first < i) draw_run(svg, layer, first, i);
    first = i + 1;
  }
}

/// Draws the legend under the title, where it hides no data, and returns its lower edge.
inline double draw_legend(std::ostream& svg, const Plot& plot) {
  double x = right;
  double y = 28;
  for (const Plot::Layer& layer : plot.layers) {
    if (layer.style.label.empty()) continue;
    const double extent = 36 + letter_width * static_cast<double>(layer.style.label.size());
    if (x + extent > width) {
      x = left;
      y += line_height;
    }
    const double half = layer.kind == Plot::Kind::band ? 5 : 0;
    Plot::Layer key{
        layer.kind, {x, x + 18}, Values(2, y - 4 + half), Values(2, y - 4 - half), layer.style};
    key.style.markers = false;
    draw_run(svg, key, layer.kind == Plot::Kind::points ? 1 : 0, 2);
    draw_text(svg, x + 24, y, "", layer.style.label);
    x += extent;
  }
  return y + 10;
}

inline void draw_panel(std::ostream& svg, const Plot& plot) {
  draw_text(svg, left, 24, "font-size='14' font-weight='bold'", plot.axes.title);
  const double top = draw_legend(svg, plot);
  std::vector<double> xs, ys;
  for (const Plot::Layer& layer : plot.layers) {
    xs.insert(xs.end(), layer.x.begin(), layer.x.end());
    ys.insert(ys.end(), layer.y.begin(), layer.y.end());
    ys.insert(ys.end(), layer.upper.begin(), layer.upper.end());
  }
  const Scale x(xs, plot.axes.log_x, left, right);
  const Scale y(ys, plot.axes.log_y, bottom, top);
  for (const auto& [value, label] : plot.axes.dates ? date_ticks(x.low(), x.high()) : x.ticks()) {
    svg << "<path d='M" << x(value) << ' ' << top << 'V' << bottom << "' stroke='#e6e8eb'/>\n";
    draw_text(svg, x(value), bottom + 16, "text-anchor='middle' font-size='11'", label);
  }
  for (const auto& [value, label] : y.ticks()) {
    svg << "<path d='M" << left << ' ' << y(value) << 'H' << right << "' stroke='#e6e8eb'/>\n";
    draw_text(svg, left - 6, y(value) + 4, "text-anchor='end' font-size='11'", label);
  }
  svg << "<path d='M" << left << ' ' << top << 'V' << bottom << 'H' << right
      << "' fill='none' stroke='#8a8f98'/>\n";
  draw_text(svg, (left + right) / 2, bottom + 36, "text-anchor='middle'", plot.axes.x_label);
  draw_text(svg, -(top + bottom) / 2, 18, "text-anchor='middle' transform='rotate(-90)'",
            plot.axes.y_label);
  for (const Plot::Layer& layer : plot.layers) draw_layer(svg, layer, x, y);
}

}  // namespace detail

/// An SVG document of the panels, `columns` to a row.
inline std::string to_svg(const std::vector<Plot>& panels, int columns = 2) {
  using detail::height;
  using detail::width;
  const int count = static_cast<int>(panels.size());
  require(count > 0 && columns > 0, "plot: expected at least one panel and one column");
  columns = std::min(columns, count);
  const int rows = (count + columns - 1) / columns;
  std::ostringstream svg;
  svg.imbue(std::locale::classic());
  svg << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='"
      << columns * width << "' height='" << rows * height << "' viewBox='0 0 " << columns * width
      << ' ' << rows * height << "' font-family='Helvetica, Arial, sans-serif' font-size='12' "
      << "fill='#22262b' stroke-linejoin='round'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  for (int panel = 0; panel < count; ++panel) {
    const int row = panel / columns;
    svg << "<g transform='translate(" << panel % columns * width << ' ' << row * height << ")'>\n";
    detail::draw_panel(svg, panels[static_cast<std::size_t>(panel)]);
    svg << "</g>\n";
  }
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace sigrep::display
