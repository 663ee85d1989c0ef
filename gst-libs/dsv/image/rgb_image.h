#pragma once

#include "dsv/image/aligned_array.h"
#include "dsv/image/frame.h"

namespace dsv {

// 8-bit R'G'B' in three planes of its own. A kernel may run two vectors past the end of any row.
class RgbImage {
 public:
  // Keeps its memory, so that one image serves a whole stream. The content is undefined.
  void reshape(Size size) {
    size_ = size;
    pitch_ = round_up(size.width, kVectorBytes) + 2 * kVectorBytes;
    pixels_.reserve(3 * pitch_ * size.height);
  }

  Size size() const { return size_; }
  // From a row of one channel to the same row of the next.
  size_t pitch() const { return pitch_; }
  uint8_t* row(int channel, int y) const {
    return pixels_.data() + (size_t{3} * y + channel) * pitch_;
  }

 private:
  Size size_;
  size_t pitch_ = 0;
  AlignedArray<uint8_t> pixels_;
};

// Each pixel takes the chroma of its own block; grey goes to all three channels.
void read_rgb(const Frame& frame, RgbImage& image);

// `frame` is RGB or YUV, of the image's size. A fourth byte of a pixel becomes 255.
void write_rgb(const RgbImage& image, const Frame& frame);

}  // namespace dsv
