#include "dsv/track/bytetrack/bytetrack.h"

#include <gmock/gmock.h>
#include <malloc.h>

#include <random>

#include "dsv/detect/detector.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A person who crosses at 3 pixels a frame, or `speed`.
Box walker(int frame, float score = 0.9F, float start = 0, float speed = 3) {
  return {start + speed * static_cast<float>(frame), 100, 40, 100, score};
}

Boxes see(ByteTrack& tracker, int frame, const Boxes& boxes) {
  return tracker.update(frame, &boxes);
}

std::vector<int> ids(const Boxes& boxes) {
  std::vector<int> result;
  for (const Box& box : boxes) result.push_back(box.id);
  return result;
}

ByteTrack following_a_walker(int frames) {
  ByteTrack tracker({});
  for (int frame = 1; frame <= frames; ++frame) see(tracker, frame, {walker(frame)});
  return tracker;
}

TEST(ByteTrack, KeepsTwoPeopleApartAsOnePassesBehindTheOther) {
  ByteTrack tracker({});
  for (int frame = 1; frame <= 100; ++frame) {
    const Boxes truth{walker(frame), walker(frame, 0.8F, 300, -3)};
    const bool hidden = std::abs(frame - 50) < 6;
    const Boxes tracks = see(tracker, frame, hidden ? Boxes{truth[0]} : Boxes{truth[1], truth[0]});
    ASSERT_EQ(tracks.size(), hidden ? 1 : 2) << frame;
    for (const Box& track : tracks) {
      EXPECT_GT(intersection_over_union(track, truth.at(track.id - 1)), 0.9) << frame;
      EXPECT_EQ(track.score, truth.at(track.id - 1).score);
    }
  }
}

TEST(ByteTrack, LetsAFaintBoxCarryATrackOnButNeitherStartNorFindOne) {
  ByteTrack tracker = following_a_walker(10);
  for (int frame = 11; frame <= 60; ++frame) {
    EXPECT_THAT(ids(see(tracker, frame, {walker(frame, 0.2F), walker(frame, 0.4F, 500)})),
                ElementsAre(1));
  }
  EXPECT_THAT(see(tracker, 61, {walker(61, 0.05F)}), IsEmpty());
  EXPECT_THAT(see(tracker, 62, {walker(62, 0.2F)}), IsEmpty());
  EXPECT_THAT(ids(see(tracker, 63, {walker(63)})), ElementsAre(1));
}

TEST(ByteTrack, WaitsForASecondDetectionAfterTheFirstFrame) {
  ByteTrack tracker({});
  see(tracker, 1, {});
  EXPECT_THAT(see(tracker, 2, {walker(2), walker(2, 0.9F, 500)}), IsEmpty());
  EXPECT_THAT(ids(see(tracker, 3, {walker(3)})), ElementsAre(1));
  EXPECT_THAT(ids(see(tracker, 4, {walker(4), walker(4, 0.9F, 500)})), ElementsAre(1));
}

TEST(ByteTrack, GivesUpAfterThirtyMisses) {
  for (const int misses : {30, 31}) {
    ByteTrack tracker = following_a_walker(20);
    int frame = 21;
    for (; frame <= 20 + misses; ++frame) EXPECT_THAT(see(tracker, frame, {}), IsEmpty());
    see(tracker, frame, {walker(frame)});
    EXPECT_THAT(ids(see(tracker, frame + 1, {walker(frame + 1)})), ElementsAre(misses - 29));
  }
}

TEST(ByteTrack, CoastsThroughSkippedFramesAndAcrossGapsAlike) {
  // Further than the person's width between one look and the next.
  const auto at = [](int frame) { return walker(frame, 0.9F, 0, 9); };
  ByteTrack skipping({.frames_per_second = 10});
  ByteTrack jumping = skipping;
  for (int frame = 1; frame <= 60; ++frame) {
    const bool examined = frame % 5 == 1;
    const Boxes tracks =
        examined ? see(skipping, frame, {at(frame)}) : skipping.update(frame, nullptr);
    ASSERT_THAT(ids(tracks), ElementsAre(1)) << frame;
    EXPECT_GT(intersection_over_union(tracks[0], at(frame)), frame > 10 ? 0.85 : 0) << frame;
    if (!examined) continue;
    EXPECT_NEAR(see(jumping, frame, {at(frame)}).at(0).x, tracks[0].x, 0.01);
  }
  EXPECT_THAT(skipping.update(200, nullptr), IsEmpty());
}

TEST(ByteTrack, StartsAfreshWithNewIdsAfterASeek) {
  for (const int frame : {3, 9, kMaxFrameNumber}) {
    ByteTrack tracker = following_a_walker(10);
    EXPECT_THAT(ids(see(tracker, frame, {walker(10)})), ElementsAre(2)) << frame;
  }
}

