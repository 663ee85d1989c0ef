#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace dsv {

// A transfer curve as tables, between 8-bit levels and linear light from 0 to 1.
class Transfer {
 public:
  // Light is looked up by its exponent and leading bits, which errs by a tenth of a level at most.
  static constexpr int kDroppedBits = 13;
  static constexpr float kDarkest = 0x1p-28F;

  // `decode` rises, from a value between 0 and 1 to light.
  explicit Transfer(const std::function<double(double)>& decode);
  static const Transfer& srgb();

  // With its fraction, and clipped.
  double level_of(double light) const;

  // By level.
  const std::array<float, 256>& lights() const { return lights_; }
  const std::array<float, 256>& roots_of_lights() const { return roots_; }
  // By the kept bits of a float from kDarkest to 1, less those of kDarkest.
  const uint8_t* nearest_levels() const { return nearest_levels_.data(); }

 private:
  static constexpr int kStepsPerLevel = 16;

  std::vector<double> curve_;
  std::array<float, 256> lights_{};
  std::array<float, 256> roots_{};
  std::vector<uint8_t> nearest_levels_;
};

}  // namespace dsv
