#pragma once

#include <vector>

#include "dsv/labels/box.h"
#include "dsv/track/scene.h"

namespace dsv::tld {

// The windows of one size: one at each pairing of a left and a top.
struct WindowScale {
  Size size;
  std::vector<int> lefts;
  std::vector<int> tops;
};

struct Window {
  int scale;
  int x, y;
};

// All that the detector looks at.
class Windows {
 public:
  Windows(Size frame, const Box& first);

  const std::vector<WindowScale>& scales() const { return scales_; }
  size_t count() const;
  Box box(const Window& window) const;
  // Up to `most` of those with more than this IoU, the best first.
  std::vector<Window> nearest(const Box& target, double least_overlap, size_t most) const;

 private:
  std::vector<WindowScale> scales_;
};

// Running sums down each column of the grey frame, of levels and of their squares. Variance is
// asked of few windows, so summing across is left until then.
class ColumnSumsView {
 public:
  void make(Scene& scene, Size size);
  double variance(const Window& window, Size size) const;

 private:
  ptrdiff_t pitch_ = 0;
  AlignedArray<uint32_t> sums_;  // A row of each kind in turn.
};

}  // namespace dsv::tld
