#include "dsv/train/people.h"

#include <random>

#include "dsv/image/resize.h"

namespace dsv::training {
namespace {

constexpr double kPersonHeight = 96;

RgbImage resized(const RgbImage& image, Size size) {
  RgbImage result;
  resize_bilinear(image, {std::max(size.width, 1), std::max(size.height, 1)}, result);
  return result;
}

RgbImage centre_of(const RgbImage& image, Size part, bool mirrored) {
  const Size size = image.size();
  RgbImage crop;
  crop.reshape(part);
  for (int channel = 0; channel < 3; ++channel) {
    for (int y = 0; y < part.height; ++y) {
      const uint8_t* const from =
          image.row(channel, std::clamp(y + (size.height - part.height) / 2, 0, size.height - 1));
      for (int x = 0; x < part.width; ++x) {
        crop.row(channel, y)[mirrored ? part.width - 1 - x : x] =
            from[std::clamp(x + (size.width - part.width) / 2, 0, size.width - 1)];
      }
    }
  }
  return crop;
}

}  // namespace

std::vector<RgbImage> person_crops(RgbImage picture, double share, double scale_step,
                                   unsigned seed) {
  const auto reduction = [&] { return share * picture.size().height / kPersonHeight; };
  // One bilinear step of more than 2 would alias.
  while (reduction() > 2) picture = resized(picture, picture.size().divided_by(2));
  // Of a very wide picture, only the middle can matter.
  if (const int height = picture.size().height; picture.size().width > 2 * height) {
    picture = centre_of(picture, {2 * height, height}, false);
  }

  std::mt19937 random(seed);
  std::vector<RgbImage> crops;
  for (const bool soft : {false, true}) {
    for (const bool mirrored : {false, true}) {
      const double between_levels = std::ldexp(static_cast<double>(random()), -32) - 0.5;
      const Size size =
          picture.size().divided_by(reduction() * std::pow(scale_step, between_levels));
      const RgbImage scaled =
          soft ? resized(resized(picture, size.divided_by(2)), size) : resized(picture, size);
      crops.push_back(centre_of(scaled, kCrop, mirrored));
    }
  }
  return crops;
}

}  // namespace dsv::training
