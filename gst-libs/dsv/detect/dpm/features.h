#pragma once

#include "dsv/detect/dpm/model.h"
#include "dsv/image/separable_filter.h"

namespace dsv::dpm {

// Felzenszwalb's HOG, for images of one size at one size of cell.
//
// The flag for cells outside the image is given less 1, so that all features are 0 out there.
class FeatureMaker {
 public:
  FeatureMaker(Size image, int cell);

  // The outer ring of cells only normalises its neighbours, and is not counted.
  static Size cells_in(Size image, int cell);
  Size cells() const { return cells_; }

  // Calls `use` with the features' rows of `image`, which has R, G and B from 0 to 255. Any
  // `depth` consecutive rows are valid together, with zeros for `margin` cells to either side.
  void stream(const Planes& image, int depth, int margin,
              const std::function<void(const RowSource&)>& use) const;

 private:
  Size cells_;
  SeparableFilter pooling_;
};

}  // namespace dsv::dpm
