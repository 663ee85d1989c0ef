#pragma once

#include <vector>

#include "dsv/detect/detector.h"

namespace dsv::hog {

// The sizes that cv::HOGDescriptor::detectMultiScale scans at a step of 1.05, largest first.
std::vector<Size> pyramid(Size image);

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings);

}  // namespace dsv::hog
