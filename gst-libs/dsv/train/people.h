#pragma once

#include <vector>

#include "dsv/image/rgb_image.h"

namespace dsv::training {

// INRIA's layout: a person 96 px tall in the centre, with room for any detector's window.
inline constexpr Size kCrop{96, 160};
inline constexpr int kCropsPerPerson = 4;

// A picture of one centred person, who takes `share` of its height, as a detector may meet them:
// mirrored or not, sharp or as soft as an enlarged frame, and anywhere between two levels of a
// pyramid with this `scale_step`. The picture's edge is repeated where it is too small.
std::vector<RgbImage> person_crops(RgbImage picture, double share, double scale_step,
                                   unsigned seed);

}  // namespace dsv::training
