// Exposure and shot noise.

#include <gtest/gtest.h>

#include "dsv/distort/brightness.h"
#include "dsv/distort/noise.h"
#include "support/light.h"

namespace dsv::test {
namespace {

Picture exposed(Picture picture, const Brightness& brightness) {
  change_brightness(picture.view(), brightness);
  return picture;
}

Picture noisy(Picture picture, const Noise& noise, int frame = 1) {
  add_noise(picture.view(), noise, frame);
  return picture;
}

TEST(Exposure, MultipliesLightInEveryFormatAndAlikeOnEachTarget) {
  for (const std::string& format : all_formats()) {
    for (const Brightness& brightness : {Brightness{1, 0, -1},
                                         {1, 0, -5},
                                         {1, 0, 0.7},
                                         {1, 0, -16},
                                         {0.8, 0.1, 1},
                                         {1.5, -0.1, -2.5}}) {
      for (const Size size : {Size{131, 7}, Size{70, 4}}) {
        SCOPED_TRACE(fmt::format("{} {} at {} stops", format, size.text(), brightness.exposure));
        const Picture input = Picture::random(format, size, 5);
        const Picture result = exposed(input, brightness);
        const cv::Mat3d expected = mapped(light_of(input), [&](double light) {
          const double level = srgb_level(light * std::exp2(brightness.exposure));
          return std::clamp(brightness.gain * level + 255 * brightness.offset, 0.0, 255.0);
        });
        if (input.is_yuv()) {
          EXPECT_LE(distance(result, Picture::from_rgb(format, expected)), 1);
        } else {
          EXPECT_LT(cv::norm(result.rgb(), expected, cv::NORM_INF), 0.501);
        }
        for_each_target([&] { EXPECT_EQ(exposed(input, brightness).bytes(), result.bytes()); });
      }
    }
  }
}

TEST(ShotNoise, IsGaussianInLightWithAVarianceInProportionToIt) {
  for (const double shot : {0.02, 0.3}) {
    for (const uint8_t level : {0, 2, 12, 60, 128, 250}) {
      const Picture result = noisy(Picture::flat("RGB", {256, 256}, cv::Vec3b::all(level)),
                                   {.seed = level, .shot = shot});
      std::array<double, 256> shares{};
      for (const uint8_t value : result.bytes()) shares[value] += 1.0 / (3 * 256 * 256);
      const double light = srgb_light(level);
      const auto share_below = [&](double edge) {
        return std::erfc((light - srgb_light(edge)) / (shot * std::sqrt(2 * light))) / 2;
      };
      double so_far = 0;
      for (int value = 0; value < 255; ++value) {
        so_far += shares[value];
        // The table can move a boundary between levels by a twentieth of one.
        ASSERT_GT(so_far, share_below(value + 0.45) - 0.004) << shot << " at " << int{level};
        ASSERT_LT(so_far, share_below(value + 0.55) + 0.004) << shot << " at " << int{level};
      }
    }
  }
}

TEST(ShotNoise, AddsToSigmaAndIsIndependentOfItAndOfOtherFrames) {
  const Picture grey = Picture::flat("RGB", {256, 256}, {128, 128, 128});
  const auto change = [&](const Noise& noise, int frame = 1) -> cv::Mat {
    return noisy(grey, noise, frame).rgb() - grey.rgb();
  };
  const cv::Mat shot = change({.shot = 0.05});
  const cv::Mat even = change({.sigma = 0.03});
  EXPECT_EQ(cv::norm(change({.sigma = 0.03, .shot = 0.05}), shot + even), 0);
  for (const cv::Mat& other :
       {even, change({.shot = 0.05}, 2), change({.seed = 1, .shot = 0.05})}) {
    EXPECT_NEAR(shot.dot(other) / cv::norm(shot) / cv::norm(other), 0, 0.012);
  }
}

TEST(ShotNoise, IsTheSameInEveryFormatAndOnEachTarget) {
  constexpr Noise kNoise{0.01, 7, 0.1};
  for (const std::string& format : all_formats()) {
    for (const Size size : {Size{131, 7}, Size{70, 4}}) {
      SCOPED_TRACE(format + " " + size.text());
      // Colours that YUV gives back without clipping.
      const cv::Mat3d colours = Picture::random("RGB", size).rgb() / 4 + cv::Scalar(60, 90, 120);
      const Picture input = Picture::from_rgb(format, colours, 5);
      const Picture result = noisy(input, kNoise);
      const Picture as_rgb = noisy(Picture::from_rgb("RGB", input.rgb()), kNoise);
      if (format == "GRAY8") {
        EXPECT_EQ(cv::norm(result.component(0), as_rgb.component(0)), 0);
      } else if (size.width % 2 == 0 || !input.is_yuv()) {
        EXPECT_LE(distance(result, Picture::from_rgb(format, as_rgb.rgb())),
                  input.is_yuv() ? 1 : 0);
      } else {
        // Chroma at an odd edge also takes the noise of pixels beyond it.
        EXPECT_LE(cv::norm(result.component(0),
                           Picture::from_rgb(format, as_rgb.rgb()).component(0), cv::NORM_INF),
                  1);
      }
      for_each_target([&] { EXPECT_EQ(noisy(input, kNoise).bytes(), result.bytes()); });
    }
  }
}

}  // namespace
}  // namespace dsv::test
