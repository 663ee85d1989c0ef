#pragma once

#include <array>
#include <vector>

#include "dsv/image/rgb_image.h"

namespace dsv::hog {

inline constexpr Size kWindow{64, 128};
inline constexpr int kCell = 8;  // Also the stride of blocks and of windows.
inline constexpr int kBins = 9;
inline constexpr int kBlockFeatures = 4 * kBins;

// The blocks of 2x2 cells that make up a window's descriptor, column by column.
struct BlockLayout {
  Size blocks;
  int step;  // In cells.
  int features;

  // Of a block's first feature.
  constexpr ptrdiff_t index(ptrdiff_t column, ptrdiff_t row) const {
    return (column * blocks.height + row) * features;
  }
  constexpr ptrdiff_t length() const { return index(blocks.width, 0); }
};
inline constexpr BlockLayout kLayout{
    {kWindow.width / kCell - 1, kWindow.height / kCell - 1}, 1, kBlockFeatures};

// The columns and rows of windows on a level that holds at least one.
constexpr Size window_grid(Size level) {
  return {(level.width - kWindow.width) / kCell + 1, (level.height - kWindow.height) / kCell + 1};
}

// Cells within a block also run column by column. The bias comes last.
using Weights = std::array<float, kLayout.length() + 1>;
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
