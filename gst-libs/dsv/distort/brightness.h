#pragma once

#include "dsv/image/frame.h"

namespace dsv {

struct Brightness {
  static constexpr double kMaxGain = 64;

  double gain = 1;
  double offset = 0;  // A share of full scale, from -1 to 1.

  bool neutral() const { return gain == 1 && offset == 0; }
};

// Each R'G'B' value becomes gain * value + offset, rounded and clipped. Alpha is left alone.
void change_brightness(const Frame& frame, const Brightness& brightness);

}  // namespace dsv
