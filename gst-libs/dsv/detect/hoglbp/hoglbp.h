#pragma once

#include "dsv/detect/detector.h"

namespace dsv::hoglbp {

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings);

}  // namespace dsv::hoglbp
