#include "dsv/image/rgb_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/image/rgb_rows.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

void widen_kernel(const uint8_t* from, int width, float* to) {
  for (int x = 0; x < width; x += kFloatLanes) hn::Store(load_bytes(from + x), kFloats, to + x);
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(widen_kernel);

RowStream rgb_rows(const RgbImage& image, int depth) {
  return {image.size().width, 3, depth, [&image](int y, PlaneRow row) {
            for (int channel = 0; channel < 3; ++channel) HWY_DYNAMIC_DISPATCH(widen_kernel)
            (image.row(channel, y), image.size().width, row[channel]);
          }};
}

}  // namespace dsv
#endif
