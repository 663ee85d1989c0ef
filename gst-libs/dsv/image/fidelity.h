#pragma once

#include <cstdint>

#include "dsv/image/rgb_image.h"

namespace dsv {

// How far distorted frames lie from their clean originals, over a whole stream.
class Fidelity {
 public:
  struct Totals {
    uint64_t pixels = 0;
    uint64_t luma_squared_error = 0;
    uint64_t rgb_squared_error = 0;
    uint64_t rgb_sum = 0;

    Totals& operator+=(const Totals& other);
    // In dB, from the mean squared error; infinite if nothing differs.
    double luma_psnr() const;
    double rgb_psnr() const;
    // Of the distorted frames' R'G'B', from 0 to 255.
    double mean_level() const;
  };

  // The frames have one size and any two layouts. Luma is as `clean` stores it; for RGB, the
  // 8-bit luma that `clean.yuv` would give.
  Totals compare(const Frame& clean, const Frame& distorted);

 private:
  RgbImage clean_rgb_;
  RgbImage distorted_rgb_;
};

}  // namespace dsv
