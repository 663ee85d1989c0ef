#pragma once

#include "dsv/image/rgb_image.h"
#include "dsv/image/transfer.h"

namespace dsv {

struct Defocus {
  static constexpr double kMaxRadius = 512;

  double radius = 0;  // In pixels.

  // The disc lies within one pixel.
  bool neutral() const { return radius <= 0.5; }
};

// Averages the light of each R'G'B' channel, or of grey, over a disc. A pixel counts by the share
// of its square that the disc covers. The picture is mirrored at its edges, so no light is lost.
// Alpha is left alone. `scratch` holds a YUV frame's picture as RGB.
void defocus(const Frame& frame, const Defocus& lens, RgbImage& scratch,
             const Transfer& transfer = Transfer::srgb());

}  // namespace dsv
