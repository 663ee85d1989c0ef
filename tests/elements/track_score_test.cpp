#include <gmock/gmock.h>

#include "dsv/support/files.h"
#include "gstcxx/meta_boxes.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::HasSubstr;

Box at(float x, int id) { return {x, 50, 30, 80, 1, id}; }

class TrackScore : public testing::Test {
 protected:
  Harness line(const std::string& labels, const std::string& exporting = "") const {
    return {fmt::format("dsvexport location={} {} ! dsvscore truth={}", out_.string(), exporting,
                        scratch_.write("gt.txt", labels).string()),
            blank_.caps()};
  }

  // The detector looks at odd frames only.
  void push(const Harness& harness, int frame, const Boxes& tracks,
            std::optional<GstDsvTargetState> state = {}) const {
    BufferRef buffer = blank_.buffer(frame);
    GstDsvMeta* const meta = gst_buffer_add_dsv_meta(buffer.get(), frame, 320, 240);
    gst_dsv_meta_set_unexamined(meta, GST_DSV_LIST_DETECTIONS, "test");
    if (frame % 2 == 1) set_boxes(meta, GST_DSV_LIST_DETECTIONS, "test", {at(100, -1)});
    set_boxes(meta, GST_DSV_LIST_TRACKS, "test", tracks);
    const GstDsvTarget target{9, state.value_or(GST_DSV_TARGET_LOST), FALSE};
    if (state) gst_dsv_meta_set_targets(meta, &target, 1);
    harness.push(std::move(buffer));
  }

  static std::string score_text(const Harness& harness) {
    harness.end_stream();
    const StructurePtr score = harness.score();
    return score ? take_string(gst_structure_to_string(score.get())) : harness.error();
  }

  Scratch scratch_;
  fs::path out_ = scratch_ / "out.txt";
  Picture blank_{"I420", {320, 240}};
};

TEST_F(TrackScore, CountsCoastedFramesForTheTracker) {
  const Harness harness = line("1,1,100,50,30,80,1\n2,1,100,50,30,80,1\n");
  push(harness, 1, {at(100, 4)});
  push(harness, 2, {at(100, 5)});
  const std::string score = score_text(harness);
  for (const char* part : {" frames=(int)2", "detector_frames=(int)1", "metric=(string)hota",
                           "accuracy=(double)0.7071", "mota=(double)0.5", "ap50=(double)1"})
    EXPECT_THAT(score, HasSubstr(part));
  EXPECT_EQ(read_file(out_, 1), "1,4,100,50,30,80,1,-1,-1,-1\n2,5,100,50,30,80,1,-1,-1,-1\n");
}

TEST_F(TrackScore, BindsATargetToThePersonItBeginsOn) {
  const Harness harness =
      line("1,1,10,50,30,80,1\n1,2,100,50,30,80,1\n2,2,100,50,30,80,1\n3,1,10,50,30,80,1\n",
           "format=otb");
  push(harness, 1, {at(102, 9)}, GST_DSV_TARGET_STARTED);
  push(harness, 2, {}, GST_DSV_TARGET_LOST);
  push(harness, 3, {at(10, 9)}, GST_DSV_TARGET_RECOVERED);
  const std::string score = score_text(harness);
  for (const char* part : {"mean_iou=(double)0.5,", "lost=(int)1", "absent=(int)1"})
    EXPECT_THAT(score, HasSubstr(part));
  EXPECT_EQ(read_file(out_, 1), "102,50,30,80\nNaN,NaN,NaN,NaN\n10,50,30,80\n");
}

TEST_F(TrackScore, GivesBothCountsWhenTheLinesAreTooFew) {
  const Harness harness = line("100,50,30,80\n100,50,30,80\n", "boxes=detections");
  for (int frame = 1; frame <= 4; ++frame) push(harness, frame, {}, GST_DSV_TARGET_LOST);
  harness.end_stream();
  EXPECT_THAT(harness.error(), testing::AllOf(HasSubstr("2 lines"), HasSubstr("frame 4")));
  EXPECT_EQ(read_file(out_, 1), "1,-1,100,50,30,80,1,-1,-1,-1\n3,-1,100,50,30,80,1,-1,-1,-1\n");
}

}  // namespace
}  // namespace dsv::test
