#pragma once

#include "dsv/image/rgb_image.h"

namespace dsv {

// Copies a picture into another layout of the same size and YUV encoding. Between YUV and grey
// layouts luma is kept exactly; chroma is averaged or repeated. RGB goes through `scratch`.
void convert(const Frame& from, const Frame& to, RgbImage& scratch);

}  // namespace dsv