TEST(ByteTrack, CountsARepeatedFrameOnce) {
  ByteTrack tracker = following_a_walker(10);
  const Boxes both{walker(11), walker(11, 0.9F, 500)};
  const Boxes tracks = see(tracker, 11, both);
  EXPECT_EQ(see(tracker, 11, both), tracks);
}

TEST(ByteTrack, ReadsScoresOnTheirDetectorsScale) {
  struct Case {
    ByteTrackSettings settings;
    float person, background;
  };
  for (const auto& [settings, person, background] :
       {Case{{"hog"}, 0.45F, -0.3F}, Case{{"acf-inria"}, 60, 10}, Case{{"latsvm"}, -0.3F, -1},
        Case{{"yolox-nano"}, 0.75F, 0.3F}, Case{{"theirs"}, 0.6F, 0.3F}, Case{{"hog", 2}, 2, 1},
        Case{{"theirs", -3}, -2, -4}}) {
    ByteTrack tracker(settings);
    for (int frame = 1; frame <= 6; ++frame) {
      const Boxes boxes{walker(frame, frame < 4 ? person : background),
                        walker(frame, background, 500)};
      EXPECT_THAT(ids(see(tracker, frame, boxes)), ElementsAre(1)) << settings.detector;
    }
  }
}

TEST(ByteTrack, KnowsEachDetectorThatGivesMargins) {
  for (const DetectorKind& kind : detector_kinds()) {
    if (kind.scores != Scores::kMargins) continue;
    EXPECT_LT(score_levels_of(kind.name).faint, 0) << kind.name;
  }
}

TEST(ByteTrack, GivesSoundBoxesWhateverItIsGiven) {
  std::mt19937 random(1);
  const auto any = [&] {
    constexpr std::array kValues{-5.0F, 0.0F,  1e-3F, 1.0F, 20.0F,    25.0F,
                                 30.0F, 90.0F, 1e6F,  NAN,  HUGE_VALF};
    return kValues[random() % kValues.size()];
  };
  ByteTrack tracker({});
  size_t given = 0;
  for (int frame = 1; frame < 20'000; frame += 1 + static_cast<int>(random() % 20)) {
    Boxes boxes(20);
    for (Box& box : boxes) box = {any(), any(), any(), any(), any()};
    const Boxes tracks = tracker.update(frame, random() % 3 == 0 ? nullptr : &boxes);
    for (const Box& box : tracks) {
      ASSERT_TRUE(std::isfinite(box.right() + box.bottom()) && box.width > 0 && box.height > 0);
    }
    ASSERT_EQ(std::ranges::adjacent_find(tracks, std::greater_equal(), &Box::id), tracks.end());
    given += tracks.size();
  }
  EXPECT_GT(given, 100);
}

TEST(ByteTrack, FollowsTheLargestCrowdAndRefusesALarger) {
  const auto crowd = [](size_t people, int frame, float spacing) {
    Boxes boxes;
    for (size_t i = 0; i < people; ++i) {
      const size_t row = i / 100;
      boxes.push_back(walker(frame, 0.9F, static_cast<float>(i % 100) * spacing));
      boxes.back().y = static_cast<float>(row) * spacing;
    }
    return boxes;
  };
  ByteTrack tracker({});
  const Boxes first = see(tracker, 1, crowd(ByteTrack::kMostDetections, 1, 25));
  const Boxes second = see(tracker, 2, crowd(ByteTrack::kMostDetections, 2, 25));
  ASSERT_EQ(second.size(), ByteTrack::kMostDetections);
  for (size_t i = 0; i < second.size(); ++i)
    ASSERT_GT(intersection_over_union(first[i], second[i]), 0.8);
  EXPECT_THAT(failure_of([&] { see(tracker, 3, crowd(ByteTrack::kMostDetections + 1, 3, 25)); }),
              HasSubstr("at most 5000"));
}

TEST(ByteTrack, NeedsNoMoreMemoryAfterAnHour) {
  ByteTrack tracker({});
  size_t early = 0;
  Boxes tracks;
  for (int frame = 1; frame <= 25 * 3600; ++frame) {
    // Someone new every two seconds, and a false alarm on each frame.
    tracks = see(tracker, frame,
                 {walker(frame % 50, 0.9F, static_cast<float>(frame / 50 % 7 * 1000)),
                  walker(frame % 9, 0.9F, -9000, 500)});
    if (frame == 1000) early = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  EXPECT_LT(mallinfo2().uordblks + mallinfo2().hblkhd, early + 20'000);
  EXPECT_GE(see(tracker, 25 * 3600 + 1, {walker(1, 0.9F, 1000)}).at(0).id, 1800);
}

}  // namespace
}  // namespace dsv::test
