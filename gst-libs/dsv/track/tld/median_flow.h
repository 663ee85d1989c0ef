#pragma once

#include "dsv/labels/box.h"
#include "dsv/track/tld/lucas_kanade.h"

namespace dsv::tld {

// The box, moved and scaled as the more reliable of a grid of points in it are. Nothing if they
// cannot be followed there and back.
std::optional<Box> median_flow(const PyramidView& from, const PyramidView& to, const Box& box);

}  // namespace dsv::tld
