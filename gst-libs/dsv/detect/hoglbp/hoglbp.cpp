#include "dsv/detect/hoglbp/hoglbp.h"

#include "dsv/detect/hog/hog.h"
#include "dsv/detect/hoglbp/windows.h"

namespace dsv::hoglbp {

constexpr float kDefaultThreshold = -1;

Model::Model(std::span<const trained::Filter> filters)
    : whole(filters[0]), upper(filters[1]), lower(filters[2]) {
  const std::vector<float> shares = filters[3].real_weights();
  for (int x = 0; x < kBlocks.width; ++x) {
    for (int y = 0; y < kBlocks.height; ++y) {
      block_biases[y][x] = shares[x * kBlocks.height + y];
      for (int i = 0; i < hog::kBlockFeatures; ++i) {
        block_weights[i][y][x] = whole.weights[hog::kLayout.index(x, y) + i];
      }
    }
  }
}

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings) {
  const Model model(trained::load(kSchema, settings.model, trained::kBuiltInHoglbp));
  const float threshold = settings.threshold.value_or(kDefaultThreshold);
  return hog::make_window_detector(settings, [=](const RgbImage& image, Size level) {
    return score_windows(image, level, model, threshold);
  });
}

}  // namespace dsv::hoglbp
