#pragma once

#include <optional>

#include "dsv/detect/dpm/placement.h"
#include "dsv/image/rgb_image.h"
#include "dsv/labels/box.h"

namespace dsv::dpm {

// A root that reached the threshold, and where its parts lie, in the image's pixels.
struct Match {
  size_t component;
  Box root;  // With the score.
  Boxes parts;
};

// Runs a model over every level of images of one size.
class Pyramid {
 public:
  using Reduction = AxisFilter (*)(int from, int to);

  // The model has to outlive this.
  Pyramid(const Model& model, Size image, Reduction reduce = resampling);

  Size image_size() const { return image_; }
  // Gives `box_of` each match, on any of the threads, and keeps the boxes that have an area.
  using BoxOf = std::function<Box(const Match&)>;
  Boxes match(const RgbImage& image, float threshold, int threads, const BoxOf& box_of);

 private:
  struct Level {
    std::optional<SeparableFilter> reduce;  // From the image before, if it has one of its own.
    FeatureMaker features;
    double cell_pixels;  // In the full image.
  };
  // Levels an octave apart, finest first. Each holds the parts of the next one's roots.
  using Chain = std::vector<Level>;
  struct Scratch {
    std::array<Planes, 2> images;
    std::array<Responses, 2> responses;
  };

  Boxes match_chain(const Chain& chain, const RgbImage& image, float threshold, const BoxOf& box_of,
                    Scratch& scratch) const;

  const Model& model_;
  Size image_;
  TileBank bank_;
  Placer placer_;
  std::vector<Chain> chains_;
  std::vector<Scratch> scratch_;  // For each thread.
};

}  // namespace dsv::dpm
