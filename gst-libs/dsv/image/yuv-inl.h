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
#include <cstring>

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

// For two levels that share a lane.
HWY_INLINE Levels low_bytes(Levels pairs) { return hn::And(pairs, levels(255)); }
HWY_INLINE Levels high_bytes(Levels pairs) {
  return hn::BitCast(
      kShorts, hn::ShiftRight<8>(hn::BitCast(hn::RebindToUnsigned<decltype(kShorts)>(), pairs)));
}
HWY_INLINE Levels join_bytes(Levels low, Levels high) {
  return hn::Or(low, hn::ShiftLeft<8>(high));
}

// "Fine" values have five fractional bits.
constexpr int kFineBits = 5;
constexpr int kFineLevel = 1 << kFineBits;

HWY_INLINE Levels round_fine(Levels fine) {
  return hn::ShiftRight<kFineBits>(fine + levels(kFineLevel / 2));
}

HWY_INLINE RgbLevels to_levels(const RgbLevels& fine) {
  return {clip(round_fine(fine.red)), clip(round_fine(fine.green)), clip(round_fine(fine.blue))};
}

HWY_INLINE RgbLevels to_fine(const RgbLevels& rgb) {
  return {hn::ShiftLeft<kFineBits>(rgb.red), hn::ShiftLeft<kFineBits>(rgb.green),
          hn::ShiftLeft<kFineBits>(rgb.blue)};
}

// A factor below 1, for MulFixedPoint15.
HWY_INLINE Levels fixed(double value) {
  return levels(static_cast<int>(std::lround(value * 32768)));
}

class YuvMatrix {
 public:
  explicit YuvMatrix(const YuvEncoding& encoding) : black_(levels(encoding.black())) {
    const double red = encoding.red_weight;
    const double blue = encoding.blue_weight;
    const double green = 1 - red - blue;
    const double luma = encoding.luma_span();
    const double cb = encoding.chroma_span() / (2 - 2 * blue);
    const double cr = encoding.chroma_span() / (2 - 2 * red);
    // Quartered to be below 1: inputs have 7 fractional bits and products 5.
    from_luma_ = fixed(1 / luma / 4);
    red_from_cr_ = fixed(1 / cr / 4);
    green_from_cr_ = fixed(-red / green / cr / 4);
    green_from_cb_ = fixed(-blue / green / cb / 4);
    blue_from_cb_ = fixed(1 / cb / 4);
    to_luma_ = {fixed(red * luma), fixed(green * luma), fixed(blue * luma)};
    to_cb_ = {fixed(-red * cb), fixed(-green * cb), fixed((1 - blue) * cb)};
    to_cr_ = {fixed((1 - red) * cr), fixed(-green * cr), fixed(-blue * cr)};
  }

  // The part of fine R'G'B' that all pixels of a chroma block share.
  HWY_INLINE RgbLevels chroma_terms(Levels cb, Levels cr) const {
    cb = hn::ShiftLeft<7>(cb - levels(128));
    cr = hn::ShiftLeft<7>(cr - levels(128));
    return {hn::MulFixedPoint15(cr, red_from_cr_),
            hn::MulFixedPoint15(cr, green_from_cr_) + hn::MulFixedPoint15(cb, green_from_cb_),
            hn::MulFixedPoint15(cb, blue_from_cb_)};
  }

  // Not clipped.
  HWY_INLINE RgbLevels to_fine_rgb(Levels luma, const RgbLevels& chroma) const {
    const Levels grey = hn::MulFixedPoint15(hn::ShiftLeft<7>(luma - black_), from_luma_);
    return {grey + chroma.red, grey + chroma.green, grey + chroma.blue};
  }

  // These leave out black and the chroma's 128, so they apply to sums and differences too.
  HWY_INLINE Levels to_luma(const RgbLevels& rgb) const { return weigh(rgb, to_luma_); }
  HWY_INLINE Levels to_cb(const RgbLevels& rgb) const { return weigh(rgb, to_cb_); }
  HWY_INLINE Levels to_cr(const RgbLevels& rgb) const { return weigh(rgb, to_cr_); }

