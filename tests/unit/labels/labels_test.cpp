#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "dsv/labels/box_writers.h"
#include "dsv/labels/frame_selection.h"
#include "dsv/labels/mot.h"
#include "dsv/labels/truth.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Labels : public testing::Test {
 protected:
  MotFile read(std::string_view content, MotContent kind = MotContent::kTruth) const {
    return read_mot(scratch_.write("gt.txt", content), kind);
  }
  std::string refusal(std::string_view content) const {
    return failure_of([&] { read(content); });
  }

  Scratch scratch_;
};

TEST_F(Labels, AreTheSameHoweverTheyWereSaved) {
  const BoxesByFrame expected{{1, {{-5, 20.5, 30, 80, 1, 1}}},
                              {2, {{12, 21, 30, 80.25, 1, 1, 1, 1, true}}}};
  for (const char* content : {
           "1,1,-5,20.5,30,80,1,-1,-1,-1\n2,1,12,21,30,80.25,0,-1,-1,-1\n",
           "1,1,-5,20.5,30,80,1,1,1\n2,1,12,21,30,80.25,0,1,1",
           "1,1,-5,20.5,30,80,1,7,0.5,0\n2,1,12,21,30,80.25,0,-4.1,-7.3,0\n",
           "2,1,12,21,30,80.25,0\n1,1,-5,20.5,30,80,1\n",
           "1, 1, -5, 20.5, 30, 80, 1\r\n2, 1, 12, 21, 30, 80.25, 0\r\n",
           "1,1,-5,20.5,30,80,1\r2,1,12,21,30,80.25,0\r",
           "\xEF\xBB\xBF"
           "1,1,-5,20.5,30,80,1\n2,1,12,21,30,80.25,0\n",
           "  1  1 -5 20.5 30 80 1\n  2  1 12 21 30 80.25 0 \n",
           "1\t1\t-5\t20,5\t30\t80\t1\n2\t1\t12\t21\t30\t80,25\t0\n",
           "Frame;ID;Left;Top;Width;Height;Conf\n1;1;-5;20,5;30;80;1\n;;;;;;\n2;1;12;21;30;80,25;"
           "0\n",
           "2009 PETS labels,,,\n\nframe,id,x,y,w,h,flag\n1,1,-5,20.5,30,80,1,,\n\n# "
           "later\n2,1,12,21,30,80.25,0,,\n",
           R"("1","1","-5","20,5","30","80","1")"
           "\n"
           R"("2","1","12","21","30","80.25","0")",
           ",id,frame,flag,x,y,w,h,note\n0,1,1,1,-5,20.5,30,80\n1,1,2,0,12,21,30,80.25,checked\n",
           "1.0e0,1.000,-5,2.05e1,+30,80,1\n2,1,12,21,30,80.25,0.0\n",
       }) {
    EXPECT_EQ(read(content).frames, expected) << content;
  }
}

TEST_F(Labels, OfOtherClassesAreIgnoreRegions) {
  const Boxes boxes =
      read("1,1,0,0,9,9,1,1,0.25\n1,2,0,0,9,9,0,7,1\n1,3,0,0,9,9,1,3,1\n").frames.at(1);
  EXPECT_EQ(boxes, (Boxes{{0, 0, 9, 9, 1, 1, 1, 0.25},
                          {0, 0, 9, 9, 1, 2, 7, 1, true},
                          {0, 0, 9, 9, 1, 3, 3, 1, true}}));
}

TEST_F(Labels, WithNoBoxAreLeftOutAndCounted) {
  const MotFile file =
      read("1,1,NaN,NaN,NaN,NaN,1\n-1,-1,-1,-1,-1,-1,-1\n2,1,5,5,0,9,1\n3,1,5,5,9,9,1\n");
  EXPECT_EQ(file.absent_rows, 3);
  EXPECT_TRUE(file.frames.at(1).empty());
  EXPECT_EQ(file.frames.at(3).size(), 1);
}

TEST_F(Labels, ThatAreWrongNameTheLineAndTheCause) {
  const std::string good = "1,1,5,5,9,9,1\n";
  EXPECT_THAT(refusal(good + "2,1,5,5,9,9,1\n" + good),
              AllOf(HasSubstr("gt.txt:3:"), HasSubstr("id 1 is in frame 1 twice")));
  EXPECT_THAT(refusal(good + "2,1,5,five,9,9,1\n"), HasSubstr("gt.txt:2: \"five\" in column 4"));
  EXPECT_THAT(refusal(good + "2,1,5,5,9,9"), HasSubstr("gt.txt:2: the row has 6 columns"));
  EXPECT_THAT(refusal("1,1,5x,5,9,9,1\n" + good), HasSubstr("gt.txt:1:"));
  EXPECT_THAT(refusal("1.5,1,5,5,9,9,1\n"), HasSubstr("the frame is 1.5"));
  EXPECT_THAT(refusal("99999999999,1,5,5,9,9,1\n"), HasSubstr("to 10000000"));
  EXPECT_THAT(refusal("1,1,5,5,inf,9,1\n"), HasSubstr("too large"));
  EXPECT_THAT(refusal("5,5,9,9\n"), HasSubstr("the row has 4 columns"));
  EXPECT_THAT(refusal("frame,id,x1,y1,x2,y2,conf\n" + good), HasSubstr("column 5 \"x2\""));
  EXPECT_THAT(refusal("id,frame,a,b,c,d,conf\n" + good), HasSubstr("no column \"bb_left\""));
  EXPECT_THAT(refusal("<?xml version=\"1.0\"?>\n"), HasSubstr("JSON or XML"));
  EXPECT_THAT(refusal({"1\0,\0", 4}), HasSubstr("UTF-8"));
  EXPECT_EQ(refusal("1,-1,5,5,9,9,1\n1,-1,6,6,9,9,1\n"), "");
}

