#pragma once

#include <array>
#include <vector>

#include "dsv/detect/suppress.h"
#include "dsv/support/files.h"

namespace dsv::acf {

inline constexpr int kColourChannels = 3;
inline constexpr int kOrientations = 6;
// L, U, V, the gradient's magnitude, then its orientations.
inline constexpr int kChannels = kColourChannels + 1 + kOrientations;

struct ChannelOptions {
  int shrink = 4;  // The side of a cell, in pixels.
  double image_smoothing = 0;
  int normalising_radius = 5;
  float normalising_constant = 0.005F;
  bool soft_cells = false;  // Whether a pixel's orientation also goes to neighbouring cells.
};

struct PyramidOptions {
  int levels_per_octave = 8;
  int enlarged_octaves = 0;
  int approximated = 7;  // Levels between two that are computed.
  // How the colour, magnitude and orientation channels grow as the scale falls.
  std::array<double, 3> lambdas{};
  Size padding;  // In cells.
  double smallest_width = 0;
  double smallest_height = 0;
  double channel_smoothing = 0;
};

struct Node {
  int feature = 0;  // Rows vary fastest, then columns, then channels.
  float threshold = 0;
  int below = 0;  // The child for a feature below the threshold; the other follows it. 0 in a leaf.
  float output = 0;
};

struct Model {
  ChannelOptions channels;
  PyramidOptions pyramid;
  Size window;  // In cells, as is the stride.
  int stride = 1;
  double person_width = 0;
  double person_height = 0;
  float rejection = -1;  // A window is dropped once its sum is no higher.
  double max_overlap = 0;
  OverlapOf overlap_of = OverlapOf::kSmaller;
  std::vector<std::vector<Node>> trees;
};

// Reads a detector that Piotr Dollár's toolbox saved, and adds `leaf_offset` to every output.
Model read_model(const fs::path& path, float leaf_offset);

}  // namespace dsv::acf
