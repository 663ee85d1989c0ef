#pragma once

#include "dsv/image/frame.h"
#include "dsv/image/transfer.h"

namespace dsv {

struct Brightness {
  static constexpr double kMaxGain = 64;
  static constexpr double kMaxStops = 16;

  double gain = 1;
  double offset = 0;    // A share of full scale, from -1 to 1.
  double exposure = 0;  // In stops.

  bool neutral() const { return gain == 1 && offset == 0 && exposure == 0; }
};

// The light of each R'G'B' value is multiplied by 2^exposure, and clipped. Then the value becomes
// gain * value + offset, rounded and clipped. Alpha is left alone.
void change_brightness(const Frame& frame, const Brightness& brightness,
                       const Transfer& transfer = Transfer::srgb());

}  // namespace dsv
