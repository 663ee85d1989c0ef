// Y'CbCr to R'G'B' and back, in 16-bit fixed point so that every CPU gives the same pixels.

// Highway includes this once for each target.
#if defined(DSV_IMAGE_YUV_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_IMAGE_YUV_INL_H
#undef DSV_IMAGE_YUV_INL_H
#else
#define DSV_IMAGE_YUV_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>

#include "dsv/image/band.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<int16_t> kShorts;
constexpr hn::Rebind<uint8_t, decltype(kShorts)> kLevelBytes;
constexpr int kShortLanes = hn::MaxLanes(kShorts);

// 8-bit levels, widened to leave room for arithmetic.
using Levels = hn::Vec<decltype(kShorts)>;

struct RgbLevels {
  Levels red, green, blue;
};

HWY_INLINE Levels levels(int value) { return hn::Set(kShorts, static_cast<int16_t>(value)); }

HWY_INLINE Levels load_levels(const uint8_t* from) {
  return hn::PromoteTo(kShorts, hn::LoadU(kLevelBytes, from));
}

// Saturates.
HWY_INLINE void store_levels(Levels values, uint8_t* to) {
  hn::StoreU(hn::DemoteTo(kLevelBytes, values), kLevelBytes, to);
}

HWY_INLINE Levels clip(Levels values) { return hn::Min(hn::Max(values, levels(0)), levels(255)); }

class YuvMatrix {
 public:
  explicit YuvMatrix(const YuvEncoding& encoding) : black_(levels(encoding.full_range ? 0 : 16)) {
    const double red = encoding.red_weight;
    const double blue = encoding.blue_weight;
    const double green = 1 - red - blue;
    const double luma = encoding.full_range ? 1 : 219.0 / 255;
    const double chroma = encoding.full_range ? 1 : 224.0 / 255;
    const double cb = chroma / (2 - 2 * blue);
    const double cr = chroma / (2 - 2 * red);
    // Quartered to fit in 15 bits: inputs have 7 fractional bits and products 5.
    from_luma_ = fixed(1 / luma / 4);
    red_from_cr_ = fixed(1 / cr / 4);
    green_from_cr_ = fixed(-red / green / cr / 4);
    green_from_cb_ = fixed(-blue / green / cb / 4);
    blue_from_cb_ = fixed(1 / cb / 4);
    to_luma_ = {fixed(red * luma), fixed(green * luma), fixed(blue * luma)};
    to_cb_ = {fixed(-red * cb), fixed(-green * cb), fixed((1 - blue) * cb)};
    to_cr_ = {fixed((1 - red) * cr), fixed(-green * cr), fixed(-blue * cr)};
  }

  Levels black() const { return black_; }

  // The part of R'G'B' that all pixels of a chroma block share.
  HWY_INLINE RgbLevels chroma_terms(Levels cb, Levels cr) const {
    cb = hn::ShiftLeft<7>(cb - levels(128));
    cr = hn::ShiftLeft<7>(cr - levels(128));
    const Levels half = levels(16);
    return {
        half + hn::MulFixedPoint15(cr, red_from_cr_),
        half + hn::MulFixedPoint15(cr, green_from_cr_) + hn::MulFixedPoint15(cb, green_from_cb_),
        half + hn::MulFixedPoint15(cb, blue_from_cb_)};
  }

  HWY_INLINE RgbLevels to_rgb(Levels luma, const RgbLevels& chroma) const {
    const Levels grey = hn::MulFixedPoint15(hn::ShiftLeft<7>(luma - black_), from_luma_);
    return {clip(hn::ShiftRight<5>(grey + chroma.red)),
            clip(hn::ShiftRight<5>(grey + chroma.green)),
            clip(hn::ShiftRight<5>(grey + chroma.blue))};
  }

