#include <gmock/gmock.h>

#include "gstcxx/meta_boxes.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

const cv::Mat3b& people() {
  static const cv::Mat3b crop = footage(101).back()({311, 120, 353, 221}).clone();
  return crop;
}

BufferRef detect(const std::string& fragment, const Picture& picture) {
  const Harness harness(fragment, picture.caps());
  harness.push(picture.buffer());
  harness.end_stream();
  BufferRef output = harness.pull();
  if (!output) throw Error("no frame came out: {}", harness.error());
  return output;
}

Boxes boxes_on(const BufferRef& frame) {
  return get_boxes(gst_buffer_get_dsv_meta(frame.get()), GST_DSV_LIST_DETECTIONS);
}

Boxes found_in(const Picture& picture, const std::string& before = "",
               const std::string& after = "") {
  return boxes_on(detect(before + " dsvdetect min-height=64 threshold=0 " + after, picture));
}

TEST(Detect, FindsTheSameInOnePictureHoweverItIsStored) {
  const Boxes expected = found_in(Picture::from_rgb("RGB", people()));
  ASSERT_GE(expected.size(), 2);
  for (const char* format : {"BGR", "BGRx", "xRGB", "ABGR"}) {
    EXPECT_EQ(found_in(Picture::from_rgb(format, people(), 11)), expected) << format;
  }
  const Picture yuv = Picture::from_rgb("I420", people());
  EXPECT_EQ(found_in(Picture::from_rgb("NV12", people(), 6)), found_in(yuv));
  EXPECT_EQ(found_in(yuv, "dsvrgb !"), found_in(yuv));
  for (const char* format : {"I420", "YUY2", "Y444", "GRAY8"}) {
    const Boxes found = found_in(Picture::from_rgb(format, people()));
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Box& box) {
      return intersection_over_union(box, expected[0]) > 0.7;
    })) << format;
  }
}

TEST(Detect, FindsNobodyInAFrameSmallerThanItsWindow) {
  for (const Size size : {Size{160, 90}, Size{77, 101}, Size{1, 1}, Size{63, 500}}) {
    const BufferRef frame = detect("dsvdetect threshold=-100", Picture::random("I420", size));
    EXPECT_TRUE(boxes_on(frame).empty());
    EXPECT_TRUE(
        gst_dsv_meta_is_examined(gst_buffer_get_dsv_meta(frame.get()), GST_DSV_LIST_DETECTIONS));
  }
}

TEST(Detect, GivesBoxesInSourcePixels) {
  const Picture picture = Picture::from_rgb("RGB", people());
  const Box best = found_in(picture).at(0);
  const BufferRef frame =
      detect("videoscale ! video/x-raw,width=706,height=331 ! dsvdetect", picture);
  EXPECT_EQ(source_size(gst_buffer_get_dsv_meta(frame.get())), picture.size());
  EXPECT_TRUE(std::ranges::any_of(
      boxes_on(frame), [&](const Box& box) { return intersection_over_union(box, best) > 0.5; }));
}

TEST(Meta, SurvivesStockElements) {
  const Picture picture = Picture::from_rgb("I420", people()({0, 0, 352, 220}));
  const Boxes expected = found_in(picture);
  for (const char* after : {"! videoconvert ! video/x-raw,format=BGR ! identity",
                            "! videoscale ! video/x-raw,width=100,height=100 ! identity",
                            "! videoflip video-direction=90r", "! videocrop left=20",
                            "! x264enc threads=1 ! avdec_h264", "! jpegenc ! jpegdec"}) {
    EXPECT_EQ(found_in(picture, "", after), expected) << after;
  }
}

TEST(Detect, AlsoWritesRegionsOnce) {
  const BufferRef frame = detect("dsvdetect threshold=-1 ! dsvdetect min-height=64 threshold=0",
                                 Picture::from_rgb("RGB", people()));
  const Boxes boxes = boxes_on(frame);
  ASSERT_EQ(gst_buffer_get_n_meta(frame.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
            boxes.size());
  auto* const region = gst_buffer_get_video_region_of_interest_meta(frame.get());
  EXPECT_STREQ(g_quark_to_string(region->roi_type), "person");
  EXPECT_NEAR(region->x, boxes[0].x, 0.5);
  EXPECT_NEAR(region->h, boxes[0].height, 1);
  double confidence = 0;
  gst_structure_get_double(gst_video_region_of_interest_meta_get_param(region, "detection"),
                           "confidence", &confidence);
  EXPECT_THAT(confidence, testing::AllOf(testing::Gt(0.5), testing::Lt(1)));
}

TEST(Truth, GoesInTheMetaAndNeverInRegions) {
  const Scratch scratch;
  const fs::path labels = scratch.write("gt.txt", "1,4,-5,10,30,80,0,7,0.5\n");
  const BufferRef frame =
      detect(fmt::format("dsvtruth location={}", labels.string()), Picture("I420", {64, 64}));
  const GstDsvMeta* const meta = gst_buffer_get_dsv_meta(frame.get());
  EXPECT_EQ(get_boxes(meta, GST_DSV_LIST_TRUTH), (Boxes{{-5, 10, 30, 80, 1, 4, 7, 0.5, true}}));
  EXPECT_EQ(gst_dsv_meta_get_maker(meta, GST_DSV_LIST_DETECTIONS), nullptr);
  EXPECT_EQ(gst_buffer_get_video_region_of_interest_meta(frame.get()), nullptr);
}

TEST(Meta, CopiesAreIndependent) {
  const BufferRef original(gst_buffer_new());
  GstDsvMeta* const meta = gst_buffer_add_dsv_meta(original.get(), 3, 100, 50);
  EXPECT_EQ(gst_buffer_add_dsv_meta(original.get(), 4, 1, 1), nullptr);
  set_boxes(meta, GST_DSV_LIST_DETECTIONS, "mine", {{10, 10, 20, 20}});
  const BufferRef copy(gst_buffer_copy(original.get()));
  gst_dsv_meta_set_source_size(meta, 200, 150);
  EXPECT_EQ(boxes_on(original), (Boxes{{20, 30, 40, 60}}));
  EXPECT_EQ(boxes_on(copy), (Boxes{{10, 10, 20, 20}}));
  EXPECT_STREQ(gst_dsv_meta_get_maker(gst_buffer_get_dsv_meta(copy.get()), GST_DSV_LIST_DETECTIONS),
               "mine");
}

}  // namespace
}  // namespace dsv::test
