#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "dsv/metrics/multi_target_score.h"
#include "dsv/metrics/single_target_score.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

Box at(float x, int id, int class_id = kPedestrianClass) {
  return {x, 0, 40, 100, 1, id, class_id, 1, class_id != kPedestrianClass};
}

double best_total(std::span<const Link> links, unsigned rows, unsigned columns) {
  if (links.empty()) return 0;
  const auto [row, column, weight] = links.front();
  const double without = best_total(links.subspan(1), rows, columns);
  if (((rows >> row | columns >> column) & 1) != 0) return without;
  return std::max(without,
                  weight + best_total(links.subspan(1), rows | 1 << row, columns | 1 << column));
}

RC_GTEST_PROP(Assignment, IsAsGoodAsTryingAll, ()) {
  const auto up_to = [](int most) { return *rc::gen::resize(100, rc::gen::inRange(1, most + 1)); };
  const int rows = up_to(7);
  const int columns = up_to(7);
  const int weights = up_to(2) == 1 ? 3 : 1000;
  std::vector<Link> links;
  for (int cell = 0; cell < rows * columns; ++cell) {
    if (up_to(3) > 1) links.push_back({cell / columns, cell % columns, 1.0 * up_to(weights)});
  }
  Assignment assignment;
  for (const auto solve : {&Assignment::solve, &Assignment::solve_as_scipy}) {
    std::vector<Link> chosen;
    double total = 0;
    for (const int link : (assignment.*solve)(links, rows, columns)) {
      chosen.push_back(links[link]);
      total += links[link].weight;
    }
    RC_ASSERT(total == best_total(links, 0, 0));
    RC_ASSERT(total == best_total(chosen, 0, 0));
  }
}

