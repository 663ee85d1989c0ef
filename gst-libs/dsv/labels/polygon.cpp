#include <cmath>

#include "dsv/labels/trajectory_formats.h"

namespace dsv {
namespace {

bool is_convex(const PolygonRow& row) {
  int turns = 0;
  for (size_t corner = 0; corner < row.size(); corner += 2) {
    const auto at = [&](size_t i) { return double{row[(corner + i) % row.size()]}; };
    const double turn = (at(2) - at(0)) * (at(5) - at(3)) - (at(3) - at(1)) * (at(4) - at(2));
    turns += static_cast<int>(turn > 0) - static_cast<int>(turn < 0);
  }
  return std::abs(turns) == 4;
}

// Its diagonals are as long as each other, and meet in their middles.
bool is_rectangle(const PolygonRow& row) {
  const auto [x1, y1, x2, y2, x3, y3, x4, y4] = row;
  const double diagonal = std::hypot(x3 - x1, y3 - y1);
  const double slack = 0.05 * diagonal;
  return std::abs(std::hypot(x4 - x2, y4 - y2) - diagonal) < slack &&
         std::hypot(x1 + x3 - x2 - x4, y1 + y3 - y2 - y4) < slack;
}

}  // namespace

std::optional<Box> polygon_box(const PolygonRow& row) {
  const auto [left, right] = std::minmax({row[0], row[2], row[4], row[6]});
  const auto [top, bottom] = std::minmax({row[1], row[3], row[5], row[7]});
  return otb_box({left, top, right - left, bottom - top});
}

bool are_polygons(std::span<const PolygonRow> rows) {
  const auto most = [&](auto test) {
    return 2 * std::ranges::count_if(rows, test) > std::ssize(rows);
  };
  const auto has_flag = [](const PolygonRow& row) { return std::abs(row[6]) <= 1; };
  const auto has_class = [](const PolygonRow& row) { return std::abs(row[7]) == 1; };
  return most(is_convex) && (most(is_rectangle) || !(most(has_flag) || most(has_class)));
}

}  // namespace dsv
