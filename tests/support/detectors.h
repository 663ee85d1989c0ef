#pragma once

#include <opencv2/dpm.hpp>

#include "dsv/image/planes.h"
#include "support/harness.h"

namespace dsv::test {

// Index 100 of the PETS footage, with seven people.
inline const cv::Mat3b& frame_100() {
  static const cv::Mat3b frame = footage(101).back();
  return frame;
}

inline std::unique_ptr<Detector> make_named(std::string_view name, DetectorSettings settings = {}) {
  const DetectorKind& kind = find_detector(name);
  settings.model = resolve_model(kind, settings.model);
  return kind.make(settings);
}

inline cv::Mat1d to_mat(const Planes& planes, int channel) {
  cv::Mat1d values(planes.size().height, planes.size().width);
  for (int y = 0; y < values.rows; ++y) std::copy_n(planes.row(y)[channel], values.cols, values[y]);
  return values;
}

// The same model, converted for cv::dpm.
inline fs::path opencv_dpm_model(std::string_view name) {
  if (name == "latsvm-inria") return fs::path(footage_path()).replace_filename("inriaperson.xml");
  return published_path(find_detector(name)).replace_filename("for-opencv-dpm.xml");
}

inline cv::Ptr<cv::dpm::DPMDetector> opencv_dpm(std::string_view name) {
  return cv::dpm::DPMDetector::create({opencv_dpm_model(name).string()});
}

}  // namespace dsv::test
