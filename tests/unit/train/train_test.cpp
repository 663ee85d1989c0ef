#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "dsv/train/images.h"
#include "dsv/train/people.h"
#include "dsv/train/svm.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using namespace std::string_literals;

TEST(Training, FitsTheWidestMargin) {
  const auto at = [](float x, float y) { return training::Example(std::array{x, 0.0F, y}); };
  std::array positives{at(30, 10), at(30, -10), at(50, 0)};
  std::array negatives{at(10, 10), at(10, -10), at(0, 0)};
  const training::LinearSvm svm = training::fit_svm(positives, negatives, 100);
  ASSERT_EQ(svm.weights.size(), 3);
  EXPECT_NEAR(svm.weights[0], 0.1, 0.02);
  EXPECT_NEAR(svm.weights[2], 0, 0.02);
  EXPECT_NEAR(svm.bias, -2, 0.4);
  EXPECT_NEAR(svm.score(at(20, 0)), 0, 0.2);
}

TEST(Training, CentresPeopleOfAnySizeAt96PixelsFacingBothWays) {
  for (const auto& [size, share] :
       {std::pair{Size{96, 160}, 0.6}, {{32, 64}, 0.75}, {{2000, 800}, 0.5}}) {
    // A white bar as tall as the person, right of the centre.
    const int height = static_cast<int>(share * size.height);
    cv::Mat3b picture(size.height, size.width, {0, 0, 0});
    picture({size.width / 2, (size.height - height) / 2, height / 4, height}) = cv::Vec3b::all(255);
    const auto crops = training::person_crops(to_image(picture), share, 1, 0);
    ASSERT_EQ(crops.size(), 4);
    for (size_t i = 0; i < crops.size(); ++i) {
      cv::Mat1b red;
      cv::extractChannel(to_mat(crops[i]), red, 0);
      EXPECT_EQ(cv::boundingRect(red > 127), cv::Rect(i % 2 == 0 ? 48 : 24, 32, 24, 96))
          << size.text();
    }
  }
}

TEST(Training, ReadsColoursInOrderAndLaysTransparencyOverGrey) {
  // A Targa file of two pixels, in BGRA: opaque, then transparent.
  const std::string bytes = "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x20\x28\x1e\x14\x0a\xff\xff\0\0\0"s;
  const cv::Mat3b image = to_mat(training::read_image(Scratch().write("two.tga", bytes)));
  ASSERT_EQ(image.size(), cv::Size(2, 1));
  EXPECT_EQ(image(0, 0), cv::Vec3b(10, 20, 30));
  EXPECT_EQ(image(0, 1), cv::Vec3b::all(128));
}

}  // namespace
}  // namespace dsv::test
