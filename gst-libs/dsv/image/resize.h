#pragma once

#include "dsv/image/rgb_image.h"

namespace dsv {

// Gives the pixels of OpenCV's INTER_LINEAR_EXACT.
void resize_bilinear(const RgbImage& source, Size size, RgbImage& resized, int threads = 1);

}  // namespace dsv
