#pragma once

#include "dsv/track/scene.h"

namespace dsv {

// For each corner between pixels, the sum of the grey levels above and left of it, modulo 2^32.
// A kernel may run a vector past the end.
class IntegralView {
 public:
  void make(Scene& scene, Size size);

  static int pitch_for(int width) { return width + 1; }

  Size size() const { return size_; }
  // One more row than the frame has corners may be read.
  const uint32_t* row(ptrdiff_t y) const { return sums_.data() + y * pitch_for(size_.width); }

 private:
  Size size_;
  AlignedArray<uint32_t> sums_;
};

}  // namespace dsv
