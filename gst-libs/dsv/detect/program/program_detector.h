#pragma once

#include "dsv/detect/detector.h"

namespace dsv::program {

// The user's program, which starts at the first frame. docs/own-detectors.md has the protocol.
std::unique_ptr<Detector> make_detector(const DetectorSettings& settings);

}  // namespace dsv::program
