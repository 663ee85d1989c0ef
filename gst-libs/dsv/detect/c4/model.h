#pragma once

#include <array>

#include "dsv/detect/trained/model_file.h"
#include "dsv/image/size.h"

namespace dsv::c4 {

inline constexpr Size kWindow{36, 108};
inline constexpr Size kCell{9, 12};
inline constexpr Size kBlocks{3, 8};      // Of 2x2 cells, row by row.
inline constexpr Size kInterior{16, 22};  // What a block counts: all but its outermost pixels.
inline constexpr int kCodes = 256;
inline constexpr size_t kFeatures = size_t{kBlocks.width} * kBlocks.height * kCodes;

inline constexpr int kBorder = 2;  // Pixels that have no code, and the first window's corner.
inline constexpr int kStride = 2;

// The columns and rows of windows on a level; empty if it holds none.
constexpr Size window_grid(Size level) {
  const auto count = [](int room) { return (room - 2 * kBorder + 1) / kStride; };
  return {count(level.width - kWindow.width), count(level.height - kWindow.height)};
}

// By its top left corner.
struct Window {
  int x;
  int y;
  float score;

  bool operator==(const Window&) const = default;
};

// An intersection-kernel SVM is a sum of one function of each count. Ours bend only at these
// counts, so each is a weighted sum of min(count, knot).
inline constexpr std::array<int16_t, 8> kKnots{1, 2, 4, 8, 16, 32, 64, 352};

// The linear stage, then the kernel stage, knot by knot. The limits keep their sums within 16 and
// 32 bits.
inline constexpr std::array<trained::FilterShape, 2> kFilters{
    {{kFeatures, 341}, {kFeatures * kKnots.size(), 16383}}};
inline constexpr trained::Schema kSchema{"c4", kFilters};

}  // namespace dsv::c4
