#include "dsv/detect/hog/hog.h"

#include "dsv/detect/scanning_detector.h"
#include "dsv/detect/suppress.h"
#include "dsv/support/parallel.h"

namespace dsv::hog {
namespace {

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

class WindowDetector : public ScanningDetector {
 public:
  WindowDetector(const DetectorSettings& settings, LevelScorer scorer)
      : ScanningDetector(settings, kPersonHeight), scorer_(std::move(scorer)) {}

 private:
  Boxes scan(const RgbImage& image) override {
    const std::vector<Size> levels = pyramid(image.size());
    std::vector<std::vector<Window>> windows(levels.size());
    parallel_for(levels.size(), settings().threads,
                 [&](size_t i) { windows[i] = scorer_(image, levels[i]); });

    Boxes found;
    for (size_t i = 0; i < levels.size(); ++i) {
      Boxes people(windows[i].size());
      std::ranges::transform(windows[i], people.begin(), person_in);
      std::ranges::copy(rescale(people, levels[i], image.size()), std::back_inserter(found));
    }
    return suppress_overlaps(std::move(found), kMaxOverlap);
  }

  LevelScorer scorer_;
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

std::unique_ptr<Detector> make_window_detector(const DetectorSettings& settings,
                                               LevelScorer scorer) {
  return std::make_unique<WindowDetector>(settings, std::move(scorer));
}

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings) {
  const float threshold = settings.threshold.value_or(kDefaultThreshold);
  return make_window_detector(settings, [threshold](const RgbImage& image, Size level) {
    return score_windows(image, level, threshold);
  });
}

}  // namespace dsv::hog