TEST(MultiTargetScore, CountsASwitchHalfwayByTheDefinitions) {
  MultiTargetScore score;
  for (int frame = 10; frame >= 1; --frame)
    score.add(frame, {at(0, 7)}, {at(0, frame <= 5 ? 1 : 2'000'000'000)});
  EXPECT_FALSE(score.add(3, {}, {}));
  const Json result = score.summary();
  EXPECT_NEAR(result["accuracy"], std::sqrt(0.5), 1e-12);
  EXPECT_EQ(result["metric"], "hota");
  EXPECT_NEAR(result["assa"], 0.5, 1e-12);
  EXPECT_EQ(result["deta"], 1);
  EXPECT_EQ(result["mota"], 0.9);
  EXPECT_EQ(result["idf1"], 0.5);
  EXPECT_EQ(result["switches"], 1);
}

TEST(MultiTargetScore, ExcusesOnlyTheBoxMatchedToADistractor) {
  const auto false_positives = [](const Box& other, const Boxes& tracks,
                                  Distractors distractors = Distractors::kMot17) {
    MultiTargetScore score({.min_visibility = 0.5}, distractors);
    score.add(1, {at(500, 1), other}, tracks);
    EXPECT_EQ(score.summary()["misses"], 1);
    return score.summary()["false_positives"];
  };
  EXPECT_EQ(false_positives(at(0, 2, 7), {at(0, 1)}), 0);
  EXPECT_EQ(false_positives(at(0, 2, 7), {at(0, 1), at(2, 2)}), 1);
  EXPECT_EQ(false_positives(at(0, 2, 9), {at(0, 1)}), 1);
  EXPECT_EQ(false_positives(at(0, 2, 6), {at(0, 1)}), 1);
  EXPECT_EQ(false_positives(at(0, 2, 6), {at(0, 1)}, Distractors::kMot20), 0);
  EXPECT_EQ(false_positives({0, 0, 40, 100, 1, 2, 1, 1, true}, {at(0, 1)}), 1);
  EXPECT_EQ(false_positives({0, 0, 40, 100, 1, 2, 1, 0.25}, {at(0, 1)}), 0);
}

TEST(MultiTargetScore, NeedsIds) {
  using testing::HasSubstr;
  EXPECT_THAT(failure_of([] { MultiTargetScore().add(4, {at(0, -1)}, {}); }),
              HasSubstr("labels in frame 4 has no id"));
  const Boxes twins{at(0, 3), at(50, 3)};
  EXPECT_THAT(failure_of([&] { MultiTargetScore().add(4, {}, twins); }), HasSubstr("twice"));
}

TEST(MultiTargetScore, KeepsDrawsPairedWhenFramesAreLeftOut) {
  std::vector<int> frames(400);
  std::iota(frames.begin(), frames.end(), 1);
  MultiTargetScore all;
  MultiTargetScore fifth;
  for (const int frame : frames) {
    const int person = (frame - 1) / 80;
    const Boxes tracks{at(static_cast<float>(5 * person), person)};
    all.add(frame, {at(0, person)}, tracks);
    if (frame % 5 == 1) fifth.add(frame, {at(0, person)}, tracks);
  }
  const BlockBootstrap bootstrap(frames.size(), 400);
  const std::vector<double> draws = all.hota().resampled_accuracies(bootstrap, frames);
  EXPECT_GT(std::ranges::max(draws) - std::ranges::min(draws), 0.2);
  EXPECT_THAT(fifth.hota().resampled_accuracies(bootstrap, frames),
              testing::Pointwise(testing::DoubleNear(1e-9), draws));
}

TEST(SingleTargetScore, FollowsTheDefinitions) {
  SingleTargetScore score;
  score.add(1, {at(0, 1)}, {at(3, 1)});      // Counts with the true box.
  score.add(2, {at(10, 1)}, {at(30, 1)});    // A third overlaps, 20 px off.
  score.add(3, {}, {at(0, 1)});              // Absent.
  score.add(4, {at(100, 1)}, {});            // Lost.
  score.add(5, {at(100, 1)}, {at(124, 1)});  // A quarter, which is not above 0.25.
  const Json result = score.summary();
  EXPECT_EQ(score.frames(), 4);
  EXPECT_NEAR(result["accuracy"], (20 + 7 + 5) / 84.0, 1e-12);
  EXPECT_EQ(result["success_25"], 0.5);
  EXPECT_EQ(result["precision_20"], 0.5);
  EXPECT_NEAR(result["precision_auc"], (51 + 31 + 27) / 204.0, 1e-12);
  EXPECT_NEAR(result["mean_iou"], (1 + 1 / 3.0 + 0.25) / 4, 1e-12);
  EXPECT_NEAR(result["mean_center_error"], 44 / 3.0, 1e-12);
  EXPECT_NEAR(result["baseline_mean_iou"], (1 + 0.6) / 4, 1e-12);
  EXPECT_EQ(result["lost"], 1);
  EXPECT_EQ(result["absent"], 1);
  EXPECT_FALSE(result.contains("accuracy_low"));
  score.began_earlier(1);
  EXPECT_NEAR(score.figures().mean_center_error, 47 / 3.0, 1e-12);
}

TEST(SingleTargetScore, AveragesAndDrawsPeopleNotFrames) {
  SingleTargetScore score;
  score.add(1, {at(0, 1), at(50, 2), at(100, 3), at(150, 4)}, {at(0, 1)});
  for (int frame = 2; frame <= 50; ++frame) score.add(frame, {at(0, 1)}, {at(0, 1)});
  EXPECT_NEAR(score.summary()["accuracy"], 20.0 / 21 / 4, 1e-12);
  EXPECT_EQ(score.summary()["absent"], 0);
  const auto bootstrap = BlockBootstrap::of_units(4);
  const auto draws = bootstrap.draws();
  const std::vector<double> accuracies = score.resampled_accuracies(bootstrap, score.people());
  ASSERT_EQ(accuracies.size(), 1000);
  for (size_t i = 0; i < draws.size(); ++i)
    EXPECT_NEAR(accuracies[i], 20.0 / 21 * draws[i][0] / 4, 1e-12);
}

}  // namespace
}  // namespace dsv::test
