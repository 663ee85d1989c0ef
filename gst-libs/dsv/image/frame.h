#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dsv/image/size.h"

namespace dsv {

enum class ColourModel { kGray, kRgb, kYuv };

// How Y'CbCr derives from R'G'B'. The default is BT.601.
struct YuvEncoding {
  double red_weight = 0.299;
  double blue_weight = 0.114;
  bool full_range = false;

  bool operator==(const YuvEncoding&) const = default;
  int black() const { return full_range ? 0 : 16; }
  double luma_span() const { return full_range ? 1 : 219.0 / 255; }
  double chroma_span() const { return full_range ? 1 : 224.0 / 255; }
};

// A view of someone else's 8-bit pixels, in any planar or packed layout.
struct Frame {
  struct Plane {
    uint8_t* data = nullptr;
    ptrdiff_t stride = 0;
  };
  // Where one of R, G, B or Y, Cb, Cr lies: its first byte in a row, and the bytes between samples.
  struct Component {
    int plane = 0;
    int offset = 0;
    int step = 1;
  };

  Size size;
  ColourModel model = ColourModel::kRgb;
  // For RGB, the encoding by which its luma is measured.
  YuvEncoding yuv;
  // The pixels that share one chroma sample: 1x1, 2x1 or 2x2.
  Size chroma_block{1, 1};
  std::array<Plane, 3> planes{};
  std::array<Component, 3> components{};

  int component_count() const { return model == ColourModel::kGray ? 1 : 3; }
  uint8_t* row(int plane, int y) const { return planes[plane].data + planes[plane].stride * y; }
};

}  // namespace dsv