TEST_F(Labels, FromFrameZeroNeedAnOffset) {
  const fs::path path = scratch_.write("gt.txt", "0,1,5,5,9,9,1\n9,1,6,5,9,9,1\n");
  EXPECT_THAT(failure_of([&] { Truth(path, 0); }),
              AllOf(HasSubstr("0 to 9"), HasSubstr("1 to 10"), HasSubstr("frame-offset")));
  const Truth truth(path, 1);
  EXPECT_EQ(truth.at(1).size(), 1);
  EXPECT_EQ(truth.last_frame(), 10);
}

TEST_F(Labels, TakeTheirLengthAndSizeFromSeqinfo) {
  scratch_.write("seq/seqinfo.ini",
                 "; a note\r\n[Sequence]\r\nSEQLENGTH = 20\r\nimWidth=1920\r\nimHeight=1080\r\n");
  const Truth truth(scratch_.write("seq/gt/gt.txt", "3,1,5,5,9,9,1\n"), 0);
  EXPECT_EQ(failure_of([&] { truth.require_reaches(20); }), "");
  EXPECT_THAT(failure_of([&] { truth.require_reaches(21); }),
              AllOf(HasSubstr("20"), HasSubstr("21"), HasSubstr("--frames")));
  EXPECT_THAT(failure_of([&] {
                truth.resolve_size({960, 540}, {});
              }),
              HasSubstr("set truth-size to 1920x1080"));
  EXPECT_EQ(truth.resolve_size({960, 540}, {1920, 1080}), (Size{1920, 1080}));
  // Another folder's seqinfo.ini is not theirs.
  EXPECT_EQ(Truth(scratch_.write("seq/other/labels.txt", "3,1,5,5,9,9,1\n"), 0).last_frame(), 3);
}

TEST_F(Labels, OutsideTheFrameNameTruthSize) {
  const Truth truth(scratch_.write("gt.txt", "1,1,5,5,9,9,1\n1,2,1500,700,90,200,1\n"), 0);
  EXPECT_THAT(failure_of([&] { truth.resolve_size({960, 540}, {}); }), HasSubstr("truth-size"));
  EXPECT_EQ(truth.resolve_size({1920, 1080}, {}), (Size{1920, 1080}));
}

TEST_F(Labels, OnEveryFifthFrameDoNotMakeTheOthersEmpty) {
  std::string content;
  for (int frame = 1; frame <= 146; frame += 5) content += fmt::format("{},1,5,5,9,9,1\n", frame);
  const Truth truth(scratch_.write("gt.txt", content), 0);
  EXPECT_TRUE(truth.labels(6));
  EXPECT_FALSE(truth.labels(7));
  EXPECT_EQ(failure_of([&] { truth.require_reaches(150); }), "");
  EXPECT_NE(failure_of([&] { truth.require_reaches(151); }), "");
}

RC_GTEST_PROP(MotText, ReadsBackExactly, ()) {
  const auto number = [](int lowest) {
    return static_cast<float>(*rc::gen::inRange(lowest, 9'000'000)) / 777;
  };
  Boxes boxes(*rc::gen::inRange(1, 6));
  for (Box& box : boxes)
    box = {number(-9999), number(-9999), number(1), number(1), number(-9'000'000)};
  const Scratch scratch;
  const fs::path path = scratch.write("boxes.txt", box_writers().front().frame_text(7, {}, boxes));
  RC_ASSERT(read_mot(path, MotContent::kResults).frames.at(7) == boxes);
}

TEST(FrameSelection, CountsFromOneAndIncludesBothEnds) {
  EXPECT_EQ(FrameSelection::parse("100", 1), (FrameSelection{1, 100}));
  EXPECT_EQ(FrameSelection::parse("", 1), FrameSelection{});
  const FrameSelection selection = FrameSelection::parse("4:11", 5);
  std::vector<int> kept;
  for (int frame = 1; frame < 30; ++frame) {
    if (selection.contains(frame)) kept.push_back(frame);
  }
  EXPECT_THAT(kept, testing::ElementsAre(6, 11));
  for (const char* wrong : {"0", "0:5", "9:3", "1:2:3", "1-5", "ten"}) {
    EXPECT_THAT(failure_of([&] { FrameSelection::parse(wrong, 1); }), HasSubstr("N or A:B"))
        << wrong;
  }
}

}  // namespace
}  // namespace dsv::test
