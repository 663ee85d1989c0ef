#pragma once

#include "common/video.h"
#include "dsv/image/rgb_image.h"
#include "gstcxx/refs.h"

namespace dsv {

// Converts between a stream's frames and what encoders take: 4:2:0 with even sides of some least
// length. The margin repeats the picture's edge, and is cut off again.
class CodingFormat {
 public:
  CodingFormat(const GstVideoInfo& stream, int least_side);

  const GstVideoInfo& coded_info() const { return coded_; }

  BufferRef to_coded(GstBuffer* frame);
  // Gives `empty` the pixels.
  void from_coded(GstBuffer* decoded, GstBuffer* empty);

 private:
  GstVideoInfo stream_;
  GstVideoInfo coded_{};
  GstVideoInfo visible_{};  // The coded layout, at the stream's size.
  RgbImage rgb_;
};

}  // namespace dsv
