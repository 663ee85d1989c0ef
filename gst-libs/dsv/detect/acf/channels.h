#pragma once

#include "dsv/detect/acf/model.h"
#include "dsv/image/rgb_image.h"
#include "dsv/image/separable_filter.h"

namespace dsv::acf {

// The toolbox's L, U and V, each from about 0 to 1.
RowStream luv_rows(const RgbImage& image, int depth);

// Computes the ten channels of one level from LUV images of one size.
class ChannelMaker {
 public:
  ChannelMaker(const ChannelOptions& options, Size source, Size cells);

  // How many consecutive rows of the source it needs at once.
  int source_depth() const { return reach(resize_.down()); }
  // Makes the cell rows from `top` to before `bottom`.
  void make(const RowSource& luv, int top, int bottom, const Planes& channels) const;

 private:
  ChannelOptions options_;
  Size pixels_;
  SeparableFilter resize_;  // Also smooths, and adds a row above and below for the gradient.
  SeparableFilter surround_;
  SeparableFilter cell_mean_;
  SeparableFilter cell_votes_;
};

}  // namespace dsv::acf
