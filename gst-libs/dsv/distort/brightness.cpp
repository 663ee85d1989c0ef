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

  HWY_INLINE Levels operator()(Levels values) const {
    const auto fraction =
        hn::MulHigh(hn::ShiftLeft<8>(hn::BitCast(kUnsigned, values)), gain_fraction_);
    const Levels carried = hn::BitCast(kShorts, hn::ShiftRight<8>(fraction + offset_fraction_));
    return clip(values * whole_gain_ + whole_offset_ + carried);
  }

 private:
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

constexpr hn::ScalableTag<uint8_t> kBytes;
constexpr int kByteLanes = hn::MaxLanes(kBytes);

// All channels change alike, so packed pixels need no unpacking. Bytes set in `spared` stay.
HWY_INLINE void map_bytes(const LinearMap& map, hn::Mask<decltype(kBytes)> spared, uint8_t* bytes) {
  const auto before = hn::LoadU(kBytes, bytes);
  const Levels pairs = hn::BitCast(kShorts, before);
  const Levels even = map(hn::And(pairs, levels(255)));
  const Levels odd = map(hn::And(hn::ShiftRight<8>(pairs), levels(255)));
  const auto after = hn::BitCast(kBytes, hn::Or(even, hn::ShiftLeft<8>(odd)));
  hn::StoreU(hn::IfThenElse(spared, before, after), kBytes, bytes);
}

void brightness_kernel(const Frame& frame, const Brightness& brightness) {
  if (frame.model == ColourModel::kYuv) {
    edit_as_rgb(frame, BrightnessEdit(brightness));
    return;
  }
  const LinearMap map(brightness);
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

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(brightness_kernel);

void change_brightness(const Frame& frame, const Brightness& brightness) {
  HWY_DYNAMIC_DISPATCH(brightness_kernel)(frame, brightness);
}

}  // namespace dsv
#endif
