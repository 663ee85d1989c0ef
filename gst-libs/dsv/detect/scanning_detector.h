#pragma once

#include "dsv/detect/detector.h"

namespace dsv {

// A detector that slides a window of fixed size over a pyramid. It meets `min_height` by scaling
// the frame before the scan.
class ScanningDetector : public Detector {
 public:
  Boxes detect(const RgbImage& image) final;
  float smallest_height() const override;

 protected:
  // `model_height` is that of the person in the window, as in the paper's Table II.
  ScanningDetector(DetectorSettings settings, float model_height)
      : settings_(std::move(settings)), model_height_(model_height) {}

  // As detect(), at the image's own scale. The image may be smaller than the window.
  virtual Boxes scan(const RgbImage& image) = 0;

  const DetectorSettings& settings() const { return settings_; }

 private:
  DetectorSettings settings_;
  float model_height_;
  RgbImage scaled_;
};

}  // namespace dsv
