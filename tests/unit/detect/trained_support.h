// What the tests of the trained detectors share.

#pragma once

#include <gtest/gtest.h>

#include <random>

#include "dsv/detect/trained/model_file.h"
#include "support/harness.h"

namespace dsv::test {

inline const cv::Mat3b& street() {
  static const cv::Mat3b frame = footage(101).back();
  return frame;
}

// A piece of street with a person in it, noise, few grey levels with many ties, and no detail.
inline std::vector<cv::Mat3b> hard_pictures(Size size) {
  const cv::Mat3b piece = street()({330, 160, size.width, size.height}).clone();
  return {piece, Picture::random("RGB", size).rgb(), piece / 40,
          cv::Mat3b(size.height, size.width, {90, 90, 90})};
}

inline trained::Filter random_filter(trained::FilterShape shape, float scale) {
  std::mt19937 random(shape.length);
  trained::Filter filter{.scale = scale, .bias = 0.25F};
  std::generate_n(std::back_inserter(filter.weights), shape.length, [&] {
    return static_cast<int>(random() % (2 * shape.max_weight + 1)) - shape.max_weight;
  });
  return filter;
}

}  // namespace dsv::test
