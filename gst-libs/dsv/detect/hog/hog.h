#pragma once

#include <functional>
#include <vector>

#include "dsv/detect/detector.h"
#include "dsv/detect/hog/window_scores.h"

namespace dsv::hog {

inline constexpr double kScaleStep = 1.05;

// The sizes that cv::HOGDescriptor::detectMultiScale scans at that step, largest first.
std::vector<Size> pyramid(Size image);

// Gives a level's windows that are to be reported, as score_windows() does. Threads share it.
using LevelScorer = std::function<std::vector<Window>(const RgbImage& image, Size level)>;

// HOG's pyramid, boxes and suppression around any score of its window.
std::unique_ptr<Detector> make_window_detector(const DetectorSettings& settings,
                                               LevelScorer scorer);

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings);

}  // namespace dsv::hog
