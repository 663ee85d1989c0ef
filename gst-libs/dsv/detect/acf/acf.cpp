#include "dsv/detect/acf/acf.h"

#include "dsv/detect/acf/cascade.h"
#include "dsv/detect/acf/pyramid.h"
#include "dsv/detect/scanning_detector.h"
#include "dsv/support/parallel.h"

namespace dsv::acf {
namespace {

constexpr float kInriaLeafOffset = 0.01F;
constexpr float kCaltechLeafOffset = -0.005F;

class AcfDetector : public ScanningDetector {
 public:
  AcfDetector(Model model, const DetectorSettings& settings)
      : ScanningDetector(settings, static_cast<float>(std::ldexp(model.person_height,
                                                                 -model.pyramid.enlarged_octaves))),
        model_(std::move(model)),
        threshold_(settings.threshold.value_or(model_.rejection)) {}

 private:
  Boxes scan(const RgbImage& image) override {
    if (!pyramid_ || pyramid_->image_size() != image.size()) {
      cascade_.reset();
      pyramid_.emplace(model_, image.size());
    }
    const std::vector<Pyramid::Level>& levels = pyramid_->levels();
    if (levels.empty()) return {};
    // Nothing below the rejection survives, so a lower threshold has to move that too.
    if (!cascade_)
      cascade_.emplace(model_, pyramid_->largest().width, std::min(threshold_, model_.rejection));

    std::vector<Boxes> found(levels.size());
    pyramid_->visit(image, settings().threads, [&](size_t i, const Planes& channels) {
      for (const Window& window : cascade_->scan(channels, pyramid_->padded(levels[i]))) {
        if (window.score >= threshold_) found[i].push_back(person_in(window, levels[i]));
      }
    });
    return suppress_overlaps(joined(std::move(found)), model_.max_overlap, model_.overlap_of);
  }

  Box person_in(const Window& window, const Pyramid::Level& level) const {
    const int shrink = model_.channels.shrink;
    const Size padding = model_.pyramid.padding;
    const Size image = pyramid_->image_size();
    const double left =
        window.x - padding.width + (model_.window.width - model_.person_width / shrink) / 2;
    const double top =
        window.y - padding.height + (model_.window.height - model_.person_height / shrink) / 2;
    return {static_cast<float>(left * image.width / level.cells.width),
            static_cast<float>(top * image.height / level.cells.height),
            static_cast<float>(model_.person_width / level.scale),
            static_cast<float>(model_.person_height / level.scale), window.score};
  }

  Model model_;
  float threshold_;
  std::optional<Pyramid> pyramid_;
  std::optional<Cascade> cascade_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(Model model, const DetectorSettings& settings) {
  return std::make_unique<AcfDetector>(std::move(model), settings);
}

std::unique_ptr<Detector> make_inria_detector(const DetectorSettings& settings) {
  return make_detector(read_model(settings.model, kInriaLeafOffset), settings);
}

std::unique_ptr<Detector> make_caltech_detector(const DetectorSettings& settings) {
  return make_detector(read_model(settings.model, kCaltechLeafOffset), settings);
}

}  // namespace dsv::acf
