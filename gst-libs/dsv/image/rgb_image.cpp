#include "dsv/image/rgb_image.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/image/rgb_image.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/yuv-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

constexpr hn::Repartition<uint8_t, decltype(kShorts)> kPairBytes;

HWY_INLINE void store_pairs(Levels even, Levels odd, uint8_t* to) {
  hn::StoreU(hn::BitCast(kPairBytes, hn::Or(even, hn::ShiftLeft<8>(odd))), kPairBytes, to);
}

void convert_row(const Frame& frame, const Band& band, int y_in_band, uint8_t* red, size_t pitch) {
  const YuvMatrix matrix(frame.yuv);
  const bool pairs = frame.chroma_block.width == 2;
  const uint8_t* const even_luma = band.samples(0, 0, y_in_band);
  const uint8_t* const odd_luma = band.samples(0, pairs ? 1 : 0, y_in_band);
  const uint8_t* const cb = band.samples(1);
  const uint8_t* const cr = band.samples(2);
  uint8_t* const green = red + pitch;
  uint8_t* const blue = green + pitch;
  for (ptrdiff_t i = 0, length = band.length(); i < length; i += kShortLanes) {
    const RgbLevels chroma = matrix.chroma_terms(load_levels(cb + i), load_levels(cr + i));
    const RgbLevels even = to_levels(matrix.to_fine_rgb(load_levels(even_luma + i), chroma));
    if (pairs) {
      const RgbLevels odd = to_levels(matrix.to_fine_rgb(load_levels(odd_luma + i), chroma));
      store_pairs(even.red, odd.red, red + 2 * i);
      store_pairs(even.green, odd.green, green + 2 * i);
      store_pairs(even.blue, odd.blue, blue + 2 * i);
    } else {
      store_levels(even.red, red + i);
      store_levels(even.green, green + i);
      store_levels(even.blue, blue + i);
    }
  }
}

// Replaces a YUV frame's picture, for edit_as_rgb.
struct ReplaceEdit : RgbEdit {
  const RgbImage* image;
  int band_height;
  int top = 0;

  void start_band(int index) { top = index * band_height; }

  template <int kBlockWidth>
  HWY_INLINE Levels pixels(int channel, int block, int x, int y) const {
    const Size size = image->size();
    const uint8_t* const row = image->row(channel, std::min(top + y, size.height - 1));
    if constexpr (kBlockWidth == 1) return load_levels(row + block);
    const Levels pairs = hn::BitCast(kShorts, hn::LoadU(kPairBytes, row + ptrdiff_t{2} * block));
    const Levels even = hn::And(pairs, levels(255));
    const auto has_odd = hn::FirstN(kShorts, std::min(kShortLanes, size.width / 2 - block));
    return x == 0 ? even
                  : hn::IfThenElse(has_odd, hn::And(hn::ShiftRight<8>(pairs), levels(255)), even);
  }

  template <int kBlockWidth>
  HWY_INLINE RgbLevels apply(const RgbLevels& /*old*/, int block, int x, int y) const {
    return to_fine({pixels<kBlockWidth>(0, block, x, y), pixels<kBlockWidth>(1, block, x, y),
                    pixels<kBlockWidth>(2, block, x, y)});
  }
};

void write_yuv(const RgbImage& image, const Frame& frame) {
  edit_as_rgb(frame, ReplaceEdit{{}, &image, frame.chroma_block.height});
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(convert_row);
HWY_EXPORT(write_yuv);

void read_rgb(const Frame& frame, RgbImage& image) {
  image.reshape(frame.size);
  Band band(frame);
  for (int y = 0; y < frame.size.height; ++y) {
    const int y_in_band = y % frame.chroma_block.height;
    if (y_in_band == 0) band.load(y / frame.chroma_block.height);
    if (frame.model == ColourModel::kYuv) {
      HWY_DYNAMIC_DISPATCH(convert_row)(frame, band, y_in_band, image.row(0, y), image.pitch());
      continue;
    }
    for (int channel = 0; channel < 3; ++channel) {
      std::memcpy(image.row(channel, y), band.samples(channel % frame.component_count()),
                  frame.size.width);
    }
  }
}

void write_rgb(const RgbImage& image, const Frame& frame) {
  if (frame.model == ColourModel::kYuv) {
    HWY_DYNAMIC_DISPATCH(write_yuv)(image, frame);
    return;
  }
  Band band(frame);
  band.fill(255);
  for (int y = 0; y < frame.size.height; ++y) {
    for (int channel = 0; channel < 3; ++channel) {
      std::memcpy(band.samples(channel), image.row(channel, y), frame.size.width);
    }
    band.store(y);
  }
}

}  // namespace dsv
#endif
