#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <opencv2/imgproc.hpp>
#include <random>
#include <set>

#include "dsv/image/fidelity.h"
#include "dsv/image/resize.h"
#include "support/pictures.h"

namespace dsv::test {
namespace {

constexpr std::array kAwkwardSizes{Size{1, 1}, Size{2, 3}, Size{67, 5}, Size{259, 4}};

cv::Mat3b random_rgb(Size size) {
  cv::Mat3b rgb(size.height, size.width);
  cv::RNG(7).fill(rgb, cv::RNG::UNIFORM, 0, 256);
  return rgb;
}

TEST(Targets, AreReallySwitched) {
  std::set<size_t> used;
  size_t visits = 0;
  for_each_target([&] {
    RgbImage image;
    read_rgb(Picture::random("I420", {4, 4}).view(), image);
    used.insert(hwy::GetChosenTarget().GetIndex());
    ++visits;
  });
  EXPECT_GE(visits, 2);
  EXPECT_EQ(used.size(), visits);
}

TEST(ReadRgb, FollowsTheStandardsInEveryFormat) {
  for_each_target([] {
    for (const std::string& format : all_formats()) {
      for (const Size size : kAwkwardSizes) {
        for (const char* colorimetry : {"bt601", "bt709", "1:4:0:0"}) {
          Picture picture = Picture::random(format, size, 5);
          if (picture.is_yuv()) picture.set_colorimetry(colorimetry);
          RgbImage image;
          read_rgb(picture.view(), image);
          cv::Mat3d actual;
          to_mat(image).convertTo(actual, CV_64F);
          EXPECT_LT(cv::norm(actual, picture.rgb(), cv::NORM_INF), 0.56)
              << format << " " << size.text() << " " << colorimetry;
        }
      }
    }
  });
}

TEST(ReadRgb, AgreesWithOpenCv) {
  Picture picture = Picture::from_rgb("I420", random_rgb({64, 48}));
  cv::Mat3b expected;
  cv::cvtColor(cv::Mat(picture.bytes()).reshape(1, 72), expected, cv::COLOR_YUV2RGB_I420);
  RgbImage image;
  read_rgb(picture.view(), image);
  EXPECT_LE(cv::norm(to_mat(image), expected, cv::NORM_INF), 1);
}

TEST(WriteRgb, FollowsTheStandardsInEveryFormat) {
  for_each_target([] {
    for (const std::string& format : all_formats()) {
      for (const Size size : kAwkwardSizes) {
        if (format == "GRAY8") continue;
        Picture picture(format, size, 3);
        write_rgb(to_image(random_rgb(size)), picture.view());
        EXPECT_LE(distance(picture, Picture::from_rgb(format, random_rgb(size))),
                  picture.is_yuv() ? 1 : 0)
            << format << " " << size.text();
      }
    }
  });
}

TEST(Resize, EqualsOpenCvAtAnyScale) {
  for_each_target([] {
    std::mt19937 generator(3);
    const auto side = [&](int most) { return 1 + static_cast<int>(generator() % most); };
    for (int round = 0; round < 150; ++round) {
      const cv::Mat3b source = random_rgb({side(900), side(20)});
      const Size size{side(round % 2 == 0 ? 1000 : 90), side(20)};
      cv::Mat3b expected;
      cv::resize(source, expected, {size.width, size.height}, 0, 0, cv::INTER_LINEAR_EXACT);
      RgbImage resized;
      resize_bilinear(to_image(source), size, resized);
      ASSERT_EQ(cv::norm(to_mat(resized), expected, cv::NORM_INF), 0)
          << source.size() << " to " << size.text();
    }
  });
}

TEST(Fidelity, AgreesWithOpenCv) {
  for_each_target([] {
    for (const char* format : {"I420", "YUY2", "UYVY", "GRAY8", "BGRx"}) {
      Picture clean = Picture::random(format, {131, 33}, 0, 1);
      Picture distorted = Picture::random(format, {131, 33}, 9, 2);
      const Fidelity::Totals totals = Fidelity().compare(clean.view(), distorted.view());
      EXPECT_NEAR(totals.rgb_psnr(), psnr(clean.rgb(), distorted.rgb()), 0.01) << format;
      EXPECT_NEAR(totals.mean_level(), cv::mean(distorted.rgb().reshape(1))[0], 0.05) << format;
      const auto luma = [&](const Picture& picture) {
        return (format == std::string("BGRx") ? Picture::from_rgb("Y444", picture.rgb()) : picture)
            .component(0);
      };
      EXPECT_NEAR(totals.luma_psnr(), psnr(luma(clean), luma(distorted)), 0.005) << format;
    }
  });
}

TEST(Fidelity, DoesNotOverflowOnTheWidestFrame) {
  Picture black = Picture::flat("RGB", {kMaxFrameSide, 2}, {0, 0, 0});
  Picture white = Picture::flat("RGB", {kMaxFrameSide, 2}, {255, 255, 255});
  for_each_target(
      [&] { EXPECT_DOUBLE_EQ(Fidelity().compare(black.view(), white.view()).rgb_psnr(), 0); });
}

}  // namespace
}  // namespace dsv::test
