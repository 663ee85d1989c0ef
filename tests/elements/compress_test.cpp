#include <gmock/gmock.h>
#include <gst/dsv/dsv.h>

#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::HasSubstr;

Picture scene(const std::string& format, Size size, int padding = 0) {
  static const cv::Mat3b frame = footage(1).front();
  return Picture::from_rgb(format, frame({300, 150, size.width, size.height}), padding);
}

std::vector<BufferRef> pull_all(const Harness& harness) {
  std::vector<BufferRef> frames;
  while (BufferRef frame = harness.pull()) frames.push_back(std::move(frame));
  return frames;
}

TEST(Compress, TakesEveryFormatStrideAndSize) {
  for (const std::string& format : all_formats()) {
    for (const Size size : {Size{1, 1}, Size{77, 31}}) {
      SCOPED_TRACE(format + " " + size.text());
      const Picture input = scene(format, size, 13);
      const Harness harness("dsvcompress qp=4", input.caps());
      harness.push(input.buffer());
      harness.end_stream();
      const auto frames = pull_all(harness);
      ASSERT_EQ(frames.size(), 1) << harness.error();
      const Picture output = harness.picture_of(frames[0].get());
      EXPECT_EQ(output.info().finfo, input.info().finfo);
      EXPECT_GT(psnr(output.rgb(), input.rgb()), 36);
      EXPECT_LT(cv::norm(cv::mean(output.rgb() - input.rgb()), cv::NORM_INF),
                size.width > 1 ? 0.6 : 3);
    }
  }
}

TEST(Compress, AtQpZeroIsLossless) {
  const Picture input = Picture::random("I420", {50, 34});
  const Harness harness("dsvcompress qp=0", input.caps());
  harness.push(input.buffer());
  harness.end_stream();
  EXPECT_EQ(distance(harness.picture_of(pull_all(harness).at(0).get()), input), 0);
}

TEST(Compress, KeepsTimestampsOffsetsAndNumbers) {
  const Picture input = scene("I420", {64, 48});
  for (const char* fragment :
       {"dsvcompress qp=30", "dsvcompress bitrate=50", "dsvcompress codec=h265 qp=30",
        "dsvcompress codec=h265 bitrate=50 keyint=5 bframes=0"}) {
    SCOPED_TRACE(fragment);
    const Harness harness(fragment, input.caps(0));
    const std::vector<GstClockTime> times{7, 7, 7, GST_CLOCK_TIME_NONE, 5 * GST_SECOND, GST_SECOND};
    for (size_t i = 0; i < times.size(); ++i) {
      BufferRef frame = input.buffer();
      GST_BUFFER_PTS(frame.get()) = times[i];
      GST_BUFFER_OFFSET(frame.get()) = 100 + i;
      harness.push(std::move(frame));
    }
    harness.end_stream();
    const auto frames = pull_all(harness);
    ASSERT_EQ(frames.size(), times.size()) << harness.error();
    for (size_t i = 0; i < times.size(); ++i) {
      const GstDsvMeta* const meta = gst_buffer_get_dsv_meta(frames[i].get());
      EXPECT_EQ(GST_BUFFER_PTS(frames[i].get()), times[i]);
      EXPECT_EQ(GST_BUFFER_OFFSET(frames[i].get()), 100 + i);
      EXPECT_EQ(gst_dsv_meta_get_frame(meta), i + 1);
      EXPECT_GT(gst_dsv_meta_get_coded_size(meta), 0);
    }
  }
}

TEST(Compress, SpendsMoreOnKeyFrames) {
  const Picture input = scene("I420", {128, 96});
  const Harness harness("dsvcompress qp=30 keyint=4", input.caps());
  for (int frame = 1; frame <= 12; ++frame) harness.push(input.buffer(frame));
  harness.end_stream();
  std::vector<int> large;
  for (const BufferRef& frame : pull_all(harness)) {
    const GstDsvMeta* const meta = gst_buffer_get_dsv_meta(frame.get());
    if (gst_dsv_meta_get_coded_size(meta) > 500) large.push_back(gst_dsv_meta_get_frame(meta));
  }
  EXPECT_THAT(large, testing::ElementsAre(1, 5, 9));
}

TEST(Compress, ChangesQpAndSizeWhilePlayingAndLosesNothing) {
  const Picture small = scene("I420", {64, 48});
  const Picture large = scene("NV12", {96, 64});
  const Harness harness("dsvcompress qp=5", small.caps());
  for (int frame = 1; frame <= 6; ++frame) {
    if (frame == 4) g_object_set(harness.element("dsvcompress").get(), "qp", 60, nullptr);
    harness.push(small.buffer(frame));
  }
  gst_harness_set_src_caps_str(harness.gst(), large.caps().c_str());
  const auto frames = pull_all(harness);
  ASSERT_EQ(frames.size(), 6);
  for (size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(psnr(Picture(frames[i].get(), small.info()).component(0), small.component(0)) > 45,
              i < 3)
        << i;
  }
  harness.push(large.buffer(7));
  harness.end_stream();
  EXPECT_EQ(harness.picture_of(pull_all(harness).at(0).get()).size(), large.size());
}

TEST(Compress, ForgetsFlushedFrames) {
  const Picture input = scene("I420", {64, 48});
  const Harness harness("dsvcompress qp=30", input.caps());
  harness.push(input.buffer(1));
  gst_harness_push_event(harness.gst(), gst_event_new_flush_start());
  gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE));
  gst_harness_set_src_caps_str(harness.gst(), input.caps().c_str());
  harness.push(input.buffer(1));
  harness.end_stream();
  EXPECT_EQ(pull_all(harness).size(), 1);
}

TEST(Compress, ReportsTheEncodersDelay) {
  const Picture input = scene("I420", {64, 48});
  const Harness harness("dsvcompress qp=30", input.caps());
  int pushed = 0;
  while (!harness.pull()) harness.push(input.buffer(++pushed));
  EXPECT_GE(gst_harness_query_latency(harness.gst()), (pushed - 1) * GST_SECOND / 10);
}

TEST(Compress, RefusesContradictions) {
  const Picture input = scene("I420", {64, 48});
  const auto refusal = [&](const char* property, const char* value) {
    const Harness harness("dsvcompress qp=60", input.caps());
    gst_util_set_object_arg(G_OBJECT(harness.element("dsvcompress").get()), property, value);
    EXPECT_EQ(harness.push(input.buffer()), GST_FLOW_ERROR);
    return harness.error();
  };
  EXPECT_THAT(refusal("qp", "70"), HasSubstr("0 to 69"));
  EXPECT_THAT(refusal("codec", "h265"), HasSubstr("0 to 51"));
  EXPECT_THAT(refusal("codec", "vp9"), HasSubstr("h264, h265"));
  EXPECT_THAT(refusal("bitrate", "100"), HasSubstr("either qp or bitrate"));
}

}  // namespace
}  // namespace dsv::test
