#pragma once

#include <vector>

#include "dsv/track/integral.h"
#include "dsv/track/struck/samples.h"

namespace dsv::struck {

// Six patterns, at two sizes, at each of 16 places in a box. A box is given by its corner's index
// in the integral.
class HaarFeatures {
 public:
  struct Rectangle {
    int corner;  // From that of the box.
    int width;
    int down;  // From its top to its bottom.
    int weight;
  };
  struct Feature {
    int rectangles;
    float scale;
  };

  HaarFeatures(Size box, int frame_width);

  // Of the box at `corner`, and those that follow it to the right.
  void of_run(const IntegralView& integral, int corner, SampleBlock& block) const;
  // Of a block's worth of boxes.
  void of_each(const IntegralView& integral, const int32_t* corners, SampleBlock& block) const;

 private:
  std::vector<Rectangle> rectangles_;
  std::vector<Feature> features_;
};

}  // namespace dsv::struck
