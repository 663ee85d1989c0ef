// Each pair of neighbouring pixels hashes its position, and Box and Muller's transform turns the
// hash into two normal values. Only exactly rounded operations are used, so all CPUs agree.

#include "dsv/distort/noise.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "dsv/image/rgb_image.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/distort/noise.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/transfer-inl.h"
#include "dsv/image/yuv-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

constexpr hn::ScalableTag<uint32_t> kWords;
constexpr int kWordLanes = hn::MaxLanes(kWords);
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

// Whole numbers of deviation `sigma`, for one frame, a row at a time.
class NoiseField {
 public:
  NoiseField(double sigma, uint64_t seed, int64_t frame_number, int length)
      : frame_key_(scramble(scramble(seed) ^ static_cast<uint64_t>(frame_number))),
        length_(length) {
    // Radii get as many fractional bits as the longest leaves room for.
    constexpr double kLongestRadius = 6.6;
    const int fraction_bits = std::min(15, std::ilogb(32767 / (kLongestRadius * sigma)));
    constexpr double kRootOfTwoLnTwo = 1.1774100225154747;
    radius_scale_ = static_cast<float>(std::ldexp(sigma * kRootOfTwoLnTwo, fraction_bits));
    to_whole_levels_ = 1 << (16 - fraction_bits);
  }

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

// The change that shot noise makes to each level of a row.
class ShotNoise {
 public:
  ShotNoise(const Noise& noise, int64_t frame_number, int length, const Transfer& transfer)
      // Past the range of seeds, so that it is independent of any other noise.
      : field_(kDeviation, noise.seed + (uint64_t{1} << 32), frame_number, length),
        scale_(static_cast<float>(noise.shot / kDeviation)),
        length_(length),
        transfer_(&transfer),
        normals_(length),
        roots_(length),
        indices_(length),
        noisy_(length) {}

  void add_row(int channel, int y, const uint8_t* clean, int16_t* changes) const {
    field_.fill_row(channel, y, normals_.data());
    const ptrdiff_t length = length_;
    const int16_t* const normals = normals_.data();
    float* const roots = roots_.data();
    int32_t* const indices = indices_.data();
    uint8_t* const noisy = noisy_.data();
    const Floats scale = floats(scale_);
    look_up<1, 1>(transfer_->roots_of_lights().data(), clean, length, roots);
    for (ptrdiff_t x = 0; x < length; x += kFloatLanes) {
      const Ints normal =
          hn::PromoteTo(kInts, hn::Load(hn::Rebind<int16_t, decltype(kInts)>(), normals + x));
      const Floats root = hn::Load(kFloats, roots + x);
      hn::Store(light_index(root * (root + scale * hn::ConvertTo(kFloats, normal))), kInts,
                indices + x);
    }
    look_up<1, 1>(transfer_->nearest_levels(), indices, length, noisy);
    for (ptrdiff_t x = 0; x < length; x += kShortLanes) {
      const Levels change = load_levels(noisy + x) - load_levels(clean + x);
      hn::Store(hn::Load(kShorts, changes + x) + change, kShorts, changes + x);
    }
  }

 private:
  static constexpr double kDeviation = 1024;

  NoiseField field_;
  float scale_;
  int length_;
  const Transfer* transfer_;
  AlignedArray<int16_t> normals_;
  AlignedArray<float> roots_;
  AlignedArray<int32_t> indices_;
  AlignedArray<uint8_t> noisy_;
};

// Both kinds together, in 8-bit levels.
class FrameNoise {
 public:
  FrameNoise(const Noise& noise, int64_t frame_number, int width, const Transfer& transfer)
      : length_(round_up(width, 2 * kShortLanes)) {
    if (noise.sigma > 0) even_.emplace(noise.sigma * 255, noise.seed, frame_number, length_);
    if (noise.shot > 0) shot_.emplace(noise, frame_number, length_, transfer);
  }

  int length() const { return length_; }
  bool depends_on_picture() const { return shot_.has_value(); }

  void fill_row(int channel, int y, const uint8_t* clean, int16_t* row) const {
    if (even_) {
      even_->fill_row(channel, y, row);
    } else {
      std::fill_n(row, length_, 0);
    }
    if (shot_) shot_->add_row(channel, y, clean, row);
  }

 private:
  int length_;
  std::optional<NoiseField> even_;
  std::optional<ShotNoise> shot_;
};

// The rows of a YUV frame that share its chroma row `index`.
Frame band_of(Frame frame, int index) {
  const int top = index * frame.chroma_block.height;
  frame.size.height = std::min(frame.chroma_block.height, frame.size.height - top);
  for (int plane = 0; plane < 3; ++plane) {
    frame.planes[plane].data = frame.row(plane, plane == 0 ? top : index);
  }
  return frame;
}

// Adds the noise to a YUV frame's picture, for edit_as_rgb.
struct NoiseEdit : RgbEdit {
  static constexpr bool kGivesChange = true;

  const FrameNoise* noise;
  const Frame* frame;
  RgbImage* clean;
  int length;
  int16_t* rows;

  int16_t* row(int channel, int y) const { return rows + ptrdiff_t{3 * y + channel} * length; }

  void start_band(int index) const {
    const int band_height = frame->chroma_block.height;
    if (noise->depends_on_picture()) read_rgb(band_of(*frame, index), *clean);
    for (int y = 0; y < band_height; ++y) {
      for (int channel = 0; channel < 3; ++channel) {
        noise->fill_row(channel, index * band_height + y,
                        clean->row(channel, std::min(y, clean->size().height - 1)),
                        row(channel, y));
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

void noise_kernel(const Frame& frame, const Noise& noise, int64_t frame_number,
                  const Transfer& transfer) {
  const int width = frame.size.width;
  const FrameNoise field(noise, frame_number, width, transfer);
  const AlignedArray<int16_t> storage(size_t{3} * frame.chroma_block.height * field.length());
  int16_t* const values = storage.data();
  if (frame.model == ColourModel::kYuv) {
    RgbImage clean;
    clean.reshape({width, frame.chroma_block.height});
    edit_as_rgb(frame, NoiseEdit{{}, &field, &frame, &clean, field.length(), values});
    return;
  }
  Band band(frame);
  for (int y = 0; y < frame.size.height; ++y) {
    band.load(y);
    for (int channel = 0; channel < frame.component_count(); ++channel) {
      uint8_t* const samples = band.samples(channel);
      field.fill_row(channel, y, samples, values);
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

void add_noise(const Frame& frame, const Noise& noise, int64_t frame_number,
               const Transfer& transfer) {
  HWY_DYNAMIC_DISPATCH(noise_kernel)(frame, noise, frame_number, transfer);
}

}  // namespace dsv
#endif
