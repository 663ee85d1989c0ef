#include "dsv/detect/hog/hog.h"

#include <cmath>

#include "dsv/detect/hog/window_scores.h"
#include "dsv/detect/suppress.h"
#include "dsv/image/resize.h"
#include "dsv/support/parallel.h"

namespace dsv::hog {
namespace {

constexpr double kScaleStep = 1.05;
constexpr int kPersonHeight = 96;
constexpr double kPersonAspect = 0.41;
constexpr double kMaxOverlap = 0.65;
constexpr float kDefaultThreshold = -0.5F;

Size divide(Size size, double divisor) {
  return {static_cast<int>(std::lrint(size.width / divisor)),
          static_cast<int>(std::lrint(size.height / divisor))};
}

Box person_in(const Window& window) {
  Box box{.x = static_cast<float>(window.x),
          .y = static_cast<float>(window.y) + (kWindow.height - kPersonHeight) / 2.0F,
          .width = kWindow.width,
          .height = kPersonHeight,
          .score = window.score};
  set_aspect(box, kPersonAspect);
  return box;
}

class HogDetector : public Detector {
 public:
  explicit HogDetector(const DetectorSettings& settings) : settings_(settings) {}

  float smallest_height() const override {
    return static_cast<float>(settings_.min_height > 0 ? settings_.min_height : kPersonHeight);
  }

  Boxes detect(const RgbImage& image) override {
    const Size base_size = divide(image.size(), double{smallest_height()} / kPersonHeight);
    if (std::max(base_size.width, base_size.height) > kMaxFrameSide) {
      throw Error(
          "min-height={} would enlarge a {} frame to {}, past the limit of {} a side; "
          "raise min-height",
          settings_.min_height, image.size().text(), base_size.text(), kMaxFrameSide);
    }
    const std::vector<Size> levels = pyramid(base_size);
    if (levels.empty()) return {};
    if (base_size != image.size()) resize_bilinear(image, base_size, scaled_);
    const RgbImage& base = base_size != image.size() ? scaled_ : image;

    const float threshold = settings_.threshold.value_or(kDefaultThreshold);
    std::vector<std::vector<Window>> windows(levels.size());
    parallel_for(levels.size(), settings_.threads,
                 [&](size_t i) { windows[i] = score_windows(base, levels[i], threshold); });

    Boxes found;
    for (size_t i = 0; i < levels.size(); ++i) {
      Boxes people(windows[i].size());
      std::ranges::transform(windows[i], people.begin(), person_in);
      std::ranges::copy(rescale(people, levels[i], image.size()), std::back_inserter(found));
    }
    return suppress_overlaps(std::move(found), kMaxOverlap);
  }

 private:
  DetectorSettings settings_;
  RgbImage scaled_;
};

}  // namespace

std::vector<Size> pyramid(Size image) {
  std::vector<Size> levels;
  double scale = 1;
  for (Size level = image; level.width >= kWindow.width && level.height >= kWindow.height;
       level = divide(image, scale *= kScaleStep)) {
    levels.push_back(level);
  }
  return levels;
}

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings) {
  return std::make_unique<HogDetector>(settings);
}

}  // namespace dsv::hog
