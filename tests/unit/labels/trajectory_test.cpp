#include <gmock/gmock.h>

#include "dsv/labels/truth.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Boxes target(float x, float y, float width, float height) {
  return {{x, y, width, height, 1, kTargetId}};
}

class SingleTargetLabels : public testing::Test {
 protected:
  Truth read(const std::string& name, std::string_view content, int offset = 0) const {
    return {scratch_.write(name, content), offset};
  }
  std::string refusal(const std::string& name, std::string_view content) const {
    return failure_of([&] { read(name, content); });
  }

  Scratch scratch_;
};

TEST_F(SingleTargetLabels, AreTheSameInEachFormatHoweverSaved) {
  const BoxesByFrame expected{{1, target(100, 50.5, 30, 80)}, {3, target(-5, 60, 30, 80)}};
  for (const auto& [name, content] : std::vector<std::pair<const char*, const char*>>{
           {"a.txt", "100,50.5,30,80\nNaN,NaN,NaN,NaN\n-5,60,30,80\n"},
           {"a.txt", "100\t50,5\t30\t80\r\n0\t0\t0\t0\r\n-5,0\t60,0\t30,0\t80,0\r\n\r\n"},
           {"a.txt", "My labels\n\n100;50,5;30;80\n-1;-1;-1;-1\n-5 60 30 80"},
           {"a.txt", "100,50.5,30,80\r\r\n7,7,0,9\r\r\n-5,60,30,80\r\r\n"},
           {"a.txt", "H,W,X,Y\n80,30,100,50.5\nnan,nan,nan,nan\n80,30,-5,60\n"},
           {"a.txt", "x1,y1,x2,y2\n100,50.5,129,129.5\n0,0,0,0\n-5,60,24,139\n"},
           {"a.TLD.txt", "100,50.5,129,129.5\n-1,-1,-1,-1\n-5,60,24,139\n"},
           {"a.txt",
            "100,50.5,130,50.5,130,130.5,100,130.5\nNaN,NaN,NaN,NaN\n10,60,25,100,10,140,-5,100"},
       }) {
    const Truth truth = read(name, content);
    EXPECT_EQ(truth.frames(), expected) << content;
    EXPECT_TRUE(truth.single_target());
    EXPECT_FALSE(truth.labels(2));
  }
}

TEST_F(SingleTargetLabels, ThatFitBothFormatsGoByNamesOrSteadiness) {
  const std::string row = "10,20,39,59\n";
  EXPECT_THAT(refusal("gt.txt", row), AllOf(HasSubstr("gt.otb.txt"), HasSubstr("gt.tld.txt")));
  EXPECT_EQ(read("gt.otb.txt", row).at(1), target(10, 20, 39, 59));
  EXPECT_EQ(read("groundtruth_rect.2.txt", row).at(1), target(10, 20, 39, 59));
  scratch_.write("tld/init.txt", row);
  EXPECT_EQ(read("tld/gt.txt", row).at(1), target(10, 20, 30, 40));
  EXPECT_EQ(read("gt.txt", row + "13,20,39,59\n16,22,39,59\n").at(1), target(10, 20, 39, 59));
  EXPECT_EQ(read("gt.txt", row + "13,20,42,59\n16,22,45,61\n").at(1), target(10, 20, 30, 40));
}

TEST_F(SingleTargetLabels, AreNotMotTextOfEightColumns) {
  EXPECT_FALSE(read("gt.txt", "1,1,400,20,300,200,1,1\n2,1,400,20,300,200,0,7\n").single_target());
  EXPECT_FALSE(read("gt.txt", "9,1,400,20,300,200,1,1\n").single_target());
  EXPECT_TRUE(read("gt.txt", "1,1,40,1,40,30,1,30\n").single_target());
}

TEST_F(SingleTargetLabels, AreNeverShiftedInSilence) {
  const std::string row = "100,50,30,80\n";
  const std::string five = row + row + row + row + "NaN,NaN,NaN,NaN\n";
  EXPECT_THAT(refusal("a.txt", row + row + ",,,\n" + row),
              AllOf(HasSubstr("a.txt:4:"), HasSubstr("write NaN")));
  EXPECT_THAT(refusal("a.txt", row + "\n" + row + row), HasSubstr("write NaN"));
  EXPECT_THAT(refusal("a.txt", row + "100,50,30\n"), HasSubstr("a.txt:2: the row has 3 columns"));
  EXPECT_THAT(refusal("a.txt", "#N/A,50,30,80\n" + row), HasSubstr("a.txt:1:"));
  EXPECT_THAT(refusal("a.txt", "cx,cy,w,h\n" + row), HasSubstr("\"cx\""));

  const Truth truth = read("a.txt", five);
  EXPECT_EQ(failure_of([&] { truth.require_reaches(5); }), "");
  EXPECT_THAT(failure_of([&] { truth.require_reaches(12); }),
              AllOf(HasSubstr("5 lines"), HasSubstr("frame 12"), HasSubstr("frame-offset to 7"),
                    HasSubstr("--frames 5")));
  const Truth shifted = read("a.txt", five, 7);
  EXPECT_EQ(shifted.last_frame(), 12);
  EXPECT_FALSE(shifted.labels(7));
  EXPECT_TRUE(shifted.labels(8));

  for (int image = 1; image <= 12; ++image) scratch_.write(fmt::format("img/{}.jpg", image), "");
  EXPECT_THAT(truth.warnings({320, 240}, {}), testing::ElementsAre(HasSubstr("frame-offset to 7")));
  EXPECT_THAT(shifted.warnings({320, 240}, {}), testing::IsEmpty());
}

}  // namespace
}  // namespace dsv::test