 private:
  static HWY_INLINE Levels weigh(const RgbLevels& rgb, const RgbLevels& weights) {
    return hn::MulFixedPoint15(rgb.red, weights.red) +
           hn::MulFixedPoint15(rgb.green, weights.green) +
           hn::MulFixedPoint15(rgb.blue, weights.blue);
  }

  Levels black_, from_luma_, red_from_cr_, green_from_cr_, green_from_cb_, blue_from_cb_;
  RgbLevels to_luma_, to_cb_, to_cr_;
};

// What an edit, for edit_as_rgb, does unless it says otherwise. Each edit adds
//   RgbLevels apply<block width>(fine rgb, first block, x in block, y in block)
// which gives the new fine values, within the range of 8 bits.
struct RgbEdit {
  // If so, apply() gives only the change. Adding that keeps values that RGB cannot hold.
  static constexpr bool kGivesChange = false;

  void start_band(int /*index*/) {}
  // A last step that is linear and alike for all channels costs less on Y'CbCr.
  static HWY_INLINE Levels amplify(Levels fine) { return fine; }
  static double lift() { return 0; }
};

// A vector of chroma blocks. Results are saturated when they are stored.
template <int kPixels>
struct Blocks {
  Levels luma[kPixels];
  Levels chroma[2];
};

template <int kBlockWidth, int kBlockHeight, class Edit>
class BlockEditor {
 public:
  static constexpr int kPixels = kBlockWidth * kBlockHeight;

  BlockEditor(const Frame& frame, const Edit& edit) : edit_(edit), matrix_(frame.yuv) {
    const double base =
        Edit::kGivesChange ? 0 : frame.yuv.black() + edit.lift() * frame.yuv.luma_span();
    fine_base_ = levels(static_cast<int>(std::lround((base + 0.5) * kFineLevel)));
  }

  void start_band(int index) { edit_.start_band(index); }

  HWY_INLINE void change(Blocks<kPixels>& blocks, int first) const {
    const RgbLevels terms = matrix_.chroma_terms(blocks.chroma[0], blocks.chroma[1]);
    RgbLevels sum{levels(0), levels(0), levels(0)};
    HWY_UNROLL(4)
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      Levels& luma = blocks.luma[pixel];
      const RgbLevels rgb = edit_.template apply<kBlockWidth>(
          matrix_.to_fine_rgb(luma, terms), first, pixel % kBlockWidth, pixel / kBlockWidth);
      const Levels result =
          hn::ShiftRight<kFineBits>(edit_.amplify(matrix_.to_luma(rgb)) + fine_base_);
      luma = Edit::kGivesChange ? luma + result : result;
      sum = {sum.red + rgb.red, sum.green + rgb.green, sum.blue + rgb.blue};
    }
    HWY_UNROLL(2)
    for (int which = 0; which < 2; ++which) {
      const Levels total = edit_.amplify(which == 0 ? matrix_.to_cb(sum) : matrix_.to_cr(sum));
      const Levels mean = hn::MulFixedPoint15(total, levels(32768 / kFineLevel / kPixels));
      blocks.chroma[which] = (Edit::kGivesChange ? blocks.chroma[which] : levels(128)) + mean;
    }
  }

 private:
  Edit edit_;
  YuvMatrix matrix_;
  Levels fine_base_;
};

template <int kBlockWidth, int kBlockHeight, class Edit>
void edit_blocks_as_rgb(const Frame& frame, const Edit& edit) {
  constexpr int kPixels = kBlockWidth * kBlockHeight;
  BlockEditor<kBlockWidth, kBlockHeight, Edit> editor(frame, edit);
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
    editor.start_band(index);
    for (int i = 0; i < length; i += kShortLanes) {
      Blocks<kPixels> blocks{.chroma = {load_levels(cb_row + i), load_levels(cr_row + i)}};
      HWY_UNROLL(4)
      for (int pixel = 0; pixel < kPixels; ++pixel)
        blocks.luma[pixel] = load_levels(luma_rows[pixel] + i);
      editor.change(blocks, i);
      HWY_UNROLL(4)
      for (int pixel = 0; pixel < kPixels; ++pixel)
        store_levels(blocks.luma[pixel], luma_rows[pixel] + i);
      store_levels(blocks.chroma[0], cb_row + i);
      store_levels(blocks.chroma[1], cr_row + i);
    }
    band.store(index);
  }
}

