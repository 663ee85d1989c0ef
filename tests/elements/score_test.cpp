#include <gmock/gmock.h>

#include "gstcxx/introspect.h"
#include "gstcxx/meta_boxes.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::HasSubstr;

constexpr Size kFrame{320, 240};

// One person, who is somewhere else on each frame: a frame number that is off by one scores 0.
Box person_on(int frame) { return {static_cast<float>(frame * 37 % 280), 50, 30, 80}; }

double figure(const StructurePtr& score, const char* key) {
  double real = NAN;
  int whole = 0;
  if (!score) return real;
  if (gst_structure_get_int(score.get(), key, &whole) != FALSE) return whole;
  gst_structure_get_double(score.get(), key, &real);
  return real;
}

std::string counts(const StructurePtr& score) {
  return fmt::format("{} scored, {} skipped, {} dropped", figure(score, "frames"),
                     figure(score, "skipped"), figure(score, "dropped"));
}

class Score : public testing::Test {
 protected:
  Score() {
    std::string rows;
    for (int frame = 1; frame <= 20; ++frame)
      rows += fmt::format("{},1,{},50,30,80,1\n", frame, person_on(frame).x);
    labels_ = scratch_.write("gt.txt", rows).string();
  }

  Harness line(const std::string& before, const std::string& properties = "") const {
    return {fmt::format("{} dsvscore truth={} {}", before, labels_, properties), blank_.caps()};
  }

  // As another project's detector would send it.
  BufferRef with_region(int frame, const char* type = "person", double confidence = 0.9) const {
    BufferRef buffer = blank_.buffer(frame);
    const Box box = person_on(frame);
    gst_video_region_of_interest_meta_add_param(
        gst_buffer_add_video_region_of_interest_meta(buffer.get(), type, static_cast<guint>(box.x),
                                                     50, 30, 80),
        gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, confidence, nullptr));
    return buffer;
  }

  StructurePtr play(const Harness& harness, int first, int last) const {
    for (int frame = first; frame <= last; ++frame) harness.push(with_region(frame));
    harness.end_stream();
    return harness.score();
  }

  static void seek(const Harness& harness, GstClockTime time) {
    gst_harness_push_event(harness.gst(), gst_event_new_flush_start());
    gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = segment.time = time;
    gst_harness_push_event(harness.gst(), gst_event_new_segment(&segment));
  }

  Scratch scratch_;
  std::string labels_;
  Picture blank_{"I420", kFrame};
};

TEST_F(Score, ReadsOtherElementsRegions) {
  const Harness harness = line("");
  for (int frame = 1; frame <= 20; ++frame)
    harness.push(with_region(frame, frame <= 15 ? "person" : "car", frame / 20.0));
  harness.end_stream();
  const StructurePtr score = harness.score();
  EXPECT_EQ(counts(score), "20 scored, 0 skipped, 0 dropped");
  EXPECT_NEAR(figure(score, "accuracy"), 0.75, 1e-9);
  EXPECT_NEAR(figure(score, "threshold"), 0.05, 1e-6);
}

TEST_F(Score, ReadsBoxesThatAProgramAttaches) {
  const Harness harness = line("videoscale ! video/x-raw,width=64,height=64 !");
  for (const int frame : {3, 9, 4}) {
    BufferRef buffer = blank_.buffer();
    set_boxes(gst_buffer_add_dsv_meta(buffer.get(), frame, 320, 240), GST_DSV_LIST_DETECTIONS,
              "mine", {person_on(frame)});
    harness.push(std::move(buffer));
  }
  harness.end_stream();
  const StructurePtr score = harness.score();
  EXPECT_EQ(counts(score), "3 scored, 0 skipped, 6 dropped");
  EXPECT_EQ(figure(score, "accuracy"), 1);
}

TEST_F(Score, GivesNoAccuracyWithoutADetector) {
  const Harness harness = line("");
  harness.push(blank_.buffer());
  harness.end_stream();
  const StructurePtr score = harness.score();
  EXPECT_TRUE(std::isnan(figure(score, "accuracy")));
  EXPECT_THAT(gst_structure_get_string(score.get(), "warning"), HasSubstr("no detector"));
}

