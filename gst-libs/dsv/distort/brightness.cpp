#include "dsv/distort/brightness.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/distort/brightness.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/yuv-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

constexpr hn::ScalableTag<uint8_t> kBytes;
constexpr int kByteLanes = hn::MaxLanes(kBytes);
using Bytes = hn::Vec<decltype(kBytes)>;

// Side by side in each 16-bit lane.
HWY_INLINE Bytes paired(Levels low, Levels high) {
  return hn::BitCast(kBytes, join_bytes(low, high));
}

// gain * level + offset, with whole and fractional parts kept apart so that 16 bits lose under
// a hundredth of a level.
class LinearMap {
 public:
  explicit LinearMap(const Brightness& brightness) {
    const auto gain = static_cast<int>(std::ceil(brightness.gain * 65536));
    const auto offset = static_cast<int>(std::lround((brightness.offset * 255 + 0.5) * 256));
    whole_gain_ = levels(gain >> 16);
    gain_fraction_ = hn::Set(kUnsigned, static_cast<uint16_t>(gain));
    whole_offset_ = levels(offset >> 8);
    offset_fraction_ = hn::Set(kUnsigned, static_cast<uint16_t>(offset & 255));
  }

  HWY_INLINE Bytes operator()(Bytes values) const {
    const Levels pairs = hn::BitCast(kShorts, values);
    return paired(map(low_bytes(pairs)), map(high_bytes(pairs)));
  }

 private:
  HWY_INLINE Levels map(Levels values) const {
    const auto fraction =
        hn::MulHigh(hn::ShiftLeft<8>(hn::BitCast(kUnsigned, values)), gain_fraction_);
    const Levels carried = hn::BitCast(kShorts, hn::ShiftRight<8>(fraction + offset_fraction_));
    return clip(values * whole_gain_ + whole_offset_ + carried);
  }

  static constexpr hn::RebindToUnsigned<decltype(kShorts)> kUnsigned{};
  Levels whole_gain_, whole_offset_;
  hn::Vec<decltype(kUnsigned)> gain_fraction_, offset_fraction_;
};

// For YUV. Clipping before and after the map equals one clamp before it, to the inputs that do not
// saturate; what is left is linear, and so can wait until the picture is Y'CbCr again.
class BrightnessEdit : public RgbEdit {
 public:
  explicit BrightnessEdit(const Brightness& brightness) {
    const double gain = brightness.gain;
    const double offset = 255 * brightness.offset;
    const auto fine_input_for = [&](double output) {
      const double input = gain > 0 ? (output - offset) / gain : 0;
      return static_cast<int>(std::lround(std::clamp(input, 0.0, 255.0) * kFineLevel));
    };
    lowest_ = levels(fine_input_for(0));
    highest_ = levels(fine_input_for(255));
    lift_ = std::max(offset, 0.0) - gain * fine_input_for(0) / kFineLevel;
    whole_gain_ = levels(static_cast<int>(std::round(gain)));
    gain_fraction_ = fixed(gain - std::round(gain));
  }

  template <int kBlockWidth>
  HWY_INLINE RgbLevels apply(const RgbLevels& fine, int /*block*/, int /*x*/, int /*y*/) const {
    return {hn::Clamp(fine.red, lowest_, highest_), hn::Clamp(fine.green, lowest_, highest_),
            hn::Clamp(fine.blue, lowest_, highest_)};
  }
  HWY_INLINE Levels amplify(Levels fine) const {
    return fine * whole_gain_ + hn::MulFixedPoint15(fine, gain_fraction_);
  }
  double lift() const { return lift_; }

 private:
  Levels lowest_, highest_, whole_gain_, gain_fraction_;
  double lift_;
};

