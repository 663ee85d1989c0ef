#pragma once

#include <array>
#include <optional>

#include "dsv/track/scene.h"

namespace dsv::tld {

// Pixel centres are at whole numbers.
struct Point {
  float x, y;
};

// The grey frame, and five halvings of it.
class PyramidView {
 public:
  static constexpr int kLevels = 6;

  void make(Scene& scene, Size size);
  const GreyImage& level(int index) const { return index == 0 ? grey_->image : halves_[index - 1]; }

 private:
  std::shared_ptr<const GreyView> grey_;
  std::array<GreyImage, kLevels - 1> halves_;
};

// Where the 9x9 pixels around `point` have gone, by pyramidal Lucas-Kanade. Nothing if they are
// flat, or not in the picture.
std::optional<Point> follow_point(const PyramidView& from, const PyramidView& to, Point point);

// Of the 10x10 pixels around two points that follow_point() has joined; 0 if either are flat.
float correlation(const GreyImage& first, Point in_first, const GreyImage& second, Point in_second);

}  // namespace dsv::tld
