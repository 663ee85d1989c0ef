// Each pair of neighbouring pixels hashes its position, and Box and Muller's transform turns the
// hash into two normal values. Only exactly rounded operations are used, so all CPUs agree.

#include "dsv/distort/noise.h"

#include <algorithm>
#include <numbers>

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
// overlap are still not shifted copies.
HWY_INLINE Words hash(Words counter, Words key) {
  Words bits = (hn::Xor(counter, hn::ShiftRight<16>(counter)) + key) * words(0x21F0AAAD);
  bits = hn::Xor(bits, hn::ShiftRight<15>(bits)) * words(0x735A2D97);
  return hn::Xor(bits, hn::ShiftRight<15>(bits));
}

// -ln(u) for u uniform in (0, 1], from 30 bits: the tails reach 6.5 sigma.
HWY_INLINE Floats exponential_variate(Words bits) {
  const auto odd = hn::BitCast(kInts, hn::Or(hn::ShiftRight<1>(bits), words(1)));
  const auto pattern = hn::BitCast(kInts, hn::ConvertTo(kFloats, odd));
  constexpr int32_t kRootHalfPattern = 0x3F3504F3;
  constexpr int32_t kScale = 31 << 23;
  const auto exponent = hn::ShiftRight<23>(pattern - hn::Set(kInts, kRootHalfPattern + kScale));
  const auto mantissa = pattern - hn::Set(kInts, kScale) - hn::ShiftLeft<23>(exponent);
  const Floats f = hn::BitCast(kFloats, mantissa) - hn::Set(kFloats, 1);
  // A minimax fit of ln(1 + f) / f, within 6e-5.
  const Floats ratio =
      polynomial(f, 0.99997282F, -0.49938633F, 0.33593295F, -0.27203688F, 0.18103073F);
  return hn::ConvertTo(kFloats, exponent) * hn::Set(kFloats, -std::numbers::ln2_v<float>) -
         ratio * f;
}

// Two normal values a word, rounded to 16 bits each.
HWY_INLINE Words gaussian_pairs(Words bits, Floats radius) {
  const Words turn = bits * words(kGolden);
  // Half a circle, from -1 to 1; the bit shifted out picks which half.
  const Floats angle = hn::ConvertTo(kFloats, hn::BitCast(kInts, hn::ShiftLeft<1>(turn))) *
                       hn::Set(kFloats, 0x1p-31F);
  const Floats square = angle * angle;
  const Floats sine = angle * polynomial(square, 1.5703199F, -0.64211268F, 0.071860362F);
  const Floats cosine =
      hn::Xor(polynomial(square, 0.99999329F, -1.2334845F, 0.25258014F, -0.019095652F),
              hn::BitCast(kFloats, hn::And(turn, words(0x80000000))));
  // Adding this leaves the nearest integer in the low bits.
  const Floats rounder = hn::Set(kFloats, 0x1.8p23F);
  const Words first = hn::BitCast(kWords, radius * cosine + rounder);
  const Words second = hn::BitCast(kWords, radius * sine + rounder);
  return hn::Or(hn::And(first, words(0xFFFF)), hn::ShiftLeft<16>(second));
}

// The noise of one frame, in 8-bit levels, a row at a time.
class NoiseField {
 public:
  NoiseField(const Noise& noise, int64_t frame_number, int width)
      : frame_key_(scramble(scramble(noise.seed) ^ static_cast<uint64_t>(frame_number))),
        radius_scale_(static_cast<float>(noise.sigma * 255 * std::numbers::sqrt2)),
        length_(round_up(width, 2 * kShortLanes)) {}

  int length() const { return length_; }

  void fill_row(int channel, int y, int16_t* row) const {
    const uint64_t key = scramble(frame_key_ + uint64_t{3} * y + channel);
    const Words second_key = words(key >> 32);
    const Floats scale = hn::Set(kFloats, radius_scale_);
    Words counter = hn::Iota(kWords, 0) * words(kGolden) + words(key);
    // Short loops, one after another, overlap better in the CPU than one long chain.
    constexpr int kBatch = 16;
    Words bits[kBatch];
    Floats radius[kBatch];
    for (int left = length_ / kShortLanes; left > 0; left -= kBatch) {
      const int count = std::min(left, kBatch);
      for (int i = 0; i < count; ++i, counter += words(kGolden * kWordLanes)) {
        bits[i] = hash(counter, second_key);
      }
      for (int i = 0; i < count; ++i) radius[i] = hn::Sqrt(exponential_variate(bits[i]));
      for (int i = 0; i < count; ++i, row += kShortLanes) {
        hn::Store(hn::BitCast(kShorts, gaussian_pairs(bits[i], radius[i] * scale)), kShorts, row);
      }
    }
  }

 private:
  uint64_t frame_key_;
  float radius_scale_;
  int length_;
};

// Adds the field to a YUV frame's picture, for edit_as_rgb.
struct NoiseEdit {
  static constexpr bool kAddsChange = true;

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
  HWY_INLINE RgbLevels apply(const RgbLevels& rgb, int block, int x, int y) const {
    return {clip(rgb.red + noise_at<kBlockWidth>(0, block, x, y)),
            clip(rgb.green + noise_at<kBlockWidth>(1, block, x, y)),
            clip(rgb.blue + noise_at<kBlockWidth>(2, block, x, y))};
  }
};

void noise_kernel(const Frame& frame, const Noise& noise, int64_t frame_number) {
  const int width = frame.size.width;
  const NoiseField field(noise, frame_number, width);
  const AlignedArray<int16_t> storage(size_t{3} * frame.chroma_block.height * field.length());
  int16_t* const values = storage.data();
  if (frame.model == ColourModel::kYuv) {
    edit_as_rgb(frame, NoiseEdit{field, frame.chroma_block.height, values});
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
