#pragma once

#include "dsv/image/planes.h"
#include "dsv/image/rgb_image.h"

namespace dsv {

// The image's R, G and B as floats from 0 to 255.
RowStream rgb_rows(const RgbImage& image, int depth);

}  // namespace dsv
