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
  std::vector<Match> match(const RgbImage& image, float threshold, int threads);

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

  std::vector<Match> match_chain(const Chain& chain, const RgbImage& image, float threshold,
                                 Scratch& scratch) const;

  const Model& model_;
  Size image_;
  TileBank bank_;
  Placer placer_;
  std::vector<Chain> chains_;
  std::vector<Scratch> scratch_;  // For each thread.
};

}  // namespace dsv::dpm
