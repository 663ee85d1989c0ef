// How well each tracker follows, and what it survives.

#include <gmock/gmock.h>

#include "support/tracking.h"

namespace dsv::test {
namespace {

const cv::Rect kFirst(30, 40, 40, 48);

std::string line_for(const std::string& tracker, const Box& box, int seed = 0) {
  return fmt::format("dsvtrack tracker={} seed={} {}", tracker, seed, box_property(box));
}

cv::Rect walked(int steps) { return kFirst + cv::Point(3 * steps, steps); }

std::vector<Picture> walk(int frames) {
  std::vector<Picture> all;
  all.reserve(frames);
  for (int i = 0; i < frames; ++i) all.push_back(staged(walked(i)));
  return all;
}

std::vector<Boxes> boxes_of(const std::vector<Tracked>& tracked) {
  std::vector<Boxes> all(tracked.size());
  std::ranges::transform(tracked, all.begin(), &Tracked::boxes);
  return all;
}

double median_overlap(const std::string& tracker, const Sequence& sequence,
                      const std::vector<std::optional<Box>>& with) {
  std::array<double, 5> overlaps{};
  for (int seed = 0; seed < 5; ++seed) {
    overlaps[seed] =
        mean_overlap(track(line_for(tracker, *sequence.truth[0], seed), sequence.frames), with);
  }
  std::ranges::sort(overlaps);
  return overlaps[2];
}

// The figures are those that OTB publishes.
TEST(Trackers, ReachThePublishedOverlapOnCrossing) {
  const auto crossing = Sequence::load("otb/Crossing");
  if (!crossing) GTEST_SKIP() << "Crossing is not in ../shared/data";
  EXPECT_GE(median_overlap("struck", *crossing, crossing->truth), 0.677 - 0.05);
  EXPECT_GE(median_overlap("struck", *crossing,
                           read_trajectory(data_path("otb/Crossing/struck-published.txt"))),
            0.8);
  EXPECT_GE(median_overlap("tld", *crossing, crossing->truth), 0.403 - 0.05);
}

TEST(Trackers, TldReachesThePublishedOverlapOnDavid) {
  const auto david = Sequence::load("otb/David");
  if (!david) GTEST_SKIP() << "David is not in ../shared/data";
  EXPECT_GE(median_overlap("tld", *david, david->truth), 0.718 - 0.05);
}

TEST(Trackers, OursGiveTheSameBoxesOnEveryCpu) {
  std::vector<Picture> frames;
  for (const cv::Mat3b& frame : footage(12))
    frames.push_back(Picture::from_rgb("I420", frame({380, 100, 200, 180}).clone()));
  for (const char* tracker : {"struck", "tld"}) {
    const std::string line = line_for(tracker, {119, 58, 31, 75});
    const auto expected = boxes_of(track(line, frames));
    for_each_target([&] { EXPECT_EQ(boxes_of(track(line, frames)), expected) << tracker; });
  }
}

TEST(Trackers, TldFindsATargetThatLeavesAndReturnsElsewhere) {
  std::vector<Picture> frames;
  for (int x = 120; x < 240; x += 4) frames.push_back(staged({x, 40, 40, 48}));
  cv::Rect back(-60, 80, 40, 48);
  for (; back.x < 40; back.x += 4) frames.push_back(staged(back + cv::Point(4, 0)));
  for (int seed = 0; seed < 3; ++seed) {
    const Boxes last = track(line_for("tld", {120, 40, 40, 48}, seed), frames).back().boxes;
    ASSERT_EQ(last.size(), 1);
    EXPECT_GT(intersection_over_union(last[0], box_of(back)), 0.7);
  }
}

TEST(Trackers, OursFollowASmallTargetInALargeFrame) {
  const auto place = [](int i) { return cv::Rect(300 + i, 200, 12, 14); };
  std::vector<Picture> frames;
  frames.reserve(8);
  for (int i = 0; i < 8; ++i) frames.push_back(staged(place(i), "GRAY8", {640, 360}));
  for (const char* tracker : {"struck", "tld"}) {
    const Box last = track(line_for(tracker, box_of(place(0))), frames).back().boxes.at(0);
    EXPECT_GT(intersection_over_union(last, box_of(place(7))), 0.7) << tracker;
  }
}

TEST(Trackers, MilLeavesTheHostsGeneratorsAloneAndIgnoresThem) {
  const auto frames = walk(3);
  std::srand(7);
  const int next = std::rand();
  std::srand(7);
  const cv::RNG before = cv::theRNG();
  const auto first = boxes_of(track(line_for("mil", box_of(kFirst)), frames));
  EXPECT_EQ(std::rand(), next);
  EXPECT_EQ(cv::theRNG(), before);
  cv::theRNG().next();
  EXPECT_EQ(boxes_of(track(line_for("mil", box_of(kFirst)), frames)), first);
}

class EachTracker : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Trackers, EachTracker,
                         testing::Values("struck", "tld", "kcf", "csrt", "mil", "mosse",
                                         "medianflow"),
                         [](const auto& each) { return each.param; });

TEST_P(EachTracker, FollowsAndRepeatsItselfBesideAnotherInstance) {
  const auto frames = walk(8);
  const std::string line = line_for(GetParam(), box_of(kFirst));
  const Harness one(line, frames[0].caps());
  const Harness other(line, frames[0].caps());
  for (int i = 0; i < std::ssize(frames); ++i) {
    const Boxes boxes = track_frame(one, frames[i], i + 1).boxes;
    ASSERT_EQ(boxes.size(), 1);
    EXPECT_GT(intersection_over_union(boxes[0], box_of(walked(i))), 0.65) << i;
    EXPECT_EQ(track_frame(other, frames[i], i + 1).boxes, boxes);
  }
}

TEST_P(EachTracker, TracksOrNamesAnAwkwardBox) {
  constexpr Size kSize{96, 72};
  const std::vector frames{staged(kFirst, "RGB", kSize), staged(walked(1), "RGB", kSize),
                           Picture::flat("RGB", kSize, {0, 0, 0}), Picture::random("RGB", kSize)};
  for (const Box& box : Boxes{{0, 0, 96, 72},
                              {-50, -50, 500, 500},
                              {88, 64, 8, 8},
                              {-20, 9, 30, 30},
                              {40, 0, 8, 72},
                              {0, 30, 96, 8},
                              {40, 0, 4, 70},
                              {9, 9, 4, 4},
                              {9, 9, 2, 2},
                              {200, 9, 30, 30},
                              {87.5, 63.5, 8.5, 8.5}}) {
    const std::string failure = failure_of([&] {
      for (const Boxes& found : boxes_of(track(line_for(GetParam(), box), frames)))
        EXPECT_TRUE(found.empty() || clipped(found[0], kSize).area() > 0);
    });
    if (box.width == 2 || box.x == 200 || !failure.empty()) {
      EXPECT_THAT(failure, testing::HasSubstr(fmt::format("box={},{},", box.x, box.y)));
    }
  }
}

TEST_P(EachTracker, IsLostOrStaysPutInTheDark) {
  const Picture black = Picture::flat("RGB", {192, 144}, {0, 0, 0});
  const std::string line = line_for(GetParam(), box_of(kFirst));
  EXPECT_EQ(track(line, {staged(kFirst), black}).back().boxes.size(),
            GetParam() == "struck" ? 1 : 0);
  const Boxes last = track(line, {black, black, black}).back().boxes;
  EXPECT_TRUE(last.empty() || intersection_over_union(last[0], box_of(kFirst)) == 1);
}

}  // namespace
}  // namespace dsv::test
