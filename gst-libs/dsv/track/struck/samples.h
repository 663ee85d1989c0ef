#pragma once

#include <array>
#include <cstdint>

namespace dsv::struck {

inline constexpr int kFeatures = 192;
// Features are whole numbers from -kUnit to kUnit, so that their distances are exact.
inline constexpr int kUnit = 2048;

// The features of one box.
struct Sample {
  std::array<int16_t, kFeatures> features;
  int32_t squared_length;
};

// Those of several, side by side for vector code.
struct alignas(64) SampleBlock {
  static constexpr int kSamples = 16;

  int16_t pairs[kFeatures / 2][kSamples][2];
  int32_t squared_lengths[kSamples];

  Sample sample(int index) const {
    Sample one{.squared_length = squared_lengths[index]};
    for (int i = 0; i < kFeatures; ++i) one.features[i] = pairs[i / 2][index][i % 2];
    return one;
  }
};

}  // namespace dsv::struck