  // These leave out black and the chroma's 128, so they apply to differences too.
  HWY_INLINE Levels to_luma(const RgbLevels& rgb) const { return weigh<1>(rgb, to_luma_); }
  template <int kPixels>
  HWY_INLINE Levels to_cb(const RgbLevels& sum) const {
    return weigh<kPixels>(sum, to_cb_);
  }
  template <int kPixels>
  HWY_INLINE Levels to_cr(const RgbLevels& sum) const {
    return weigh<kPixels>(sum, to_cr_);
  }

 private:
  static Levels fixed(double value) { return levels(static_cast<int>(std::lround(value * 32768))); }

  template <int kPixels>
  static HWY_INLINE Levels weigh(const RgbLevels& sum, const RgbLevels& weights) {
    constexpr int kShift = 7 - kPixels / 2;
    return hn::ShiftRight<7>(hn::MulFixedPoint15(hn::ShiftLeft<kShift>(sum.red), weights.red) +
                             hn::MulFixedPoint15(hn::ShiftLeft<kShift>(sum.green), weights.green) +
                             hn::MulFixedPoint15(hn::ShiftLeft<kShift>(sum.blue), weights.blue) +
                             levels(64));
  }

  Levels black_, from_luma_, red_from_cr_, green_from_cr_, green_from_cb_, blue_from_cb_;
  RgbLevels to_luma_, to_cb_, to_cr_;
};

template <int kBlockWidth, int kBlockHeight, class Edit>
void edit_blocks_as_rgb(const Frame& frame, Edit edit) {
  constexpr int kPixels = kBlockWidth * kBlockHeight;
  const YuvMatrix matrix(frame.yuv);
  Band band(frame);
  const int length = band.length();
  uint8_t* const cb_row = band.samples(1);
  uint8_t* const cr_row = band.samples(2);
  uint8_t* luma_rows[kPixels];
  for (int pixel = 0; pixel < kPixels; ++pixel) {
    luma_rows[pixel] = band.samples(0, pixel % kBlockWidth, pixel / kBlockWidth);
  }

  for (int index = 0; index < band.count(); ++index) {
    band.load(index);
    edit.start_band(index);
    for (int i = 0; i < length; i += kShortLanes) {
      const Levels cb = load_levels(cb_row + i);
      const Levels cr = load_levels(cr_row + i);
      const RgbLevels chroma = matrix.chroma_terms(cb, cr);
      RgbLevels sum{levels(0), levels(0), levels(0)};
      HWY_UNROLL(4)
      for (int pixel = 0; pixel < kPixels; ++pixel) {
        const Levels luma = load_levels(luma_rows[pixel] + i);
        const RgbLevels before = matrix.to_rgb(luma, chroma);
        RgbLevels after =
            edit.template apply<kBlockWidth>(before, i, pixel % kBlockWidth, pixel / kBlockWidth);
        if constexpr (Edit::kAddsChange) {
          after = {after.red - before.red, after.green - before.green, after.blue - before.blue};
        }
        const Levels base = Edit::kAddsChange ? luma : matrix.black();
        store_levels(base + matrix.to_luma(after), luma_rows[pixel] + i);
        sum = {sum.red + after.red, sum.green + after.green, sum.blue + after.blue};
      }
      store_levels((Edit::kAddsChange ? cb : levels(128)) + matrix.to_cb<kPixels>(sum), cb_row + i);
      store_levels((Edit::kAddsChange ? cr : levels(128)) + matrix.to_cr<kPixels>(sum), cr_row + i);
    }
    band.store(index);
  }
}

// Changes a YUV frame as `edit` would change the same picture in 8-bit RGB, clipping included.
//   edit.start_band(index)
//   edit.apply<block width>(rgb, first block, x in block, y in block) gives the clipped result
//   Edit::kAddsChange: whether only the change is converted back, which keeps out-of-gamut values
template <class Edit>
void edit_as_rgb(const Frame& frame, const Edit& edit) {
  if (frame.chroma_block.height == 2) {
    edit_blocks_as_rgb<2, 2>(frame, edit);
  } else if (frame.chroma_block.width == 2) {
    edit_blocks_as_rgb<2, 1>(frame, edit);
  } else {
    edit_blocks_as_rgb<1, 1>(frame, edit);
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
