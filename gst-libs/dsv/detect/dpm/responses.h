#pragma once

#include <span>

#include "dsv/detect/dpm/features.h"

namespace dsv::dpm {

// Filters are cut into square tiles, so that one kernel serves them all.
inline constexpr int kTileSide = kMaxPartSide;

// Where the response of a filter's tile is: in which plane, and how far from the filter's corner.
struct TilePlace {
  int plane;
  int x;
  int y;
};

// What each tile and its mirror image give at each cell of one level, by its top left corner.
class Responses {
 public:
  // Rows can be read for `margin` cells to either side of the level.
  void reshape(Size cells, int planes, int margin);

  Size cells() const { return cells_; }
  // For any y. It points to the level's first column.
  const float* row(int plane, int y) const {
    const int index = y + kTileSide - 1;
    return index < 0 || index >= planes_.size().height ? zeros_.data() + left_
                                                       : planes_.row(index)[plane] + left_;
  }

 private:
  friend class TileBank;

  Size cells_;
  int left_ = 0;
  Planes planes_;
  std::vector<float> zeros_;
};

// Correlates a model's filters with features.
class TileBank {
 public:
  explicit TileBank(const Model& model);

  std::vector<TilePlace> root_tiles(FilterUse use) const;
  TilePlace part_tile(FilterUse use) const;

  // What the filter gives where there is no image. Responses leave this out.
  static float outside_response(const Filter& filter);

  // Fills the planes of the roots, of the parts, or of both.
  void correlate(const FeatureMaker& maker, const Planes& image, bool roots, bool parts,
                 Responses& responses) const;

 private:
  std::vector<Size> part_sizes_;
  std::vector<Size> root_sizes_;
  std::vector<int> root_starts_;  // Parts are the first tiles, one each.
  int tile_count_ = 0;
  int margin_ = 0;
  std::vector<float> weights_;
};

}  // namespace dsv::dpm
