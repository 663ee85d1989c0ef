#pragma once

#include <span>

#include "dsv/image/rgb_image.h"

namespace dsv {

// 8-bit grey, within a border that repeats its edges. A kernel may run two vectors past that.
class GreyImage {
 public:
  static constexpr int kBorder = 16;

  // Keeps its memory. The content is undefined.
  void reshape(Size size) {
    size_ = size;
    pixels_.reserve(pitch() * (size.height + 2 * kBorder));
  }
  void fill_border();

  static ptrdiff_t pitch_for(int width) { return round_up(width, kVectorBytes) + 4 * kVectorBytes; }

  Size size() const { return size_; }
  ptrdiff_t pitch() const { return pitch_for(size_.width); }
  uint8_t* row(int y) const { return pixels_.data() + (y + kBorder) * pitch() + kVectorBytes; }

  // Interpolates. Pixel centres are at whole numbers, and the edges go on for ever.
  float at(float x, float y) const {
    x = std::clamp(x, 0.0F, static_cast<float>(size_.width - 1));
    y = std::clamp(y, 0.0F, static_cast<float>(size_.height - 1));
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const auto across = [part = x - static_cast<float>(left)](const uint8_t* pair) {
      return static_cast<float>(pair[0]) + part * static_cast<float>(pair[1] - pair[0]);
    };
    const float upper = across(row(top) + left);
    return upper + (y - static_cast<float>(top)) * (across(row(top + 1) + left) - upper);
  }

 private:
  Size size_;
  AlignedArray<uint8_t> pixels_;
};

// Luma by BT.601, over the full range.
void make_grey(const RgbImage& rgb, GreyImage& grey);

// With a Gaussian of sigma 2.
void blur(const GreyImage& image, GreyImage& blurred);

// Every second pixel, after a binomial filter of five taps.
void halve(const GreyImage& image, GreyImage& half);

}  // namespace dsv
