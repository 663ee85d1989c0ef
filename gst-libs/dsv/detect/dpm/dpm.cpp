#include "dsv/detect/dpm/dpm.h"

#include "dsv/detect/scanning_detector.h"
#include "dsv/detect/suppress.h"

namespace dsv::dpm {
namespace {

constexpr double kMaxOverlap = 0.5;
// The INRIA model's own threshold ends its curve well before 1 FPPI.
constexpr float kHighestDefaultThreshold = -1.0F;

// With the published models, these give the heights of the paper's Table II: 80 and 96.
constexpr float kVocPersonShare = 1;
constexpr float kInriaPersonShare = 0.8F;

float mean_root_height(const Model& model) {
  int cells = 0;
  for (const Component& component : model.components)
    cells += model.roots[component.root.filter].size.height;
  return static_cast<float>(cells * model.cell) / static_cast<float>(model.components.size());
}

// The extra octave would find people of half the height that was asked for, at four times the cost.
void drop_extra_octave(Model& model) {
  if (!std::exchange(model.extra_octave, false)) return;
  for (Component& component : model.components)
    component.bias_by_octave.erase(component.bias_by_octave.begin());
}

class DpmDetector : public ScanningDetector {
 public:
  DpmDetector(Model model, const DetectorSettings& settings, float person_share)
      : ScanningDetector(settings, person_share * mean_root_height(model)),
        model_(std::move(model)) {
    if (settings.min_height > 0) drop_extra_octave(model_);
  }

  float smallest_height() const override {
    return ScanningDetector::smallest_height() / (model_.extra_octave ? 2.0F : 1.0F);
  }

 private:
  Boxes scan(const RgbImage& image) override {
    if (!pyramid_ || pyramid_->image_size() != image.size()) pyramid_.emplace(model_, image.size());
    const float threshold =
        settings().threshold.value_or(std::min(model_.threshold, kHighestDefaultThreshold));
    Boxes people = pyramid_->match(image, threshold, settings().threads, [&](const Match& match) {
      return refine(model_, match, image.size());
    });
    return suppress_overlaps(std::move(people), kMaxOverlap, OverlapOf::kWeaker);
  }

  Model model_;
  std::optional<Pyramid> pyramid_;
};

}  // namespace

Box refine(const Model& model, const Match& match, Size image) {
  Box box = clipped(match.root, image);
  const auto& edge_weights = model.components[match.component].edge_weights;
  // The authors measure between the first and the last pixel.
  const double width = box.width - 1;
  const double height = box.height - 1;
  if (edge_weights.front().empty() || width <= 0 || height <= 0) return box;

  std::array<double, 4> moves{};
  for (size_t edge = 0; edge < moves.size(); ++edge) {
    auto weight = edge_weights[edge].begin();
    const auto follow = [&](const Box& filter) {
      moves[edge] += *weight++ * (filter.x + filter.right() - box.x - box.right()) / 2 / width;
      moves[edge] += *weight++ * (filter.y + filter.bottom() - box.y - box.bottom()) / 2 / height;
    };
    follow(match.root);
    std::ranges::for_each(match.parts, follow);
    moves[edge] = (moves[edge] + *weight) * (edge % 2 == 0 ? width : height);
  }
  box.x += static_cast<float>(moves[0]);
  box.y += static_cast<float>(moves[1]);
  box.width += static_cast<float>(moves[2] - moves[0]);
  box.height += static_cast<float>(moves[3] - moves[1]);
  return clipped(box, image);
}

std::unique_ptr<Detector> make_voc_detector(const DetectorSettings& settings) {
  return std::make_unique<DpmDetector>(read_model(settings.model), settings, kVocPersonShare);
}

std::unique_ptr<Detector> make_inria_detector(const DetectorSettings& settings) {
  return std::make_unique<DpmDetector>(read_model(settings.model), settings, kInriaPersonShare);
}

}  // namespace dsv::dpm
