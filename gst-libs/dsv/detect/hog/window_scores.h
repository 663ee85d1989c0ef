#pragma once

#include <array>
#include <vector>

#include "dsv/image/rgb_image.h"

namespace dsv::hog {

inline constexpr Size kWindow{64, 128};
inline constexpr int kCell = 8;  // Also the stride of blocks and of windows.
inline constexpr int kBins = 9;
inline constexpr int kBlockFeatures = 4 * kBins;
inline constexpr Size kWindowBlocks{kWindow.width / kCell - 1, kWindow.height / kCell - 1};

// Blocks, and cells within a block, run column by column. The bias comes last.
using Weights = std::array<float, kWindowBlocks.width * kWindowBlocks.height * kBlockFeatures + 1>;
extern const Weights kPeopleWeights;

struct Window {
  int x;
  int y;
  float score;
};

// The windows that score `threshold` or more, row by row, on `image` resampled to `level`.
// The level holds at least one window.
std::vector<Window> score_windows(const RgbImage& image, Size level, float threshold);

}  // namespace dsv::hog
