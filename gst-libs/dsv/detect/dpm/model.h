#pragma once

#include <array>
#include <vector>

#include "dsv/image/size.h"
#include "dsv/support/files.h"

namespace dsv::dpm {

// 18 directions, 9 orientations, 4 energies, and a flag for cells outside the image.
inline constexpr int kDirections = 18;
inline constexpr int kFeatures = 32;
inline constexpr int kOutsideFeature = kFeatures - 1;
// The feature that each one becomes in a mirror.
inline constexpr std::array<int, kFeatures> kMirrored{9,  8,  7,  6,  5,  4,  3,  2,  1,  0,  17,
                                                      16, 15, 14, 13, 12, 11, 10, 18, 26, 25, 24,
                                                      23, 22, 21, 20, 19, 29, 30, 27, 28, 31};
// A part moves at most this many cells along each axis.
inline constexpr int kPartReach = 4;
inline constexpr int kMaxPartSide = 6;

struct Filter {
  Size size;
  std::vector<float> weights;  // Rows vary fastest, then columns, then features.

  float at(int x, int y, int feature) const {
    return weights[(feature * size.width + x) * size.height + y];
  }
};

// Mirrored components share their filters.
struct FilterUse {
  size_t filter = 0;
  bool mirrored = false;
};

struct Part {
  FilterUse use;
  int anchor_x = 0;  // From the root's corner, in the part's cells.
  int anchor_y = 0;
  // What it costs to be placed from -kPartReach to kPartReach cells away from the anchor.
  std::array<float, 2 * kPartReach + 1> cost_x{};
  std::array<float, 2 * kPartReach + 1> cost_y{};
};

struct Component {
  FilterUse root;
  std::vector<Part> parts;
  // For roots in each octave, from the finest that the pyramid has. The last goes on.
  std::vector<float> bias_by_octave;
  // For the left, top, right and bottom edge: how it follows the filters' places. May be empty.
  std::array<std::vector<double>, 4> edge_weights;
};

struct Model {
  std::vector<Filter> roots;
  std::vector<Filter> parts;
  std::vector<Component> components;
  int cell = 8;  // Of a root at full scale, in pixels.
  int levels_per_octave = 10;
  bool extra_octave = false;  // Whether roots also lie on cells of half the size.
  Size padding;               // In cells.
  float threshold = 0;
};

// Reads a mixture of star models that voc-release5 saved.
Model read_model(const fs::path& path);

}  // namespace dsv::dpm
