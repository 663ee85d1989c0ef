#include "dsv/track/grey_image.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/grey_image.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/yuv-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

void grey_kernel(const RgbImage& rgb, const GreyImage& grey) {
  const YuvMatrix matrix({.full_range = true});
  const Size size = rgb.size();
  for (int y = 0; y < size.height; ++y) {
    const uint8_t* const red = rgb.row(0, y);
    const uint8_t* const green = rgb.row(1, y);
    const uint8_t* const blue = rgb.row(2, y);
    uint8_t* const out = grey.row(y);
    for (int x = 0; x < size.width; x += kShortLanes) {
      const RgbLevels pixels{load_levels(red + x), load_levels(green + x), load_levels(blue + x)};
      store_levels(round_fine(matrix.to_luma(to_fine(pixels))), out + x);
    }
  }
}

// `weights` run from the centre outwards. Every kStep-th pixel is kept.
template <int kStep, int kTaps>
HWY_INLINE void smooth(const GreyImage& image, const double (&weights)[kTaps],
                       const GreyImage& smoothed) {
  Levels factors[kTaps];
  for (int tap = 0; tap < kTaps; ++tap) factors[tap] = fixed(weights[tap]);
  const int width = image.size().width;
  const int smoothed_width = smoothed.size().width;
  const ptrdiff_t pitch = image.pitch();
  const AlignedArray<int16_t> storage(pitch);
  int16_t* const fine = storage.data() + kVectorBytes;
  const auto across = [&](int x) HWY_ATTR {
    Levels sum = hn::MulFixedPoint15(hn::LoadU(kShorts, fine + x), factors[0]);
    HWY_UNROLL(6)
    for (int tap = 1; tap < kTaps; ++tap) {
      const Levels pair = hn::LoadU(kShorts, fine + x - tap) + hn::LoadU(kShorts, fine + x + tap);
      sum += hn::MulFixedPoint15(pair, factors[tap]);
    }
    return round_fine(sum);
  };
  for (int y = 0; y < smoothed.size().height; ++y) {
    const uint8_t* const in = image.row(y * kStep);
    for (int x = -kVectorBytes / 2; x < width + kTaps; x += kShortLanes) {
      Levels sum = hn::MulFixedPoint15(hn::ShiftLeft<kFineBits>(load_levels(in + x)), factors[0]);
      HWY_UNROLL(6)
      for (int tap = 1; tap < kTaps; ++tap) {
        const Levels pair = load_levels(in + x - tap * pitch) + load_levels(in + x + tap * pitch);
        sum += hn::MulFixedPoint15(hn::ShiftLeft<kFineBits>(pair), factors[tap]);
      }
      hn::Store(sum, kShorts, fine + x);
    }
    uint8_t* const out = smoothed.row(y);
    for (int x = 0; x < smoothed_width; x += kShortLanes) {
      store_levels(kStep == 1 ? across(x)
                              : hn::ConcatEven(kShorts, across(2 * x + kShortLanes), across(2 * x)),
                   out + x);
    }
  }
}

void blur_kernel(const GreyImage& image, const GreyImage& blurred) {
  smooth<1>(image, {0.199676, 0.176213, 0.121109, 0.064825, 0.027023, 0.008773, 0.002218}, blurred);
}

void halve_kernel(const GreyImage& image, const GreyImage& half) {
  smooth<2>(image, {6.0 / 16, 4.0 / 16, 1.0 / 16}, half);
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(grey_kernel);
HWY_EXPORT(blur_kernel);
HWY_EXPORT(halve_kernel);

void GreyImage::fill_border() {
  for (int y = 0; y < size_.height; ++y) {
    std::memset(row(y) - kBorder, row(y)[0], kBorder);
    std::memset(row(y) + size_.width, row(y)[size_.width - 1], kBorder);
  }
  const int last = size_.height - 1;
  for (int y = 1; y <= kBorder; ++y) {
    std::memcpy(row(-y) - kBorder, row(0) - kBorder, size_.width + 2 * kBorder);
    std::memcpy(row(last + y) - kBorder, row(last) - kBorder, size_.width + 2 * kBorder);
  }
}

void make_grey(const RgbImage& rgb, GreyImage& grey) {
  grey.reshape(rgb.size());
  HWY_DYNAMIC_DISPATCH(grey_kernel)(rgb, grey);
  grey.fill_border();
}

void blur(const GreyImage& image, GreyImage& blurred) {
  blurred.reshape(image.size());
  HWY_DYNAMIC_DISPATCH(blur_kernel)(image, blurred);
  blurred.fill_border();
}

void halve(const GreyImage& image, GreyImage& half) {
  half.reshape({(image.size().width + 1) / 2, (image.size().height + 1) / 2});
  HWY_DYNAMIC_DISPATCH(halve_kernel)(image, half);
  half.fill_border();
}

}  // namespace dsv
#endif
