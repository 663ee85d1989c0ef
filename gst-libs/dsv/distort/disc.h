#pragma once

#include <vector>

namespace dsv {

// A disc centred on a pixel, told by the pixels that a quarter of its rim passes through. They are
// a staircase from (reach, 0) to (0, reach): each is a row further out or a column further in than
// the last. The rows nearer the centre than a column's first are covered whole.
struct Disc {
  struct RimPixel {
    float cover;
    bool ends_column;
  };

  explicit Disc(double radius);

  int reach;  // The furthest pixel touched.
  std::vector<RimPixel> rim;
  double area = 0;  // The sum of all covers.
};

}  // namespace dsv
