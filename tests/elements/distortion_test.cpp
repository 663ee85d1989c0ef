#include <gmock/gmock.h>
#include <gst/controller/controller.h>
#include <gst/dsv/dsv.h>

#include "dsv/distort/brightness.h"
#include "dsv/distort/defocus.h"
#include "dsv/distort/noise.h"
#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::HasSubstr;

Picture through(const std::string& fragment, const Picture& picture) {
  return Harness(fragment, picture.caps()).process(picture);
}

TEST(Distortions, TakeEveryFormatStrideAndSize) {
  for (const std::string& format : all_formats()) {
    for (const Size size : {Size{1, 1}, Size{77, 31}, Size{130, 600}}) {
      SCOPED_TRACE(format + " " + size.text());
      const Picture input = Picture::random(format, size, 13);
      Picture expected = input;
      add_noise(expected.view(), {0.1, 3}, 1);
      change_brightness(expected.view(), {1.3, -0.1});
      EXPECT_EQ(
          distance(through("dsvtruth keep-frame=true ! dsvselect ! dsvnoise sigma=0.1 seed=3 ! "
                           "dsvbrightness gain=1.3 offset=-0.1 ! dsvdetect ! dsvscore",
                           input),
                   expected),
          0);
      EXPECT_LT(cv::norm(through("dsvrgb", input).rgb(), input.rgb(), cv::NORM_INF), 0.56);
    }
  }
}

// Without a colorimetry if that is null.
Picture through(const std::string& fragment, const Picture& picture, const char* colorimetry) {
  const CapsRef caps(gst_caps_from_string(picture.caps().c_str()));
  GstStructure* const fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_remove_field(fields, "colorimetry");
  if (colorimetry != nullptr)
    gst_structure_set(fields, "colorimetry", G_TYPE_STRING, colorimetry, nullptr);
  return Harness(fragment, take_string(gst_caps_to_string(caps.get()))).process(picture);
}

TEST(Distortions, OfLightTakeEveryFormatAndAreSrgbWhereTheCapsAreSilent) {
  for (const std::string& format : all_formats()) {
    for (const Size size : {Size{1, 1}, Size{77, 31}}) {
      const Picture input = Picture::random(format, size, 13);
      Picture expected = input;
      RgbImage scratch;
      defocus(expected.view(), {2.3}, scratch);
      change_brightness(expected.view(), {.exposure = -1.5});
      add_noise(expected.view(), {.seed = 3, .shot = 0.1}, 1);
      const char* const line =
          "dsvdefocus radius=2.3 ! dsvbrightness exposure=-1.5 ! dsvnoise shot=0.1 seed=3 ! "
          "dsvdetect ! dsvscore";
      EXPECT_EQ(distance(through(line, input, nullptr), expected), 0)
          << format << " " << size.text();
    }
  }
}

TEST(Distortions, OfLightFollowTheCapsCurve) {
  const Picture white = Picture::flat("RGB", {64, 64}, {255, 255, 255});
  Picture stripes = white;
  for (int i = 0; i < 64 * 32; ++i) stripes.at(0, i % 32 * 2, i / 32) = 0;
  // Half of white's light, by each standard's formula: sRGB, linear, gamma 2.2, BT.709.
  for (const auto& [colorimetry, half] :
       {std::pair("sRGB", 187.5), {"1:1:1:1", 127.5}, {"1:1:4:1", 186.1}, {"1:1:5:1", 179.9}}) {
    SCOPED_TRACE(colorimetry);
    EXPECT_NEAR(through("dsvbrightness exposure=-1", white, colorimetry).at(0, 9, 9), half, 0.55);
    EXPECT_NEAR(through("dsvdefocus radius=20", stripes, colorimetry).at(0, 32, 32), half, 1);
  }
  const Picture grey = Picture::flat("RGB", {64, 64}, {64, 64, 64});
  EXPECT_NEAR(psnr(through("dsvnoise shot=0.1", grey, "1:1:1:1").rgb(), grey.rgb()), 26, 0.2);
}

