// Bilinear resampling with the 8-bit weights and the rounding of OpenCV's INTER_LINEAR_EXACT.

// Highway includes this once for each target.
#if defined(DSV_IMAGE_BILINEAR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_IMAGE_BILINEAR_INL_H
#undef DSV_IMAGE_BILINEAR_INL_H
#else
#define DSV_IMAGE_BILINEAR_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <vector>

#include "dsv/image/floats-inl.h"
#include "dsv/image/rgb_image.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

// Gathers are slow, so each vector of output is shuffled out of plain loads: first whole words
// into each 16-byte block, then each lane's two neighbours out of its block.
class BilinearSampler {
 public:
  BilinearSampler(const RgbImage& source, Size size) : source_(source), size_(size) {
    for (int x = 0; x < size.width; x += kFloatLanes) plan_vector(x);
  }

  // Calls sink(channel, x, levels) for each vector of row y. The levels are whole numbers.
  template <class Sink>
  HWY_INLINE void sample_row(int y, Sink sink) const {
    const Tap tap = locate(y, source_.size().height, size_.height);
    const uint8_t* const upper = source_.row(0, tap.first);
    const uint8_t* const lower = source_.row(0, tap.first + (tap.second_weight > 0 ? 1 : 0));
    const size_t pitch = source_.pitch();
    const Floats upper_weight = floats(static_cast<float>(256 - tap.second_weight) / 65536);
    const Floats lower_weight = floats(static_cast<float>(tap.second_weight) / 65536);
    const Pick* pick = picks_.data();
    for (int x = 0, width = size_.width; x < width; x += kFloatLanes, ++pick) {
      Ints above[3];
      Ints below[3];
      HWY_UNROLL(3)
      for (int channel = 0; channel < 3; ++channel) {
        above[channel] = pick->interpolate(upper + channel * pitch);
        below[channel] = pick->interpolate(lower + channel * pitch);
      }
      while (HWY_UNLIKELY(pick->continued)) {
        ++pick;
        HWY_UNROLL(3)
        for (int channel = 0; channel < 3; ++channel) {
          above[channel] += pick->interpolate(upper + channel * pitch);
          below[channel] += pick->interpolate(lower + channel * pitch);
        }
      }
      HWY_UNROLL(3)
      for (int channel = 0; channel < 3; ++channel) {
        // Exact: the sums need 24 bits.
        const Floats part =
            hn::MulAdd(hn::ConvertTo(kFloats, above[channel]), upper_weight, floats(0.5F));
        sink(channel, x,
             hn::Floor(hn::MulAdd(hn::ConvertTo(kFloats, below[channel]), lower_weight, part)));
      }
    }
  }

 private:
  static constexpr hn::ScalableTag<int32_t> kInts{};
  static constexpr hn::ScalableTag<int16_t> kPairs{};
  static constexpr hn::ScalableTag<uint8_t> kBytes{};
  using Ints = hn::Vec<decltype(kInts)>;

  struct Tap {
    int first;
    int second_weight;  // Out of 256.
  };

  // The lanes of one output vector that one load can serve; the others have weight zero.
  struct alignas(4 * kFloatLanes) Pick {
    int32_t words[kFloatLanes];
    uint8_t bytes[kFloatLanes][4];
    int16_t weights[kFloatLanes][2];
    int start;
    bool continued;  // Whether the next Pick serves the same vector, as in strong reductions.

    HWY_INLINE Ints interpolate(const uint8_t* row) const {
      const auto loaded = hn::BitCast(kInts, hn::LoadU(kBytes, row + start));
      const auto blocks = hn::TableLookupLanes(loaded, hn::SetTableIndices(kInts, words));
      const auto pairs = hn::TableLookupBytesOr0(blocks, hn::Load(kBytes, bytes[0]));
      Ints odd = hn::Zero(kInts);
      const Ints even = hn::ReorderWidenMulAccumulate(
          kInts, hn::BitCast(kPairs, pairs), hn::Load(kPairs, weights[0]), hn::Zero(kInts), odd);
      return hn::RearrangeToOddPlusEven(even, odd);
    }
  };

  static Tap locate(int index, int from, int to) {
    const double step = 1 / (static_cast<double>(to) / from);
    const double position = std::clamp(step * (index + 0.5) - 0.5, 0.0, from - 1.0);
    const int first = static_cast<int>(position);
    return {first, static_cast<int>(std::lrint((position - first) * 256))};
  }

  void plan_vector(int x) {
    constexpr uint8_t kZero = 0x80;
    int block_word = -1;
    for (int lane = 0; lane < kFloatLanes; ++lane) {
      const Tap tap = locate(x + lane, source_.size().width, size_.width);
      if (lane % 4 == 0) block_word = -1;
      const auto reachable = [&] {
        const int second = tap.first + 1 - picks_.back().start;
        return second < 4 * kFloatLanes && (block_word < 0 || second < 4 * block_word + 16);
      };
      if (lane == 0 || !reachable()) {
        if (lane > 0) picks_.back().continued = true;
        picks_.push_back({.start = tap.first});
        block_word = -1;
      }
      Pick& pick = picks_.back();
      if (block_word < 0) {
        block_word = std::min((tap.first - pick.start) / 4, kFloatLanes - 4);
        for (int word = 0; word < 4; ++word) pick.words[lane / 4 * 4 + word] = block_word + word;
      }
      const auto byte = static_cast<uint8_t>(tap.first - pick.start - 4 * block_word);
      pick.bytes[lane][0] = byte;
      pick.bytes[lane][2] = byte + 1;
      pick.bytes[lane][1] = pick.bytes[lane][3] = kZero;
      pick.weights[lane][0] = static_cast<int16_t>(256 - tap.second_weight);
      pick.weights[lane][1] = static_cast<int16_t>(tap.second_weight);
    }
  }

  const RgbImage& source_;
  Size size_;
  std::vector<Pick> picks_;
};

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
