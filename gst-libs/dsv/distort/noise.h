#pragma once

#include <cstdint>

#include "dsv/image/frame.h"
#include "dsv/image/transfer.h"

namespace dsv {

struct Noise {
  double sigma = 0;  // A share of full scale, from 0 to 1.
  uint32_t seed = 0;
  double shot = 0;  // From 0 to 1: light L gets a variance of shot^2 L.
};

// Adds white Gaussian noise to each R'G'B' channel, or to the one channel of grey, and clips: first
// shot noise to its light, then `sigma` to its value.
// The random numbers depend only on the seed, the frame's number, the channel and the position.
void add_noise(const Frame& frame, const Noise& noise, int64_t frame_number,
               const Transfer& transfer = Transfer::srgb());

}  // namespace dsv
