#pragma once

#include "dsv/detect/detector.h"

namespace dsv::c4 {

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings);

}  // namespace dsv::c4
