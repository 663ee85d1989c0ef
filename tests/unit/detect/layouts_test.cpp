// Outputs that families of networks give, written out by hand.

#include "dsv/detect/network/layouts.h"

#include <gmock/gmock.h>

#include "support/harness.h"

namespace dsv::network {
namespace {

using test::failure_of;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Size kInput{64, 64};

Tensor tensor(std::string name, Shape shape, std::vector<float> values) {
  return {.name = std::move(name), .shape = std::move(shape), .values = std::move(values)};
}

Candidates read(const Tensors& outputs, int person_class = -1) {
  return tell_layout(outputs, kInput).read({outputs, kInput, person_class});
}

void expect_one_person(const Candidates& found) {
  ASSERT_EQ(found.all.size(), 1);
  EXPECT_THAT(found.all[0].numbers, ElementsAre(10, 20, 30, 60));
  EXPECT_EQ(found.all[0].score, 0.75F);
}

TEST(Layouts, YoloV7HasABatchColumnAndItsScoreLast) {
  expect_one_person(
      read({tensor("output", {2, 7}, {0, 10, 20, 30, 60, 0, 0.75, 0, 1, 2, 3, 4, 5, 0.5})}));
}

TEST(Layouts, LabelsMayFollowBoxesWithScores) {
  const Tensors outputs{tensor("dets", {1, 2, 5}, {10, 20, 30, 60, 0.75, 1, 2, 3, 4, 0.5}),
                        tensor("labels", {1, 2}, {0, 3})};
  expect_one_person(find_layout("end-to-end").read({outputs, kInput, -1}));
}

TEST(Layouts, ThePersonsClassIsGuessedOnlyWhereItsFamilyTells) {
  const std::vector<float> boxes{1, 2, 3, 4, 10, 20, 30, 60};
  expect_one_person(read({tensor("detection_boxes", {1, 2, 4}, boxes),
                          tensor("detection_classes", {1, 2}, {3, 1}),
                          tensor("detection_scores", {1, 2}, {0.9F, 0.75})}));

  const Tensors from_zero{tensor("boxes", {2, 4}, boxes), tensor("labels", {2}, {1, 0}),
                          tensor("scores", {2}, {0.9F, 0.75})};
  EXPECT_THAT(failure_of([&] { read(from_zero); }), HasSubstr("set person-class"));
  expect_one_person(read(from_zero, 0));
  EXPECT_EQ(read(from_zero, 0).confident_by_class, (std::map<int, int>{{0, 1}, {1, 1}}));

  const Tensors softmax{tensor("boxes", {1, 1, 4}, {10, 20, 30, 60}),
                        tensor("scores", {1, 1, 2}, {0.25, 0.75})};
  EXPECT_THAT(failure_of([&] { read(softmax); }), HasSubstr("set person-class"));
  expect_one_person(read(softmax, 1));
}

TEST(Layouts, NotEveryHeadWithARowForEachCellIsYolox) {
  constexpr int kCells = 8 * 8 + 4 * 4 + 2 * 2;
  const auto head = [](const std::vector<float>& row) {
    std::vector<float> values;
    for (int cell = 0; cell < kCells; ++cell) values.insert(values.end(), row.begin(), row.end());
    return Tensors{tensor("output", {1, kCells, std::ssize(row)}, values)};
  };
  EXPECT_EQ(tell_layout(head({0.5, -0.25, 1.5, 2, 0, 0.5, 0}), kInput).name, "yolox");
  // Scores before distances, as NanoDet has them; and boxes as shares of the input.
  for (const Tensors& other : {head({0, 0, 0, 0, 3, -2, 1}), head({0.5, 0.5, 0.25, 0.25, 0, 0, 0})})
    EXPECT_THAT(failure_of([&] { tell_layout(other, kInput); }), HasSubstr("cannot tell"));
}

}  // namespace
}  // namespace dsv::network
