#include <array>

#include "dsv/detect/detector.h"
#include "dsv/detect/hog/hog.h"
#include "dsv/support/lookup.h"

namespace dsv {

std::span<const DetectorKind> detector_kinds() {
  static constexpr std::array kKinds{
      DetectorKind{"hog", "Dalal and Triggs's HOG with OpenCV's people weights; 96 px model",
                   hog::make_detector, nullptr, OwnModel::kRefused},
  };
  return kKinds;
}

const DetectorKind& find_detector(std::string_view name) {
  return find_by_name(detector_kinds(), name, "detector");
}

}  // namespace dsv
