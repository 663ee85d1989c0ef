// Each pair of neighbouring pixels hashes its position, and Box and Muller's transform turns the
// hash into two normal values. Only exactly rounded operations are used, so all CPUs agree.

#include "dsv/distort/noise.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/distort/noise.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/yuv-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::ScalableTag<uint32_t> kWords;
constexpr int kWordLanes = hn::MaxLanes(kWords);
using Floats = hn::Vec<decltype(kFloats)>;
using Words = hn::Vec<decltype(kWords)>;

// 2^32 over the golden ratio: its multiples spread most evenly.
constexpr uint32_t kGolden = 0x9E3779B9;

HWY_INLINE Words words(uint32_t value) { return hn::Set(kWords, value); }

// Coefficients run from the constant term up.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return hn::Set(kFloats, constant);
  } else {
    return polynomial(x, rest...) * x + hn::Set(kFloats, constant);
  }
}

// SplitMix64's finaliser.
constexpr uint64_t scramble(uint64_t value) {
  value += 0x9E3779B97F4A7C15;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

// Half of the row's key starts the counter and half enters here, so that two rows whose counters
// overlap are still not shifted copies. The high bits are the well-mixed ones.
HWY_INLINE Words hash(Words counter, Words key) {
  const Words bits = (hn::Xor(counter, hn::ShiftRight<16>(counter)) + key) * words(0x21F0AAAD);
  return hn::Xor(bits, hn::ShiftRight<15>(bits)) * words(0x735A2D97);
}

// -log2(u) for u uniform in (0, 1], from 30 bits: the tails reach 6.5 sigma.
HWY_INLINE Floats exponential_variate(Words bits) {
  const auto odd = hn::BitCast(kInts, hn::Or(hn::ShiftRight<1>(bits), words(1)));
  const auto pattern = hn::BitCast(kInts, hn::ConvertTo(kFloats, odd));
  // Splits 2^31 u into a power of two and 1 + f, which lies between the roots of 1/2 and 2.
  constexpr int32_t kRootHalfPattern = 0x3F3504F3;
  const auto shifted = pattern - hn::Set(kInts, kRootHalfPattern + (31 << 23));
  const auto mantissa =
      hn::And(shifted, hn::Set(kInts, (1 << 23) - 1)) + hn::Set(kInts, kRootHalfPattern);
  const Floats f = hn::BitCast(kFloats, mantissa) - hn::Set(kFloats, 1);
  // A minimax fit of -log2(1 + f) / f, within 0.04%.
  const Floats ratio = polynomial(f, -1.4422703F, 0.72429752F, -0.51127968F, 0.32777514F);
  return ratio * f - hn::ConvertTo(kFloats, hn::ShiftRight<23>(shifted));
}

// Copies the low (0) or the high (1) half of each word to both.
template <uint32_t kHalf>
HWY_INLINE Levels spread_half(Words values) {
  const Words first_byte = hn::And(hn::Iota(kWords, 0), words(3)) * words(0x04040404);
  return hn::BitCast(
      kShorts, hn::TableLookupBytes(values, first_byte + words(0x01000100 + kHalf * 0x02020202)));
}

// Half the cosine and half the sine of a uniform angle, side by side, with 15 fractional bits.
HWY_INLINE Levels half_directions(Words bits) {
  const Levels quarter_turn_apart = hn::BitCast(kShorts, words(0x4000));
  const Levels angle =
      hn::Or(spread_half<1>(bits * words(kGolden)) + quarter_turn_apart, levels(1));
  // Folded into a quarter turn either side of 0, where a minimax sine is within 1e-4.
  const Levels x = hn::Xor(hn::ShiftLeft<1>(hn::Abs(angle)), levels(-32768));
  const Levels square = hn::MulFixedPoint15(x, x);
  const Levels inner = hn::MulFixedPoint15(square, levels(1177)) + levels(-10520);
  return hn::MulFixedPoint15(x, hn::MulFixedPoint15(square, inner) + levels(25728));
}

// The noise of one frame, in 8-bit levels, a row at a time.
class NoiseField {
 public:
  NoiseField(const Noise& noise, int64_t frame_number, int width)
      : frame_key_(scramble(scramble(noise.seed) ^ static_cast<uint64_t>(frame_number))),
        length_(round_up(width, 2 * kShortLanes)) {
    // Radii get as many fractional bits as the longest leaves room for.
    constexpr double kLongestRadius = 6.6;
    const double sigma = noise.sigma * 255;
    const int fraction_bits = std::min(15, std::ilogb(32767 / (kLongestRadius * sigma)));
    constexpr double kRootOfTwoLnTwo = 1.1774100225154747;
    radius_scale_ = static_cast<float>(std::ldexp(sigma * kRootOfTwoLnTwo, fraction_bits));
    to_whole_levels_ = 1 << (16 - fraction_bits);
  }

  int length() const { return length_; }

  void fill_row(int channel, int y, int16_t* row) const {
    const uint64_t key = scramble(frame_key_ + uint64_t{3} * y + channel);
    const Words second_key = words(key >> 32);
    const Floats scale = hn::Set(kFloats, radius_scale_);
    const Levels to_whole_levels = levels(to_whole_levels_);
    Words counter = hn::Iota(kWords, 0) * words(kGolden) + words(key);
    // Short loops, one after another, overlap better in the CPU than one long chain.
    constexpr int kBatch = 64;
    Words bits[kBatch];
    Floats squares[kBatch];
    for (int left = length_ / kShortLanes; left > 0; left -= kBatch) {
      const int count = std::min(left, kBatch);
      for (int i = 0; i < count; ++i, counter += words(kGolden * kWordLanes)) {
        bits[i] = hash(counter, second_key);
      }
      for (int i = 0; i < count; ++i) squares[i] = exponential_variate(bits[i]);
      for (int i = 0; i < count; ++i, row += kShortLanes) {
        // Adding 2^23 leaves the nearest integer in the low bits.
        const Floats radius = hn::Sqrt(squares[i]) * scale + hn::Set(kFloats, 0x1p23F);
        const Levels halves = hn::MulFixedPoint15(spread_half<0>(hn::BitCast(kWords, radius)),
                                                  half_directions(bits[i]));
        hn::Store(hn::MulFixedPoint15(halves, to_whole_levels), kShorts, row);
      }
    }
  }

 private:
  uint64_t frame_key_;
  int length_;
  float radius_scale_;
  int to_whole_levels_;
};

// Adds the field to a YUV frame's picture, for edit_as_rgb.
struct NoiseEdit : RgbEdit {
  static constexpr bool kGivesChange = true;

  NoiseField field;
  int band_height;
  int16_t* rows;

  int16_t* row(int channel, int y) const {
    return rows + ptrdiff_t{3 * y + channel} * field.length();
  }

  void start_band(int index) const {
    for (int y = 0; y < band_height; ++y) {
      for (int channel = 0; channel < 3; ++channel) {
        field.fill_row(channel, index * band_height + y, row(channel, y));
      }
    }
  }

  template <int kBlockWidth>
  HWY_INLINE Levels noise_at(int channel, ptrdiff_t block, int x, int y) const {
    if constexpr (kBlockWidth == 1) return hn::Load(kShorts, row(channel, y) + block);
    const Levels low = hn::Load(kShorts, row(channel, y) + 2 * block);
    const Levels high = hn::Load(kShorts, row(channel, y) + 2 * block + kShortLanes);
    return x == 0 ? hn::ConcatEven(kShorts, high, low) : hn::ConcatOdd(kShorts, high, low);
  }

  template <int kBlockWidth>
  HWY_INLINE RgbLevels apply(const RgbLevels& fine, int block, int x, int y) const {
    const RgbLevels rgb = to_levels(fine);
    return to_fine({clip(rgb.red + noise_at<kBlockWidth>(0, block, x, y)) - rgb.red,
                    clip(rgb.green + noise_at<kBlockWidth>(1, block, x, y)) - rgb.green,
                    clip(rgb.blue + noise_at<kBlockWidth>(2, block, x, y)) - rgb.blue});
  }
};

void noise_kernel(const Frame& frame, const Noise& noise, int64_t frame_number) {
  const int width = frame.size.width;
  const NoiseField field(noise, frame_number, width);
  const AlignedArray<int16_t> storage(size_t{3} * frame.chroma_block.height * field.length());
  int16_t* const values = storage.data();
  if (frame.model == ColourModel::kYuv) {
    edit_as_rgb(frame, NoiseEdit{{}, field, frame.chroma_block.height, values});
    return;
  }
  Band band(frame);
  for (int y = 0; y < frame.size.height; ++y) {
    band.load(y);
    for (int channel = 0; channel < frame.component_count(); ++channel) {
      field.fill_row(channel, y, values);
      uint8_t* const samples = band.samples(channel);
      for (int x = 0; x < width; x += kShortLanes) {
        store_levels(load_levels(samples + x) + hn::Load(kShorts, values + x), samples + x);
      }
    }
    band.store(y);
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(noise_kernel);

void add_noise(const Frame& frame, const Noise& noise, int64_t frame_number) {
  HWY_DYNAMIC_DISPATCH(noise_kernel)(frame, noise, frame_number);
}

}  // namespace dsv
#endif
