#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace dsv {

struct Chart {
  struct Axis {
    std::string label;
    bool logarithmic = false;
    std::optional<std::pair<double, double>> range;  // Unset: that of the points.
  };
  // A NaN breaks the line. `low` and `high` bound a shaded band.
  struct Point {
    double x;
    double y;
    double low = NAN;
    double high = NAN;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
    double reference = NAN;  // Drawn as a thin level line.
  };

  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  bool markers = true;
};

// A whole SVG document, which can also stand in HTML.
std::string draw_chart(const Chart& chart);

// Parts that other drawings share.
inline constexpr std::string_view kSvgOpening = R"(<svg data-made-by="dsv")";
std::string svg_document(double width, double height, std::string_view title,
                         std::string_view body);
// Lists the names from `top` down, and moves `top` past them.
std::string svg_legend(const std::vector<std::string>& names, double left, double width,
                       double& top);

}  // namespace dsv
