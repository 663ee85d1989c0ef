#include "dsv/detect/hog/hog.h"

#include "dsv/detect/hog/window_scores.h"
#include "dsv/detect/scanning_detector.h"
#include "dsv/detect/suppress.h"
#include "dsv/support/parallel.h"

namespace dsv::hog {
namespace {

constexpr double kScaleStep = 1.05;
constexpr int kPersonHeight = 96;
constexpr double kPersonAspect = 0.41;
constexpr double kMaxOverlap = 0.65;
constexpr float kDefaultThreshold = -0.5F;

Box person_in(const Window& window) {
  Box box{.x = static_cast<float>(window.x),
          .y = static_cast<float>(window.y) + (kWindow.height - kPersonHeight) / 2.0F,
          .width = kWindow.width,
          .height = kPersonHeight,
          .score = window.score};
  set_aspect(box, kPersonAspect);
  return box;
}

class HogDetector : public ScanningDetector {
 public:
  explicit HogDetector(const DetectorSettings& settings)
      : ScanningDetector(settings, kPersonHeight) {}

 private:
  Boxes scan(const RgbImage& image) override {
    const std::vector<Size> levels = pyramid(image.size());
    const float threshold = settings().threshold.value_or(kDefaultThreshold);
    std::vector<std::vector<Window>> windows(levels.size());
    parallel_for(levels.size(), settings().threads,
                 [&](size_t i) { windows[i] = score_windows(image, levels[i], threshold); });

    Boxes found;
    for (size_t i = 0; i < levels.size(); ++i) {
      Boxes people(windows[i].size());
      std::ranges::transform(windows[i], people.begin(), person_in);
      std::ranges::copy(rescale(people, levels[i], image.size()), std::back_inserter(found));
    }
    return suppress_overlaps(std::move(found), kMaxOverlap);
  }
};

}  // namespace

std::vector<Size> pyramid(Size image) {
  std::vector<Size> levels;
  double scale = 1;
  for (Size level = image; level.width >= kWindow.width && level.height >= kWindow.height;
       level = image.divided_by(scale *= kScaleStep)) {
    levels.push_back(level);
  }
  return levels;
}

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings) {
  return std::make_unique<HogDetector>(settings);
}

}  // namespace dsv::hog
