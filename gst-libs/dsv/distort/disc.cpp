#include "dsv/distort/disc.h"

#include <algorithm>
#include <cmath>

namespace dsv {
namespace {

double height_at(double x, double radius) {
  return std::sqrt(std::max(0.0, radius * radius - x * x));
}

// The disc's area within the rectangle from its centre to (x, y), with the sign of x times y.
double area_to(double x, double y, double radius) {
  const auto under_arc = [&](double to) {
    return (to * height_at(to, radius) + radius * radius * std::asin(to / radius)) / 2;
  };
  const double right = std::min(std::abs(x), radius);
  const double crossing = std::min(right, height_at(y, radius));
  return std::copysign(crossing * std::abs(y) + under_arc(right) - under_arc(crossing), x * y);
}

double cover_of(int x, int y, double radius) {
  const double area = area_to(x + 0.5, y + 0.5, radius) - area_to(x - 0.5, y + 0.5, radius) -
                      area_to(x + 0.5, y - 0.5, radius) + area_to(x - 0.5, y - 0.5, radius);
  // Rounding hides the last bits, in which maths libraries differ.
  return std::round(area * 0x1p20) / 0x1p20;
}

}  // namespace

Disc::Disc(double radius) : reach(static_cast<int>(std::ceil(radius - 0.5))) {
  int first = 0;
  for (int x = reach; x >= 0; --x) {
    const int last =
        x == 0 ? reach : std::min(reach, static_cast<int>(std::lround(height_at(x - 0.5, radius))));
    double column = std::max(0, 2 * first - 1);
    for (int y = first; y <= last; ++y) {
      const double cover = cover_of(x, y, radius);
      rim.push_back({static_cast<float>(cover), y == last});
      column += y == 0 ? cover : 2 * cover;
    }
    area += x == 0 ? column : 2 * column;
    first = last;
  }
}

}  // namespace dsv
