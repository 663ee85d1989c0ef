#include "dsv/detect/hog/hog.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "dsv/detect/hog/window_scores.h"
#include "dsv/detect/suppress.h"
#include "support/detectors.h"

namespace dsv::test {
namespace {

constexpr float kAnyScore = -1000;

cv::Mat3b as_bgr(const cv::Mat3b& rgb) {
  cv::Mat3b bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  return bgr;
}

cv::HOGDescriptor opencv_hog() {
  cv::HOGDescriptor hog;
  hog.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
  return hog;
}

// Returns the largest difference in any window's score.
double compare_with_opencv(const cv::Mat3b& rgb, Size level) {
  cv::Mat3b resized;
  cv::resize(as_bgr(rgb), resized, {level.width, level.height}, 0, 0, cv::INTER_LINEAR_EXACT);
  std::vector<cv::Point> corners;
  std::vector<double> scores;
  opencv_hog().detect(resized, corners, scores, kAnyScore, {8, 8});
  const std::vector<hog::Window> windows = hog::score_windows(to_image(rgb), level, kAnyScore);
  EXPECT_EQ(windows.size(), corners.size());
  double largest = 0;
  for (size_t i = 0; i < std::min(windows.size(), corners.size()); ++i) {
    EXPECT_EQ(cv::Point(windows[i].x, windows[i].y), corners[i]);
    largest = std::max(largest, std::abs(windows[i].score - scores[i]));
  }
  return largest;
}

TEST(Hog, ScoresEveryWindowOfEveryLevelAsOpenCvDoes) {
  double largest = 0;
  for (const Size level : hog::pyramid({768, 576}))
    largest = std::max(largest, compare_with_opencv(frame_100(), level));
  RecordProperty("largest_difference", fmt::format("{}", largest));
  EXPECT_LT(largest, 0.05);
}

TEST(Hog, AgreesOnEveryTargetAndAtAwkwardSizes) {
  const cv::Mat3b noise = Picture::random("RGB", {300, 200}).rgb();
  const cv::Mat3b dark = frame_100() / 12;
  const cv::Mat3b flat(200, 300, {90, 90, 90});
  for_each_target([&] {
    for (const cv::Mat3b& rgb : {frame_100(), noise, dark, flat}) {
      for (const Size size : {Size{64, 128}, Size{71, 135}, Size{257, 137}}) {
        EXPECT_LT(compare_with_opencv(rgb({0, 0, size.width, size.height}).clone(), size), 0.05)
            << size.text();
      }
    }
    EXPECT_LT(compare_with_opencv(frame_100(), {768, 576}), 0.05);
  });
}

TEST(Hog, ScansAsManyWindowsAtEachSizeAsDetectMultiScale) {
  for (const Size size : {Size{333, 251}, Size{64, 128}, Size{130, 400}}) {
    const cv::Mat3b rgb = frame_100()({100, 100, size.width, size.height}).clone();
    std::vector<cv::Rect> boxes;
    std::vector<double> theirs;
    opencv_hog().detectMultiScale(as_bgr(rgb), boxes, theirs, kAnyScore, {8, 8}, {0, 0}, 1.05, 0);
    std::vector<double> ours;
    for (const Size level : hog::pyramid(size)) {
      for (const hog::Window& window : hog::score_windows(to_image(rgb), level, kAnyScore))
        ours.push_back(window.score);
    }
    ASSERT_EQ(ours.size(), theirs.size()) << size.text();
    std::ranges::sort(ours);
    std::ranges::sort(theirs);
    EXPECT_LT(cv::norm(ours, theirs, cv::NORM_INF), 0.05);
  }
}

TEST(Hog, BoxesThePersonAndNotTheWindow) {
  const Boxes people = hog::make_detector({.min_height = 64})->detect(to_image(frame_100()));
  // Where OpenCV's DPM puts two people on this frame.
  for (const Box& expected : {Box{344, 192, 32, 88}, Box{592, 152, 32, 88}}) {
    const auto matches = [&](const Box& box) {
      return box.score > 0.3 && intersection_over_union(box, expected) > 0.5;
    };
    EXPECT_EQ(std::ranges::count_if(people, matches), 1) << expected.x;
  }
  for (const Box& box : people) {
    EXPECT_GE(box.height, 64 - 1e-3);
    EXPECT_NEAR(box.width / box.height, 0.41, 0.005);
  }
}

TEST(Hog, GivesTheSameBoxesOnAnyNumberOfThreads) {
  const RgbImage image = to_image(frame_100());
  const Boxes alone = hog::make_detector({.threads = 1})->detect(image);
  EXPECT_FALSE(alone.empty());
  EXPECT_EQ(hog::make_detector({.threads = 5})->detect(image), alone);
}

TEST(Hog, RefusesAnEnlargementPastTheLimit) {
  const auto detect = [] { hog::make_detector({.min_height = 2})->detect(to_image(frame_100())); };
  EXPECT_NE(failure_of(detect).find("raise min-height"), std::string::npos);
}

TEST(Suppression, GoesByTheSmallerAreaAndRemovedBoxesRemoveNothing) {
  const Box strong{0, 0, 10, 10, 3};
  const Box inside{2, 2, 3, 3, 1};
  const Box overlapping{3, 0, 10, 10, 2};
  const Box beyond{6, 0, 10, 10, 1.5};
  EXPECT_EQ(suppress_overlaps({inside, beyond, overlapping, strong}, 0.65),
            (Boxes{strong, beyond}));
}

}  // namespace
}  // namespace dsv::test
