#pragma once

#include <vector>

#include "dsv/detect/c4/model.h"
#include "dsv/image/rgb_image.h"

namespace dsv::c4 {

// The census codes of one level's squared Sobel gradient. Those within kBorder of an edge are
// undefined.
struct CensusLevel {
  Size size;
  ptrdiff_t pitch = 0;
  AlignedArray<uint8_t> codes;

  uint8_t* row(int y) const { return codes.data() + y * pitch; }
};

// The levels that hold a window, largest first, each 0.8 times the last.
std::vector<Size> pyramid(Size image);

// Keeps the memory of `levels`, so that one vector serves a whole stream.
void take_census(const RgbImage& image, std::vector<CensusLevel>& levels, int threads = 1);

}  // namespace dsv::c4
