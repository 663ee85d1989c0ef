// Each works on `image` resampled to `level`, which holds at least one window.

#pragma once

#include "dsv/detect/hoglbp/model.h"

namespace dsv::hoglbp {

// The windows that score `threshold` or more after occlusion handling, row by row.
std::vector<hog::Window> score_windows(const RgbImage& image, Size level, const Model& model,
                                       float threshold);

// The same by one SVM alone.
std::vector<hog::Window> score_windows(const RgbImage& image, Size level, const Svm& svm,
                                       float threshold);

using Descriptor = std::array<float, kFeatures>;
std::vector<Descriptor> describe(const RgbImage& image, Size level,
                                 std::span<const hog::Window> windows);

}  // namespace dsv::hoglbp