TEST(Distortions, OfLightKeepEveryLevelOfEveryCurve) {
  Picture steps("RGB", {256 * 3, 1});
  for (int i = 0; i < 256 * 9; ++i) steps.at(i % 3, i / 3, 0) = i / 9;
  for (int curve = GST_VIDEO_TRANSFER_GAMMA10; curve <= GST_VIDEO_TRANSFER_BT601; ++curve) {
    for (const char* fragment :
         {"dsvdefocus radius=1.5", "dsvbrightness exposure=1e-5", "dsvnoise shot=1e-9"}) {
      const Picture result = through(fragment, steps, fmt::format("1:1:{}:1", curve).c_str());
      for (int level = 0; level < 256; ++level) {
        ASSERT_EQ(result.at(0, 3 * level + 1, 0), level) << fragment << " with curve " << curve;
      }
    }
  }
}

TEST(Distortions, AtNeutralValuesDoNotEvenCopy) {
  const Picture input = Picture::random("I420", {64, 48});
  const Harness harness(
      "dsvnoise ! dsvbrightness ! dsvdefocus ! dsvdefocus radius=0.5 ! dsvcompress", input.caps());
  const BufferRef shared = input.buffer();
  harness.push(BufferRef(gst_buffer_ref(shared.get())));
  EXPECT_EQ(gst_buffer_peek_memory(harness.pull().get(), 0),
            gst_buffer_peek_memory(shared.get(), 0));
}

TEST(Distortions, LeaveASharedBufferAlone) {
  const Picture input = Picture::random("RGB", {64, 48});
  const Harness harness("dsvnoise sigma=0.1", input.caps());
  const BufferRef shared = input.buffer();
  harness.push(BufferRef(gst_buffer_ref(shared.get())));
  EXPECT_EQ(distance(Picture(shared.get(), input.info()), input), 0);
  EXPECT_GT(distance(harness.picture_of(harness.pull().get()), input), 0);
}

TEST(Distortions, CostYuvAsMuchLumaPsnrAsRgb) {
  const cv::Mat3b original = footage(1).front();
  for (const char* colorimetry : {"bt601", "bt709", "1:4:0:0"}) {
    // One picture, as both can hold it.
    const auto as_yuv = [&](const cv::Mat3b& rgb) {
      return Picture::from_rgb("I420", rgb, 0, colorimetry);
    };
    const Picture yuv = as_yuv(original);
    const Picture rgb = Picture::from_rgb("RGB", yuv.rgb());
    for (const char* fragment :
         {"dsvnoise sigma=0.005", "dsvnoise sigma=0.05", "dsvnoise sigma=0.5",
          "dsvbrightness gain=0.2", "dsvbrightness gain=1.2", "dsvbrightness gain=2.2"}) {
      EXPECT_NEAR(
          psnr(through(fragment, yuv).component(0), yuv.component(0)),
          psnr(as_yuv(through(fragment, rgb).rgb()).component(0), as_yuv(rgb.rgb()).component(0)),
          0.3)
          << colorimetry << " " << fragment;
    }
  }
}

TEST(Distortions, OfLightCostYuvAsMuchLumaPsnrAsRgb) {
  const Picture yuv = Picture::from_rgb("I420", footage(1).front());
  const Picture rgb = Picture::from_rgb("RGB", yuv.rgb());
  const auto luma = [](const Picture& picture) {
    return Picture::from_rgb("I420", picture.rgb()).component(0);
  };
  for (const char* fragment :
       {"dsvdefocus radius=1.2", "dsvbrightness exposure=-1", "dsvnoise shot=0.02"}) {
    EXPECT_NEAR(psnr(through(fragment, yuv, nullptr).component(0), yuv.component(0)),
                psnr(luma(through(fragment, rgb, nullptr)), luma(rgb)), 0.3)
        << fragment;
  }
}

