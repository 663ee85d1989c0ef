#include "dsv/image/transfer.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace dsv {

Transfer::Transfer(const std::function<double(double)>& decode) {
  constexpr int kSteps = 255 * kStepsPerLevel;
  for (int step = 0; step <= kSteps; ++step) {
    // Rounding to a float hides the last bits, in which maths libraries differ. The two parts of
    // a standard's curve may not quite meet, so it is also kept from falling.
    const auto light = static_cast<float>(decode(static_cast<double>(step) / kSteps));
    curve_.push_back(std::clamp<double>(light, step == 0 ? 0 : curve_.back(), 1));
  }
  for (size_t level = 0; level < lights_.size(); ++level) {
    lights_[level] = static_cast<float>(curve_[level * kStepsPerLevel]);
    roots_[level] = std::sqrt(lights_[level]);
  }
  constexpr uint32_t kBin = 1 << kDroppedBits;
  for (auto bits = std::bit_cast<uint32_t>(kDarkest); bits <= std::bit_cast<uint32_t>(1.0F);
       bits += kBin) {
    nearest_levels_.push_back(std::lround(level_of(std::bit_cast<float>(bits + kBin / 2))));
  }
}

const Transfer& Transfer::srgb() {
  static const Transfer kSrgb([](double value) {
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  });
  return kSrgb;
}

double Transfer::level_of(double light) const {
  const auto above = std::ranges::lower_bound(curve_, light);
  if (above == curve_.begin()) return 0;
  if (above == curve_.end()) return 255;
  const double back = (*above - light) / (*above - *std::prev(above));
  return (static_cast<double>(above - curve_.begin()) - back) / kStepsPerLevel;
}

}  // namespace dsv
