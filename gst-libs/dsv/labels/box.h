#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "dsv/image/size.h"

namespace dsv {

// Frames are numbered from 1. The limit is over four days at 25 frames a second.
inline constexpr int kMaxFrameNumber = 10'000'000;

// Classes are numbered as in MOTChallenge.
inline constexpr int kPedestrianClass = 1;

struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float score = 1;
  int id = -1;
  int class_id = kPedestrianClass;
  float visibility = 1;
  bool ignore = false;

  bool operator==(const Box&) const = default;
  double area() const { return double{width} * height; }
  double right() const { return double{x} + width; }
  double bottom() const { return double{y} + height; }
};

using Boxes = std::vector<Box>;
using BoxesByFrame = std::map<int, Boxes>;

inline double intersection(const Box& a, const Box& b) {
  const double width = std::min(a.right(), b.right()) - std::max(a.x, b.x);
  const double height = std::min(a.bottom(), b.bottom()) - std::max(a.y, b.y);
  return width > 0 && height > 0 ? width * height : 0;
}

inline double intersection_over_union(const Box& a, const Box& b) {
  const double shared = intersection(a, b);
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

// The same boxes on a copy of the picture of another size.
inline Boxes rescale(Boxes boxes, Size from, Size to) {
  const double across = static_cast<double>(to.width) / from.width;
  const double down = static_cast<double>(to.height) / from.height;
  for (Box& box : boxes) {
    box.x = static_cast<float>(box.x * across);
    box.y = static_cast<float>(box.y * down);
    box.width = static_cast<float>(box.width * across);
    box.height = static_cast<float>(box.height * down);
  }
  return boxes;
}

// The part within a picture of this size, which may have no area.
inline Box clipped(Box box, Size size) {
  const double right = std::clamp<double>(box.right(), 0, size.width);
  const double bottom = std::clamp<double>(box.bottom(), 0, size.height);
  box.x = static_cast<float>(std::clamp<double>(box.x, 0, right));
  box.y = static_cast<float>(std::clamp<double>(box.y, 0, bottom));
  box.width = std::max(0.0F, static_cast<float>(right - box.x));
  box.height = std::max(0.0F, static_cast<float>(bottom - box.y));
  return box;
}

// Keeps the centre and the height.
inline void set_aspect(Box& box, double aspect) {
  const double width = aspect * box.height;
  box.x = static_cast<float>(box.x + (box.width - width) / 2);
  box.width = static_cast<float>(width);
}

// Equal scores keep their order.
inline void sort_by_falling_score(Boxes& boxes) {
  std::ranges::stable_sort(boxes, std::greater(), &Box::score);
}

}  // namespace dsv
