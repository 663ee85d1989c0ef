#pragma once

#include "dsv/detect/detector.h"

namespace dsv::network {

std::unique_ptr<Detector> make_onnx_detector(const DetectorSettings& settings);
// The model is a .weights file, with a .cfg of the same name beside it.
std::unique_ptr<Detector> make_darknet_detector(const DetectorSettings& settings);

}  // namespace dsv::network
