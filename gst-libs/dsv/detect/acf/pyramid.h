#pragma once

#include <optional>

#include "dsv/detect/acf/channels.h"

namespace dsv::acf {

// The scales of the levels, largest first, each nudged so that its sides are nearly whole cells.
std::vector<double> pyramid_scales(const Model& model, Size image);

// The channels of frames of one size at every scale. A few levels are computed from pixels, and
// the rest approximated from the nearest of those.
class Pyramid {
 public:
  Pyramid(const Model& model, Size image);

  struct Level {
    double scale;
    Size cells;
    size_t computed;         // The level that it is made from.
    SeparableFilter filter;  // Resamples and smooths.
    std::array<float, 3> gains;
  };

  Size image_size() const { return image_; }
  const std::vector<Level>& levels() const { return levels_; }
  Size padded(const Level& level) const {
    return {level.cells.width + 2 * padding_.width, level.cells.height + 2 * padding_.height};
  }

  // Of the planes that visit() is given.
  Size largest() const { return padded(levels_.front()); }

  // Calls `use` on any of the threads for each level, by its index, with its padded channels at the
  // top left of some planes. There has to be a level.
  void visit(const RgbImage& image, int threads,
             const std::function<void(size_t, const Planes&)>& use);

 private:
  struct Computed {
    ChannelMaker maker;
    bool from_half;
    Planes channels;
  };

  void read_level(const Level& level, const Planes& out) const;

  Size image_;
  Size padding_;
  std::vector<Level> levels_;
  std::vector<Computed> computed_;
  std::optional<SeparableFilter> halve_;
  Planes half_;
  std::vector<Planes> scratch_;  // For each thread.
};

}  // namespace dsv::acf