TEST_F(Score, CountsNotExaminedDroppedAndNothingFoundApart) {
  EXPECT_EQ(counts(play(line("dsvselect every=5 !"), 1, 20)), "4 scored, 16 skipped, 0 dropped");
  EXPECT_EQ(counts(play(line("dsvselect frames=3:6 !"), 1, 20)), "4 scored, 16 skipped, 0 dropped");
  EXPECT_EQ(counts(play(line("dsvselect frames=3:6 stop-after=true !"), 1, 20)),
            "4 scored, 2 skipped, 0 dropped");
  const StructurePtr nothing_found = play(line("dsvdetect interval=5 !"), 1, 20);
  EXPECT_EQ(counts(nothing_found), "4 scored, 16 skipped, 0 dropped");
  EXPECT_EQ(figure(nothing_found, "accuracy"), 0);

  const Harness harness = line("dsvtruth ! dsvselect every=2 ! valve !");
  for (int frame = 1; frame <= 20; ++frame) {
    g_object_set(harness.element("valve").get(), "drop", frame == 5 || frame == 19 ? TRUE : FALSE,
                 nullptr);
    harness.push(with_region(frame));
  }
  harness.end_stream();
  const StructurePtr score = harness.score();
  EXPECT_EQ(counts(score), "8 scored, 10 skipped, 2 dropped");
  EXPECT_EQ(figure(score, "accuracy"), 1);
}

TEST_F(Score, KeepsLabelsOnTheirFramesAcrossSeeks) {
  const Harness harness = line("");
  for (int frame = 1; frame <= 5; ++frame) harness.push(with_region(frame));
  seek(harness, 3 * GST_SECOND / 10);
  for (int frame = 4; frame <= 8; ++frame) harness.push(with_region(frame));
  seek(harness, 0);
  harness.push(with_region(1));

  // Into the middle of frame 15, which a decoder then clips.
  constexpr GstClockTime kTarget = 1480 * GST_MSECOND;
  seek(harness, kTarget);
  BufferRef clipped = with_region(15);
  GST_BUFFER_PTS(clipped.get()) = kTarget;
  GST_BUFFER_DURATION(clipped.get()) = 20 * GST_MSECOND;
  harness.push(std::move(clipped));
  const StructurePtr score = play(harness, 16, 20);
  EXPECT_EQ(counts(score), "14 scored, 0 skipped, 6 dropped");
  EXPECT_EQ(figure(score, "accuracy"), 1);
}

TEST_F(Score, RefusesASeekInVideoWithNoSteadyRate) {
  const Harness harness = line("");
  harness.push(blank_.buffer(1));
  harness.push(blank_.buffer(5));
  seek(harness, GST_SECOND);
  EXPECT_EQ(harness.push(blank_.buffer(11)), GST_FLOW_ERROR);
  EXPECT_THAT(harness.error(), HasSubstr("no steady frame rate"));
}

TEST_F(Score, RefusesFramesPastTheLabels) {
  const Harness harness = line("", fmt::format("location={}", (scratch_ / "score.json").string()));
  for (int frame = 1; frame <= 20; ++frame) harness.push(with_region(frame));
  EXPECT_EQ(harness.push(with_region(21)), GST_FLOW_ERROR);
  EXPECT_THAT(harness.error(), HasSubstr("end at frame 20, but the video reaches frame 21"));
  harness.end_stream();
  EXPECT_THAT(read_file(scratch_ / "score.json", 1), HasSubstr("\"complete\": false"));

  const Harness trimmed(
      fmt::format("dsvtruth location={} ! dsvselect frames=20 ! dsvscore", labels_), blank_.caps());
  const StructurePtr score = play(trimmed, 1, 30);
  EXPECT_EQ(figure(score, "accuracy"), 1);
  EXPECT_FALSE(gst_structure_has_field(score.get(), "warning"));
}

TEST_F(Score, WarnsWithBothCountsIfTheStreamEndsEarly) {
  const StructurePtr score = play(line(""), 1, 12);
  EXPECT_EQ(figure(score, "accuracy"), 1);
  EXPECT_THAT(gst_structure_get_string(score.get(), "warning"), HasSubstr("frame 12 of the 20"));
}

