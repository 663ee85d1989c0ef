#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "dsv/metrics/detection_score.h"
#include "dsv/metrics/stability.h"

namespace dsv::test {
namespace {

using enum Outcome;
using enum CriticalPoint::Status;
using testing::ElementsAre;

constexpr Box kPerson{100, 100, 40, 100};

Box detection(float x, float score) { return {x, 100, 40, 100, score}; }

std::vector<Outcome> outcomes(const Boxes& truth, const Boxes& detections,
                              const MatchRules& rules = {}) {
  return FrameMatcher(truth, detections, rules).match(kMinOverlap).outcomes;
}

TEST(Matching, TakesEachPersonOnceByFallingScore) {
  EXPECT_THAT(outcomes({kPerson}, {detection(100, 1), detection(105, 2)}),
              ElementsAre(kHit, kFalse));
  EXPECT_THAT(
      FrameMatcher({detection(90, 1), kPerson}, {detection(99, 1)}, {}).match(kMinOverlap).found,
      ElementsAre(false, true));
  // Of equal overlaps the later wins.
  EXPECT_THAT(
      FrameMatcher({detection(95, 1), detection(105, 1)}, {kPerson}, {}).match(kMinOverlap).found,
      ElementsAre(false, true));
}

TEST(Matching, AcceptsAnOverlapOfExactlyHalf) {
  EXPECT_THAT(outcomes({kPerson}, {{100, 100, 40, 50}}), ElementsAre(kHit));
  EXPECT_THAT(outcomes({kPerson}, {{100, 100, 40, 49.9F}}), ElementsAre(kFalse));
}

TEST(Matching, IgnoreRegionsAbsorbAnyNumberButComeLast) {
  const Box crowd{.width = 400, .height = 400, .ignore = true};
  EXPECT_THAT(outcomes({crowd, kPerson}, {detection(100, 4), detection(100, 3), detection(380, 2),
                                          detection(381, 1)}),
              ElementsAre(kHit, kIgnored, kIgnored, kFalse));
}

TEST(Matching, FiltersMakeIgnoreRegions) {
  Box hidden = kPerson;
  hidden.visibility = 0.3F;
  EXPECT_THAT(outcomes({hidden}, {kPerson}, {.min_visibility = 0.65}), ElementsAre(kIgnored));
  EXPECT_THAT(outcomes({hidden}, {kPerson}, {.min_visibility = 0.3}), ElementsAre(kHit));
  EXPECT_THAT(outcomes({kPerson}, {kPerson, {0, 0, 30, 87}}, {.min_height = 110}),
              ElementsAre(kIgnored));
  const Box wide{60, 100, 120, 100};
  EXPECT_THAT(outcomes({kPerson}, {wide}), ElementsAre(kFalse));
  EXPECT_THAT(outcomes({kPerson}, {wide}, {.aspect = 0.41}), ElementsAre(kHit));
}

// 20 frames and 10 people; by falling score 5 hits, 1 false and 3 hits.
DetectionScore worked_example() {
  DetectionScore score;
  for (int frame = 1; frame <= 20; ++frame) {
    Boxes found;
    if (frame <= 8)
      found.push_back(detection(100, static_cast<float>((frame <= 5 ? 20 : 10) - frame)));
    if (frame == 15) found.push_back(detection(300, 10));
    score.add(frame, frame <= 10 ? Boxes{kPerson} : Boxes{}, found);
  }
  return score;
}

TEST(MissRate, OfTheWorkedExample) {
  const Json result = worked_example().summary(std::nullopt);
  EXPECT_NEAR(result["log_average_miss_rate"], 0.2714, 5e-5);
  EXPECT_NEAR(result["accuracy"], 1 - 0.2714, 5e-5);
  EXPECT_EQ(result["recall"], 0.8);
  EXPECT_EQ(result["fppi"], 0.05);
  // Precision is 1 at 51 recall points, and 8/9 at the next 30.
  EXPECT_NEAR(result["ap50"], (51 + 30 * 8.0 / 9) / 101, 1e-12);
  EXPECT_EQ(worked_example().summary(11)["recall"], 0.5);
}

TEST(MissRate, IsOneWithNoDetectionsZeroWhenPerfectAndAbsentWithNoPeople) {
  const auto summary = [](const Boxes& truth, const Boxes& found) {
    DetectionScore score;
    score.add(1, truth, found);
    return score.summary(std::nullopt);
  };
  EXPECT_EQ(summary({kPerson}, {})["log_average_miss_rate"], 1);
  EXPECT_EQ(summary({kPerson}, {kPerson})["log_average_miss_rate"], 0);
  EXPECT_FALSE(summary({}, {kPerson}).contains("accuracy"));
}

TEST(MissRate, ThresholdDoesNotPartEqualScores) {
  DetectionScore score;
  score.add(1, {kPerson, detection(200, 1)},
            {detection(100, 5), detection(200, 3), detection(400, 3)});
  EXPECT_EQ(score.curve().threshold_for(0.1), 5);
}

RC_GTEST_PROP(MissRate, DependsOnlyOnRankAndNotOnTheOrderOfFrames, ()) {
  const int frames = *rc::gen::inRange(1, 40);
  std::vector<Boxes> found(frames);
  for (Boxes& boxes : found) {
    for (int i = *rc::gen::inRange(0, 4); i > 0; --i) {
      boxes.push_back(detection(static_cast<float>(*rc::gen::inRange(90, 130)),
                                static_cast<float>(*rc::gen::inRange(1, 50))));
    }
  }
  DetectionScore forwards;
  DetectionScore backwards;
  for (int i = 0; i < frames; ++i) {
    forwards.add(i + 1, {kPerson}, found[i]);
    Boxes squared = found[frames - 1 - i];
    for (Box& box : squared) box.score *= box.score;
    backwards.add(frames - i, {kPerson}, squared);
  }
  RC_ASSERT(!forwards.add(1, {}, {}));
  RC_ASSERT(forwards.curve().log_average() == backwards.curve().log_average());
  RC_ASSERT(forwards.curve().resampled_accuracies() == backwards.curve().resampled_accuracies());
}

TEST(Stability, OfTheWorkedExamples) {
  EXPECT_NEAR(stability(0.6, {{Chain{0.6, 0.62, 0.5, 0.3, 0, 0.1}}}, 0.8), 0.455499, 5e-7);
  EXPECT_NEAR(stability(0.6, {{Chain{0.55, 0.3}, Chain{0.61, 0.5, 0.2}}}, 0.8), 0.658354, 5e-7);
}

TEST(Stability, IsUndefinedWithNoReferenceOrAMissingCell) {
  EXPECT_TRUE(std::isnan(stability(0, {{Chain{0.1}}}, 0.8)));
  EXPECT_TRUE(std::isnan(stability(0.5, {{Chain{0.4, NAN, 0.2}}}, 0.8)));
}

RC_GTEST_PROP(Stability, LiesFromZeroToOneAndIgnoresScale, ()) {
  const auto share = [](int lowest) { return *rc::gen::inRange(lowest, 101) / 100.0; };
  const double reference = share(1);
  const double omega = share(0);
  Chain chain(*rc::gen::inRange(1, 20));
  std::ranges::generate(chain, [&] { return share(0); });
  const double value = stability(reference, {{chain}}, omega);
  RC_ASSERT(value >= -1e-12 && value <= 1);
  for (double& accuracy : chain) accuracy /= 2;
  RC_ASSERT(std::abs(stability(reference / 2, {{chain}}, omega) - value) < 1e-12);
}

TEST(CriticalPoint, IsTheLastLevelBeforeTheFirstFall) {
  const auto point = [](const Chain& chain) {
    const CriticalPoint found = critical_point(0.6, chain, 0.9);
    return std::pair{found.status, static_cast<int>(found.levels_held)};
  };
  EXPECT_EQ(point({0.6, 0.54, 0.5, 0.6}), std::pair(kReached, 2));
  EXPECT_EQ(point({0.1}), std::pair(kReached, 0));
  EXPECT_EQ(point({0.7, 0.55}), std::pair(kNotReached, 2));
  EXPECT_EQ(point({0.6, NAN, 0.1}), std::pair(kUnknown, 1));
  EXPECT_EQ(point({0.6, 0.1, NAN}), std::pair(kReached, 1));
  EXPECT_EQ(milder({kNotReached, 5}, {kReached, 2}).levels_held, 2);
}

// People are seen or missed for stretches of 12 frames or so, as real ones are.
DetectionScore simulate(int frames, std::mt19937& generator) {
  const auto chance = [&] { return static_cast<float>(generator() % 100'000) / 100'000; };
  std::array<float, 5> ease{};
  std::ranges::generate(ease, chance);
  DetectionScore score;
  for (int frame = 1; frame <= frames; ++frame) {
    Boxes truth;
    Boxes found;
    for (float& person : ease) {
      if (chance() < 1.0 / 12) person = chance();
      truth.push_back(detection(100 * static_cast<float>(truth.size()), 1));
      if (person > 0.2) found.push_back(detection(truth.back().x, person + 0.1F * chance()));
    }
    if (chance() < 0.5) found.push_back(detection(900, 0.7F * chance()));
    score.add(frame, truth, found);
  }
  return score;
}

TEST(Bootstrap, IntervalsCoverTheTruthOnCorrelatedFrames) {
  std::mt19937 generator(1);
  const double truth = simulate(100'000, generator).curve().accuracy();
  constexpr int kTrials = 200;
  std::vector<double> widths;
  for (const int frames : {200, 800}) {
    int covered = 0;
    double width = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const MissRateCurve curve = simulate(frames, generator).curve();
      const Interval interval = curve.accuracy_interval().value_or(Interval{});
      covered += interval.contains(truth) ? 1 : 0;
      width += interval.high - interval.low;
    }
    RecordProperty(fmt::format("covered_of_200_at_{}", frames), covered);
    EXPECT_THAT(covered, testing::AllOf(testing::Ge(0.88 * kTrials), testing::Lt(kTrials)))
        << frames;
    widths.push_back(width);
  }
  // Four times the frames halve the error, and more blocks narrow Student's factor.
  EXPECT_NEAR(widths[0] / widths[1], 2 * 3.18 / 2.26, 0.5);
}

TEST(Bootstrap, GivesNoIntervalFromAHandfulOfFrames) {
  std::mt19937 generator(1);
  EXPECT_FALSE(simulate(7, generator).summary(std::nullopt).contains("accuracy_low"));
}

}  // namespace
}  // namespace dsv::test