TEST(Noise, SpansTheRgbPsnrOfTheRecipe) {
  const Picture clean = Picture::from_rgb("RGB", footage(1).front());
  EXPECT_NEAR(psnr(through("dsvnoise sigma=0.005", clean).rgb(), clean.rgb()), 45.9, 0.1);
  EXPECT_NEAR(psnr(through("dsvnoise sigma=0.5", clean).rgb(), clean.rgb()), 9.1, 0.1);
}

TEST(Noise, FollowsTheSourceFrameThroughDropsAndRestarts) {
  const Picture grey = Picture::flat("RGB", {40, 30}, {128, 128, 128});
  const Harness all("dsvnoise sigma=0.1", grey.caps());
  const std::vector frames{all.process(grey, 1), all.process(grey, 2), all.process(grey, 3)};
  EXPECT_GT(distance(frames[0], frames[1]), 0);

  const Harness some("dsvselect every=2 ! dsvnoise sigma=0.1", grey.caps());
  EXPECT_EQ(distance(some.process(grey, 1), frames[0]), 0);
  some.push(grey.buffer(2));
  EXPECT_EQ(distance(some.process(grey, 3), frames[2]), 0);

  gst_element_set_state(all.gst()->element, GST_STATE_READY);
  gst_harness_play(all.gst());
  gst_harness_push_event(all.gst(), gst_event_new_stream_start("again"));
  gst_harness_set_src_caps_str(all.gst(), grey.caps().c_str());
  EXPECT_EQ(distance(all.process(grey, 1), frames[0]), 0);
}

TEST(Distortions, ChangeWhilePlaying) {
  const Picture grey = Picture::flat("RGB", {40, 30}, {100, 100, 100});
  const Harness harness("dsvbrightness gain=0.5 ! dsvnoise", grey.caps());
  EXPECT_EQ(harness.process(grey, 1).at(0, 5, 5), 50);
  g_object_set(harness.element("dsvbrightness").get(), "gain", 2.0, nullptr);
  EXPECT_EQ(harness.process(grey, 2).at(0, 5, 5), 200);
  g_object_set(harness.element("dsvbrightness").get(), "gain", 1.0, nullptr);
  g_object_set(harness.element("dsvnoise").get(), "sigma", 0.1, nullptr);
  EXPECT_NEAR(psnr(harness.process(grey, 3).rgb(), grey.rgb()), 20, 0.5);
}

// Ramps the property over the first second.
void ramp(GstElement* element, const char* property, double from, double to, bool absolute) {
  const ObjectRef<GstControlSource> source(gst_interpolation_control_source_new());
  g_object_set(source.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), 0, from);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), GST_SECOND, to);
  const auto bind =
      absolute ? gst_direct_control_binding_new_absolute : gst_direct_control_binding_new;
  ASSERT_TRUE(gst_object_add_control_binding(GST_OBJECT(element),
                                             bind(GST_OBJECT(element), property, source.get())));
}

