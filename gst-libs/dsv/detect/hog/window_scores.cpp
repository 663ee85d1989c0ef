#include "dsv/detect/hog/window_scores.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/hog/window_scores.cpp"
#include <hwy/foreach_target.h>

#include "dsv/detect/hog/blocks-inl.h"
#include "dsv/detect/hog/window_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

std::vector<hog::Window> score_kernel(const RgbImage& image, Size level, float threshold) {
  BlockRows blocks(image, level);
  WindowSums sums(level, blocks.pitch());
  for (int row = 0; row < blocks.count(); ++row) {
    sums.add<hog::kLayout>(row, blocks.next(), hog::kPeopleWeights.data());
  }
  return sums.reaching(threshold, hog::kPeopleWeights.back());
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(score_kernel);

std::vector<hog::Window> hog::score_windows(const RgbImage& image, Size level, float threshold) {
  return HWY_DYNAMIC_DISPATCH(score_kernel)(image, level, threshold);
}

}  // namespace dsv
#endif