TEST_F(Score, ReplacesItsFileOnlyWithNewResultsAndAlsoOnStop) {
  const fs::path score = scratch_.write("score.json", "earlier");
  const fs::path boxes = scratch_.write("boxes.txt", "earlier");
  const auto run = [&](int frames) {
    const Harness harness = line(fmt::format("dsvexport location={} !", boxes.string()),
                                 fmt::format("location={}", score.string()));
    for (int frame = 1; frame <= frames; ++frame) harness.push(with_region(frame, "person", 0.5));
  };
  run(0);
  EXPECT_EQ(read_file(score, 1) + read_file(boxes, 1), "earlierearlier");
  run(2);
  run(2);
  EXPECT_THAT(read_file(score, 1),
              testing::AllOf(HasSubstr("\"complete\": false"), HasSubstr("\"frames\": 2")));
  EXPECT_EQ(read_file(boxes, 1), "1,-1,37,50,30,80,0.5,-1,-1,-1\n2,-1,74,50,30,80,0.5,-1,-1,-1\n");
}

TEST_F(Score, HasRunningStatsAndAReset) {
  const Harness harness = line("");
  const auto element = harness.element("dsvscore");
  const auto stats = [&] {
    return StructurePtr(get_property<GstStructure*>(element.get(), "stats"));
  };
  for (int frame = 1; frame <= 4; ++frame)
    harness.push(frame == 1 ? with_region(frame) : blank_.buffer(frame));
  EXPECT_NEAR(figure(stats(), "accuracy"), 0.25, 1e-9);
  g_signal_emit_by_name(element.get(), "reset");
  EXPECT_EQ(counts(stats()), "0 scored, 0 skipped, 0 dropped");
  const StructurePtr score = play(harness, 5, 20);
  EXPECT_EQ(counts(score), "16 scored, 0 skipped, 0 dropped");
  EXPECT_EQ(figure(score, "accuracy"), 1);
}

TEST_F(Score, GivesTheBitRateSinceItsReset) {
  const Picture texture = Picture::random("I420", kFrame);
  const Harness fresh("dsvcompress qp=50 ! dsvscore", texture.caps());
  const Harness reused("dsvcompress qp=5 ! dsvscore", texture.caps());
  reused.push(texture.buffer());
  reused.end_stream();
  EXPECT_GT(figure(reused.score(), "kbps"), 0);
  g_signal_emit_by_name(reused.element("dsvscore").get(), "reset");
  g_object_set(reused.element("dsvcompress").get(), "qp", 50, nullptr);
  seek(reused, 0);
  for (const Harness* harness : {&fresh, &reused}) {
    harness->push(texture.buffer());
    harness->end_stream();
  }
  EXPECT_DOUBLE_EQ(figure(reused.score(), "kbps"), figure(fresh.score(), "kbps"));
}

TEST_F(Score, RefusesASeekBeforeTheFirstFrame) {
  const Harness harness = line("");
  seek(harness, GST_SECOND);
  EXPECT_EQ(harness.push(blank_.buffer(11)), GST_FLOW_ERROR);
  EXPECT_THAT(harness.error(), HasSubstr("before the first frame"));
}

TEST_F(Score, KeepsALateSinkFromDroppingFramesUpstream) {
  const Harness harness = line("videoconvert ! video/x-raw,format=RGB !");
  harness.push(with_region(1));
  gst_harness_push_upstream_event(
      harness.gst(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, 100 * GST_SECOND));
  EXPECT_EQ(counts(play(harness, 2, 20)), "20 scored, 0 skipped, 0 dropped");
}

TEST_F(Score, MeasuresPsnrAgainstTheKeptPicture) {
  const Picture clean = Picture::random("I420", kFrame, 5);
  const Harness harness("dsvtruth keep-frame=true ! dsvnoise sigma=0.05 ! dsvscore", clean.caps());
  const Picture noisy = harness.process(clean);
  harness.end_stream();
  EXPECT_NEAR(figure(harness.score(), "psnr"), psnr(noisy.component(0), clean.component(0)), 1e-9);

  for (const char* between :
       {"videoflip video-direction=horiz", "videoscale ! video/x-raw,width=160,height=120"}) {
    const Harness moved(fmt::format("dsvtruth keep-frame=true ! {} ! dsvscore", between),
                        clean.caps());
    const StructurePtr score = play(moved, 1, 1);
    EXPECT_TRUE(std::isnan(figure(score, "psnr")));
    EXPECT_THAT(gst_structure_get_string(score.get(), "warning"), HasSubstr("no PSNR"));
  }
}

}  // namespace
}  // namespace dsv::test
