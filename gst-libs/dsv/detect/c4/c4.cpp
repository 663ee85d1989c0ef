#include "dsv/detect/c4/c4.h"

#include "dsv/detect/c4/kernel_stage.h"
#include "dsv/detect/c4/linear_stage.h"
#include "dsv/detect/c4/merge.h"
#include "dsv/detect/scanning_detector.h"
#include "dsv/support/parallel.h"

namespace dsv::c4 {
namespace {

// What a person of the training set measures from head to foot, of the window's 108 px.
constexpr float kPersonHeight = 100;
constexpr double kPersonAspect = 0.41;
constexpr float kDefaultThreshold = -5;

Box box_of(const Window& window) {
  return {static_cast<float>(window.x), static_cast<float>(window.y), kWindow.width, kWindow.height,
          window.score};
}

void shrink_to_person(Box& box) {
  const float height = box.height * kPersonHeight / kWindow.height;
  box.y += (box.height - height) / 2;
  box.height = height;
  set_aspect(box, kPersonAspect);
}

class C4Detector : public ScanningDetector {
 public:
  C4Detector(const DetectorSettings& settings, std::span<const trained::Filter> filters)
      : ScanningDetector(settings, kWindow.height), linear_(filters[0]), kernel_(filters[1]) {}

  float smallest_height() const override {
    return ScanningDetector::smallest_height() * kPersonHeight / kWindow.height;
  }

 private:
  Boxes scan(const RgbImage& image) override {
    take_census(image, levels_, settings().threads);
    const std::vector<Strip> strips = strips_of(levels_);
    std::vector<Boxes> by_strip(strips.size());
    parallel_for(strips.size(), settings().threads,
                 [&](size_t i) { by_strip[i] = scan_strip(strips[i], image.size()); });

    Boxes windows;
    for (const Boxes& some : by_strip) windows.insert(windows.end(), some.begin(), some.end());
    Boxes people = merge(std::move(windows));
    const float threshold = settings().threshold.value_or(kDefaultThreshold);
    std::erase_if(people, [&](const Box& box) { return box.score < threshold; });
    std::ranges::for_each(people, shrink_to_person);
    return people;
  }

  Boxes scan_strip(Strip strip, Size image) const {
    const CensusLevel& level = levels_[strip.level];
    const std::vector<Window> windows =
        kernel_.rescore(level, linear_.candidates(level, strip), kLowestWindowScore);
    Boxes boxes(windows.size());
    std::ranges::transform(windows, boxes.begin(), box_of);
    return rescale(std::move(boxes), level.size, image);
  }

  LinearStage linear_;
  KernelStage kernel_;
  std::vector<CensusLevel> levels_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings) {
  return std::make_unique<C4Detector>(settings,
                                      trained::load(kSchema, settings.model, trained::kBuiltInC4));
}

}  // namespace dsv::c4
