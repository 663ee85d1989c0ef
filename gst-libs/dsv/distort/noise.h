#pragma once

#include <cstdint>

#include "dsv/image/frame.h"

namespace dsv {

struct Noise {
  double sigma = 0;  // A share of full scale, from 0 to 1.
  uint32_t seed = 0;
};

// Adds white Gaussian noise to each R'G'B' channel, or to the one channel of grey, and clips.
// The noise depends only on the seed, the frame's number, the channel and the position.
void add_noise(const Frame& frame, const Noise& noise, int64_t frame_number);

}  // namespace dsv
