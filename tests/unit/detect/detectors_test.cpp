// What holds for all seven detectors of the paper.

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <random>

#include "support/detectors.h"

namespace dsv::test {
namespace {

class PaperDetector : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (find_detector(GetParam()).published == nullptr) return;
    SKIP_WITHOUT_MODEL(GetParam());
  }

  static const cv::Mat3b& people() {
    static const cv::Mat3b crop = frame_100()({311, 120, 353, 221}).clone();
    return crop;
  }
};

TEST_P(PaperDetector, FindsThePeopleInClearView) {
  Boxes found = make_named(GetParam(), {.min_height = 64})->detect(to_image(people()));
  found.resize(7);
  // Where OpenCV's DPM puts two of them.
  for (const Box& person : {Box{344 - 311, 192 - 120, 32, 88}, Box{592 - 311, 152 - 120, 32, 88}}) {
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Box& box) {
      return intersection_over_union(box, person) > 0.5;
    })) << person.x;
  }
}

TEST_P(PaperDetector, GivesTheSameBoxesOnAnyNumberOfThreadsAndAfterOtherFrames) {
  const RgbImage image = to_image(people());
  const Boxes alone = make_named(GetParam(), {.min_height = 64, .threads = 1})->detect(image);
  EXPECT_FALSE(alone.empty());
  const auto detector = make_named(GetParam(), {.min_height = 64, .threads = 5});
  for (const Size other : {Size{401, 250}, image.size()}) {
    detector->detect(to_image(Picture::random("RGB", other).rgb()));
    EXPECT_EQ(detector->detect(image), alone);
  }
}

// Most telling under AddressSanitizer. DSV_MORE_SIZES adds that many random sizes, and 4K.
TEST_P(PaperDetector, SurvivesAwkwardSizes) {
  std::vector<Size> sizes{{2, 2},    {3, 3},    {1, 300},   {300, 1},   {11, 12},
                          {20, 21},  {21, 50},  {36, 108},  {41, 100},  {41, 113},
                          {64, 128}, {65, 129}, {2000, 25}, {25, 2000}, {257, 131}};
  if (const char* const more = g_getenv("DSV_MORE_SIZES")) {
    std::mt19937 random(1);
    const auto side = [&] {
      return static_cast<int>(std::exp2(std::uniform_real_distribution(1.0, 9.5)(random)));
    };
    std::generate_n(std::back_inserter(sizes), std::stoi(more), [&] {
      return Size{side(), side()};
    });
    sizes.insert(sizes.end(), {{3840, 2}, {2, 2160}, {3840, 129}, {65, 2160}, {3840, 2160}});
  }
  const auto detector = make_named(GetParam(), {.threads = 2});
  for (const Size size : sizes) {
    cv::Mat3b rgb;
    cv::resize(people(), rgb, {size.width, size.height});
    for (const Box& box : detector->detect(to_image(rgb))) {
      EXPECT_TRUE(std::isfinite(box.score)) << size.text();
      EXPECT_GT(clipped(box, size).area(), 0) << size.text();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, PaperDetector,
                         testing::Values("hog", "hoglbp", "c4", "acf-inria", "acf-caltech",
                                         "latsvm", "latsvm-inria"));

}  // namespace
}  // namespace dsv::test
