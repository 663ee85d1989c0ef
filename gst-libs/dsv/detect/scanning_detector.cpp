#include "dsv/detect/scanning_detector.h"

#include "dsv/image/resize.h"

namespace dsv {

float ScanningDetector::smallest_height() const {
  return settings_.min_height > 0 ? static_cast<float>(settings_.min_height) : model_height_;
}

Boxes ScanningDetector::detect(const RgbImage& image) {
  if (settings_.min_height == 0) return scan(image);
  const Size size = image.size().divided_by(settings_.min_height / double{model_height_});
  if (std::max(size.width, size.height) > kMaxFrameSide) {
    throw Error(
        "min-height={} would enlarge a {} frame to {}, past the limit of {} a side; "
        "raise min-height",
        settings_.min_height, image.size().text(), size.text(), kMaxFrameSide);
  }
  if (size.empty()) return {};
  if (size == image.size()) return scan(image);
  resize_bilinear(image, size, scaled_, settings_.threads);
  return rescale(scan(scaled_), size, image.size());
}

}  // namespace dsv