// `rows` are two of luma, Cb and Cr. The vector at block `i` of them is the frame's at `first`.
template <bool kMayOverflow, class Editor>
HWY_INLINE void edit_in_rows(const Editor& editor, uint8_t* const* rows, ptrdiff_t i, int first) {
  constexpr hn::Repartition<uint8_t, decltype(kShorts)> kPairs;
  const Levels upper = hn::BitCast(kShorts, hn::LoadU(kPairs, rows[0] + 2 * i));
  const Levels lower = hn::BitCast(kShorts, hn::LoadU(kPairs, rows[1] + 2 * i));
  Blocks<4> blocks{{low_bytes(upper), high_bytes(upper), low_bytes(lower), high_bytes(lower)},
                   {load_levels(rows[2] + i), load_levels(rows[3] + i)}};
  editor.change(blocks, first);
  HWY_UNROLL(2)
  for (ptrdiff_t y = 0; y < 2; ++y) {
    const Levels even = blocks.luma[2 * y];
    const Levels odd = blocks.luma[2 * y + 1];
    const Levels pairs = kMayOverflow ? join_bytes(clip(even), clip(odd)) : join_bytes(even, odd);
    hn::StoreU(hn::BitCast(kPairs, pairs), kPairs, rows[y] + 2 * i);
    store_levels(blocks.chroma[y], rows[2 + y] + i);
  }
}

// Planar 4:2:0 with even sides, which most video is, needs no unpacking.
template <bool kMayOverflow, class Edit>
void edit_planes_as_rgb(const Frame& frame, const Edit& edit) {
  BlockEditor<2, 2, Edit> editor(frame, edit);
  const int length = frame.size.width / 2;
  for (int index = 0; index < frame.size.height / 2; ++index) {
    editor.start_band(index);
    uint8_t* const rows[] = {frame.row(0, 2 * index), frame.row(0, 2 * index + 1),
                             frame.row(frame.components[1].plane, index),
                             frame.row(frame.components[2].plane, index)};
    int done = 0;
    for (; done + kShortLanes <= length; done += kShortLanes) {
      edit_in_rows<kMayOverflow>(editor, rows, done, done);
    }
    if (done == length) continue;
    uint8_t ends[4][2 * kShortLanes] = {};
    uint8_t* const end_rows[] = {ends[0], ends[1], ends[2], ends[3]};
    const auto bytes = [](int row, size_t blocks) { return row < 2 ? 2 * blocks : blocks; };
    for (int row = 0; row < 4; ++row) {
      std::memcpy(ends[row], rows[row] + bytes(row, done), bytes(row, length - done));
    }
    edit_in_rows<kMayOverflow>(editor, end_rows, 0, done);
    for (int row = 0; row < 4; ++row) {
      std::memcpy(rows[row] + bytes(row, done), ends[row], bytes(row, length - done));
    }
  }
}

// Changes a YUV frame as `edit`, an RgbEdit, would change the same picture in RGB.
template <class Edit>
void edit_as_rgb(const Frame& frame, const Edit& edit) {
  const bool even = frame.size.width % 2 == 0 && frame.size.height % 2 == 0;
  if (frame.chroma_block.height == 2 && frame.components[1].step == 1 && even) {
    // Any RGB's luma leaves room to spare in the limited range.
    if (Edit::kGivesChange || frame.yuv.full_range) return edit_planes_as_rgb<true>(frame, edit);
    edit_planes_as_rgb<Edit::kGivesChange>(frame, edit);
  } else if (frame.chroma_block.height == 2) {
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
