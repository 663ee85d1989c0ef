#include "dsv/distort/defocus.h"

#include <gtest/gtest.h>

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "dsv/distort/disc.h"
#include "support/light.h"

namespace dsv::test {
namespace {

// From thin upright slices of each pixel.
cv::Mat1d disc_by_slices(double radius) {
  constexpr int kSlices = 2000;
  const int reach = static_cast<int>(radius) + 1;
  cv::Mat1d disc(2 * reach + 1, 2 * reach + 1, 0.0);
  for (int slice = 0; slice < disc.cols * kSlices; ++slice) {
    const double x = (slice + 0.5) / kSlices - 0.5 - reach;
    const double height = std::sqrt(std::max(0.0, radius * radius - x * x));
    for (int y = -reach; y <= reach; ++y) {
      disc(y + reach, slice / kSlices) +=
          std::max(0.0, std::min(y + 0.5, height) - std::max(y - 0.5, -height));
    }
  }
  return disc / cv::sum(disc)[0];
}

cv::Mat3d by_definition(const Picture& picture, const cv::Mat1d& disc) {
  cv::Mat3d light;
  cv::filter2D(light_of(picture), light, -1, disc, {-1, -1}, 0, cv::BORDER_REFLECT);
  return mapped(light, srgb_level);
}

Picture blurred(Picture picture, double radius) {
  RgbImage scratch;
  defocus(picture.view(), {radius}, scratch);
  return picture;
}

// Rounding, and the tenth of a level that the table may add.
constexpr double kWorstError = 0.6;

TEST(Defocus, EqualsTheDefinitionInEveryFormatAndAlikeOnEachTarget) {
  const cv::Mat1d disc = disc_by_slices(2.7);
  for (const std::string& format : all_formats()) {
    for (const Size size : {Size{131, 9}, Size{70, 8}}) {
      SCOPED_TRACE(format + " " + size.text());
      const Picture input = Picture::random(format, size, 5);
      const Picture result = blurred(input, 2.7);
      const cv::Mat3d expected = by_definition(input, disc);
      if (input.is_yuv()) {
        EXPECT_LE(distance(result, Picture::from_rgb(format, expected)), 1);
      } else {
        EXPECT_LT(cv::norm(result.rgb(), expected, cv::NORM_INF), kWorstError);
      }
      for_each_target([&] { EXPECT_EQ(blurred(input, 2.7).bytes(), result.bytes()); });
    }
  }
}

TEST(Defocus, EqualsTheDefinitionAtAnyRadiusAndSize) {
  for (const double radius : {0.51, 0.71, 1.0, 1.5, 2.5, 8.0, 16.5, 17.2, 70.0}) {
    const cv::Mat1d disc = disc_by_slices(radius);
    for (const Size size : {Size{1, 1}, Size{2, 45}, Size{41, 39}, Size{1300, 3}}) {
      SCOPED_TRACE(fmt::format("radius {} on {}", radius, size.text()));
      // Points of light in the dark show each weight, and any error that highlights leave behind.
      Picture input = Picture::random("RGB", size);
      for (int i = 0; i < size.area(); ++i) {
        uint8_t& red = input.at(0, i % size.width, i / size.width);
        red = red > 252 ? 255 : red % 3;
      }
      const cv::Mat3d expected = by_definition(input, disc);
      for_each_target([&] {
        EXPECT_LT(cv::norm(blurred(input, radius).rgb(), expected, cv::NORM_INF), kWorstError);
      });
    }
  }
}

TEST(Defocus, HasADiscOfTheRightArea) {
  for (int eighths = 5; eighths <= 8 * Defocus::kMaxRadius; eighths += 1 + eighths / 100) {
    const double radius = eighths / 8.0;
    EXPECT_NEAR(Disc(radius).area, std::numbers::pi * radius * radius, 1e-3) << radius;
  }
}

TEST(Defocus, AtTheLargestRadiusLeavesASmallFramesMeanLight) {
  const Picture input = Picture::random("GRAY8", {9, 7});
  const double mean = srgb_level(cv::mean(light_of(input))[0]);
  const cv::Mat3d result = blurred(input, Defocus::kMaxRadius).rgb();
  EXPECT_LT(cv::norm(result - cv::Scalar::all(mean), cv::NORM_INF), kWorstError);
}

TEST(Defocus, LeavesAlphaAndPaddingAlone) {
  for (const char* format : {"RGBA", "ARGB"}) {
    Picture input = Picture::random(format, {45, 3}, 7);
    for (int i = 0; i < 45 * 3 * 3; ++i) input.at(i % 3, i / 3 % 45, i / 135) = 77;
    EXPECT_EQ(blurred(input, 3).bytes(), input.bytes()) << format;
  }
}

}  // namespace
}  // namespace dsv::test
