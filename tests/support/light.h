#pragma once

#include <cmath>

#include "support/pictures.h"

namespace dsv::test {

// IEC 61966-2-1, between levels from 0 to 255 and light from 0 to 1.
inline double srgb_light(double level) {
  return level <= 10.31475 ? level / 3294.6 : std::pow((level + 14.025) / 269.025, 2.4);
}

inline double srgb_level(double light) {
  return light <= 0.0031308 ? std::max(0.0, 3294.6 * light)
                            : 269.025 * std::pow(std::min(light, 1.0), 1 / 2.4) - 14.025;
}

inline cv::Mat3d mapped(const cv::Mat3d& values, const std::function<double(double)>& map) {
  cv::Mat1d result = values.clone().reshape(1);
  for (double& value : result) value = map(value);
  return result.reshape(3);
}

// As the distortions of light take it: in whole levels.
inline cv::Mat3d light_of(const Picture& picture) {
  return mapped(picture.rgb(), [](double level) { return srgb_light(std::round(level)); });
}

}  // namespace dsv::test