// Any map of levels, by shuffles of 16 entries. Each half of the table is a chain of differences,
// of which a level picks up those as far as its own sixteen.
class TableMap {
 public:
  TableMap(const Brightness& brightness, const Transfer& transfer) {
    // As a float, since maths libraries differ in a double's last bits.
    const double factor = static_cast<float>(std::exp2(brightness.exposure));
    for (int level = 0; level < 256; ++level) {
      const double exposed = transfer.level_of(factor * transfer.lights()[level]);
      differences_[level] =
          std::lround(std::clamp(brightness.gain * exposed + 255 * brightness.offset, 0.0, 255.0));
    }
    for (int level = 255; level >= 0; --level) {
      if (level % 128 >= 16) differences_[level] ^= differences_[level - 16];
    }
  }

  HWY_INLINE Bytes operator()(Bytes values) const {
    Bytes rest = hn::And(values, hn::Set(kBytes, 127));
    Bytes dark = hn::Zero(kBytes);
    Bytes bright = hn::Zero(kBytes);
    HWY_UNROLL(8)
    for (int first = 0; first < 128; first += 16, rest -= hn::Set(kBytes, 16)) {
      const Bytes index = hn::And(rest, hn::Set(kBytes, 0x8F));
      dark ^= hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, differences_ + first), index);
      bright ^= hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, differences_ + 128 + first), index);
    }
    return hn::IfThenElse(hn::TestBit(values, hn::Set(kBytes, 128)), bright, dark);
  }

 private:
  alignas(16) uint8_t differences_[256];
};

struct TableEdit : RgbEdit {
  TableMap map;

  template <int kBlockWidth>
  HWY_INLINE RgbLevels apply(const RgbLevels& fine, int /*block*/, int /*x*/, int /*y*/) const {
    const RgbLevels rgb = to_levels(fine);
    const Levels both = hn::BitCast(kShorts, map(paired(rgb.red, rgb.green)));
    const Levels blue = hn::BitCast(kShorts, map(hn::BitCast(kBytes, rgb.blue)));
    return to_fine({low_bytes(both), high_bytes(both), low_bytes(blue)});
  }
};

// All channels change alike, so packed pixels need no unpacking. Bytes set in `spared` stay.
template <class Map>
HWY_INLINE void map_bytes(const Map& map, hn::Mask<decltype(kBytes)> spared, uint8_t* bytes) {
  const Bytes before = hn::LoadU(kBytes, bytes);
  hn::StoreU(hn::IfThenElse(spared, before, map(before)), kBytes, bytes);
}

template <class Map>
void map_frame(const Frame& frame, const Map map) {
  const auto& [red, green, blue] = frame.components;
  const int alpha_offset = red.step == 4 ? 6 - red.offset - green.offset - blue.offset : 4;
  const auto spared = hn::And(hn::Iota(kBytes, 0), hn::Set(kBytes, 3)) ==
                      hn::Set(kBytes, static_cast<uint8_t>(alpha_offset));
  const int whole = frame.size.width * red.step / kByteLanes * kByteLanes;
  const int rest = frame.size.width * red.step - whole;
  for (int y = 0; y < frame.size.height; ++y) {
    uint8_t* const row = frame.row(0, y);
    for (int i = 0; i < whole; i += kByteLanes) map_bytes(map, spared, row + i);
    if (rest == 0) continue;
    uint8_t tail[kByteLanes] = {};
    std::memcpy(tail, row + whole, rest);
    map_bytes(map, spared, tail);
    std::memcpy(row + whole, tail, rest);
  }
}

void brightness_kernel(const Frame& frame, const Brightness& brightness, const Transfer& transfer) {
  const bool yuv = frame.model == ColourModel::kYuv;
  if (brightness.exposure == 0) {
    yuv ? edit_as_rgb(frame, BrightnessEdit(brightness)) : map_frame(frame, LinearMap(brightness));
  } else {
    const TableMap map(brightness, transfer);
    yuv ? edit_as_rgb(frame, TableEdit{{}, map}) : map_frame(frame, map);
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(brightness_kernel);

void change_brightness(const Frame& frame, const Brightness& brightness, const Transfer& transfer) {
  HWY_DYNAMIC_DISPATCH(brightness_kernel)(frame, brightness, transfer);
}

}  // namespace dsv
#endif
