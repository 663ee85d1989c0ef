#pragma once

#include "dsv/image/rgb_image.h"

namespace dsv {

// Gives the pixels of OpenCV's INTER_LINEAR_EXACT, on the calling thread alone.
void resize_bilinear(const RgbImage& source, Size size, RgbImage& resized);

}  // namespace dsv
