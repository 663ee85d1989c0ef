#include "dsv/distort/brightness.h"

#include <gtest/gtest.h>

#include "support/pictures.h"

namespace dsv::test {
namespace {

constexpr std::array kSettings{Brightness{0.2},
                               Brightness{0.6},
                               Brightness{1.4},
                               Brightness{2.2},
                               Brightness{0},
                               Brightness{1, 0.1},
                               Brightness{0.5, -1},
                               Brightness{0, 0.3},
                               Brightness{3.33, -0.4},
                               Brightness{0.77, 1},
                               Brightness{Brightness::kMaxGain, -1}};

cv::Mat3d by_definition(const Picture& picture, const Brightness& brightness) {
  const cv::Mat mapped = picture.rgb().reshape(1) * brightness.gain + 255 * brightness.offset;
  return cv::Mat(cv::min(cv::max(mapped, 0), 255)).reshape(3);
}

TEST(Brightness, MultipliesAndClipsInEveryFormat) {
  for_each_target([] {
    for (const std::string& format : all_formats()) {
      for (const Brightness& brightness : kSettings) {
        SCOPED_TRACE(
            fmt::format("{} gain {} offset {}", format, brightness.gain, brightness.offset));
        Picture picture = Picture::random(format, {131, 7}, 5);
        const cv::Mat3d expected = by_definition(picture, brightness);
        change_brightness(picture.view(), brightness);
        if (picture.is_yuv()) {
          EXPECT_LE(distance(picture, Picture::from_rgb(format, expected)),
                    brightness.gain > 4 ? 4 : 1);
        } else {
          EXPECT_LT(cv::norm(picture.rgb(), expected, cv::NORM_INF), 0.51);
        }
      }
    }
  });
}

TEST(Brightness, RecipeGainsEqualALookupTable) {
  for (const double gain : {0.8, 0.6, 0.4, 0.2, 1.2, 1.4, 1.6, 1.8, 2.0, 2.2}) {
    Picture ramp("GRAY8", {256, 1});
    for (int level = 0; level < 256; ++level) ramp.at(0, level, 0) = level;
    cv::Mat1b expected;
    ramp.component(0).convertTo(expected, CV_8U, gain);
    change_brightness(ramp.view(), {gain});
    EXPECT_EQ(cv::norm(ramp.component(0), expected, cv::NORM_INF), 0) << gain;
  }
}

TEST(Brightness, LeavesAlphaAndPaddingAlone) {
  for_each_target([] {
    for (const char* format : {"RGBA", "ARGB"}) {
      const Picture before = Picture::random(format, {45, 3}, 7);
      Picture after = before;
      change_brightness(after.view(), {0});
      Picture expected = before;
      for (int i = 0; i < 45 * 3 * 3; ++i) expected.at(i % 3, i / 3 % 45, i / 135) = 0;
      EXPECT_EQ(after.bytes(), expected.bytes()) << format;
    }
  });
}

TEST(Brightness, AllTargetsGiveTheSamePixels) {
  for (const char* format : {"I420", "YUY2", "Y444", "RGB"}) {
    std::vector<uint8_t> first;
    for_each_target([&] {
      Picture picture = Picture::random(format, {203, 9});
      change_brightness(picture.view(), {1.37, -0.05});
      if (first.empty()) first = picture.bytes();
      EXPECT_EQ(picture.bytes(), first) << format;
    });
  }
}

}  // namespace
}  // namespace dsv::test
