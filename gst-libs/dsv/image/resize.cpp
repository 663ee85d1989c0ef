#include "dsv/image/resize.h"

#include "dsv/support/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/image/resize.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/bilinear-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

struct StoreBytes {
  uint8_t* row;
  size_t pitch;

  HWY_INLINE void operator()(int channel, int x, Floats values) const {
    constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;
    hn::StoreU(hn::DemoteTo(kBytes, hn::NearestInt(values)), kBytes, row + channel * pitch + x);
  }
};

void resize_kernel(const RgbImage& source, const RgbImage& resized, int top, int bottom) {
  const BilinearSampler sampler(source, resized.size());
  for (int y = top; y < bottom; ++y) {
    sampler.sample_row(y, StoreBytes{resized.row(0, y), resized.pitch()});
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(resize_kernel);

void resize_bilinear(const RgbImage& source, Size size, RgbImage& resized, int threads) {
  resized.reshape(size);
  parallel_bands(size.height, threads, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(resize_kernel)(source, resized, top, bottom);
  });
}

}  // namespace dsv
#endif