TEST(Distortions, FollowAController) {
  const Picture grey = Picture::flat("RGB", {100, 100}, {100, 100, 100});
  const Harness brightness("dsvbrightness", grey.caps());
  ramp(brightness.element("dsvbrightness").get(), "gain", 1, 2, true);
  const Harness noise("dsvnoise", grey.caps());
  ramp(noise.element("dsvnoise").get(), "sigma", 0, 0.1, false);
  for (int frame = 1; frame <= 11; ++frame) {
    EXPECT_EQ(brightness.process(grey, frame).at(1, 5, 5), 100 + 10 * (frame - 1));
    EXPECT_NEAR(cv::norm(noise.process(grey, frame).rgb(), grey.rgb()) / std::sqrt(30'000),
                2.55 * (frame - 1), 0.4);
  }

  const Picture texture = Picture::random("I420", {64, 64});
  const Harness compress("dsvcompress", texture.caps());
  ramp(compress.element("dsvcompress").get(), "qp", 10, 50, true);
  for (int frame = 1; frame <= 11; ++frame) compress.push(texture.buffer(frame));
  compress.end_stream();
  double before = HUGE_VAL;
  for (int frame = 1; frame <= 11; ++frame) {
    const double quality =
        psnr(compress.picture_of(compress.pull().get()).component(0), texture.component(0));
    EXPECT_LT(quality, std::exchange(before, quality)) << frame;
  }
}

TEST(Distortions, OfLightFollowAController) {
  const Picture input = Picture::random("I420", {40, 30});
  for (const auto& [factory, property, end] : {std::tuple("dsvdefocus", "radius", 10.0),
                                               {"dsvbrightness", "exposure", -5.0},
                                               {"dsvnoise", "shot", 0.625}}) {
    const Harness ramped(factory, input.caps());
    ramp(ramped.element(factory).get(), property, 0, end, true);
    const Harness fixed(fmt::format("{} {}={}", factory, property, end / 2), input.caps());
    for (int frame = 1; frame <= 7; ++frame) {
      EXPECT_EQ(distance(ramped.process(input, frame), fixed.process(input, frame)) == 0,
                frame == 6)
          << property << " on frame " << frame;
    }
  }
}

TEST(Distortions, StopOnAValueOutOfRange) {
  const Picture grey = Picture::flat("RGB", {8, 8}, {100, 100, 100});
  const Harness harness("dsvnoise sigma=0.1", grey.caps());
  for (const double wrong : {25.0, -0.1, double{NAN}}) {
    g_object_set(harness.element("dsvnoise").get(), "sigma", wrong, nullptr);
    EXPECT_EQ(harness.push(grey.buffer()), GST_FLOW_ERROR);
    EXPECT_THAT(harness.error(), HasSubstr("share of full scale"));
  }
  g_object_set(harness.element("dsvnoise").get(), "sigma", 0.1, nullptr);
  EXPECT_EQ(harness.push(grey.buffer()), GST_FLOW_OK);
}

TEST(Distortions, FailOnAFrameThatCannotBeMapped) {
  for (const char* fragment : {"dsvnoise sigma=0.1", "dsvbrightness gain=2", "dsvdefocus radius=2",
                               "dsvcompress qp=30", "dsvdetect", "dsvrgb"}) {
    const Harness harness(fragment, Picture("I420", {64, 64}).caps());
    EXPECT_EQ(harness.push(BufferRef(gst_buffer_new_allocate(nullptr, 100, nullptr))),
              GST_FLOW_ERROR)
        << fragment;
    EXPECT_THAT(harness.error(), HasSubstr("cannot map a buffer of 100 bytes"));
    EXPECT_FALSE(harness.pull());
  }
}

TEST(Distortions, KeepLateFramesAndOtherElementsRegions) {
  const Picture input = Picture::random("I420", {64, 64});
  const Harness harness(
      "dsvnoise sigma=0.1 ! dsvbrightness gain=2 ! dsvrgb ! dsvcompress qp=20 ! dsvdetect",
      input.caps());
  gst_harness_push_upstream_event(
      harness.gst(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, 100 * GST_SECOND));
  BufferRef frame = input.buffer();
  gst_video_region_of_interest_meta_add_param(
      gst_buffer_add_video_region_of_interest_meta(frame.get(), "car", 1, 2, 3, 4),
      gst_structure_new_empty("theirs"));
  harness.push(std::move(frame));
  harness.end_stream();
  const BufferRef output = harness.pull();
  ASSERT_TRUE(output);
  auto* const region = gst_buffer_get_video_region_of_interest_meta(output.get());
  ASSERT_NE(region, nullptr);
  EXPECT_NE(gst_video_region_of_interest_meta_get_param(region, "theirs"), nullptr);
}

}  // namespace
}  // namespace dsv::test
