#include <gmock/gmock.h>

#include "gstcxx/introspect.h"
#include "support/tracking.h"

namespace dsv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const cv::Rect kFirst(30, 40, 40, 48);
const std::string kFromBox = "dsvtrack box=30,40,40,48";

cv::Rect place_on(int frame) { return kFirst + cv::Point(3 * (frame - 1), 0); }

const std::vector<Picture>& frames() {
  static const std::vector<Picture> all = [] {
    std::vector<Picture> made;
    for (int frame = 1; frame <= 8; ++frame) made.push_back(staged(place_on(frame)));
    return made;
  }();
  return all;
}

// Person 5 throughout, 7 on frames 3 to 6, 8 off the frame on 2 to 3, and an ignored region.
std::string labels(int last_frame = 8) {
  std::string text;
  for (int frame = 1; frame <= last_frame; ++frame) {
    text += fmt::format("{0},2,0,0,30,30,0,-1,-1,-1\n{0},5,{1},40,40,48,1,-1,-1,-1\n", frame,
                        place_on(frame).x);
    if (frame >= 3 && frame <= 6) text += fmt::format("{},7,170.5,90,30,40,1,-1,-1,-1\n", frame);
    if (frame == 2 || frame == 3) text += fmt::format("{},8,191,10,20,40,1,-1,-1,-1\n", frame);
  }
  return text;
}

std::string with_labels(const Scratch& folder, const std::string& rest,
                        const std::string& text = labels()) {
  return fmt::format("dsvtruth location={} ! {}", folder.write("gt.txt", text).string(), rest);
}

std::string states_of(const std::vector<Tracked>& tracked, int id) {
  std::string letters;
  for (const Tracked& frame : tracked) {
    const auto target = std::ranges::find(frame.targets, id, &GstDsvTarget::id);
    letters += target == frame.targets.end() ? '.' : "SFLR"[target->state];
  }
  return letters;
}

MessageRef next_message(const Harness& harness, GstMessageType type) {
  return MessageRef(gst_bus_pop_filtered(GST_ELEMENT_BUS(harness.gst()->element), type));
}

std::string next_warning(const Harness& harness) {
  const MessageRef message = next_message(harness, GST_MESSAGE_WARNING);
  if (!message) return "";
  GError* warning = nullptr;
  gst_message_parse_warning(message.get(), &warning, nullptr);
  return Owned<GError, g_error_free>(warning)->message;
}

void seek_to_start(const Harness& harness) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(harness.gst(), gst_event_new_flush_start());
  gst_harness_push_event(harness.gst(), gst_event_new_flush_stop(TRUE));
  gst_harness_push_event(harness.gst(), gst_event_new_segment(&segment));
}

// With detections, or with none to say that the detector skipped it.
BufferRef detected(int frame, const std::optional<Boxes>& boxes) {
  BufferRef buffer = frames()[frame - 1].buffer(frame);
  GstDsvMeta* const meta = gst_buffer_add_dsv_meta(buffer.get(), frame, 192, 144);
  gst_dsv_meta_set_unexamined(meta, GST_DSV_LIST_DETECTIONS, "mine");
  if (boxes) set_boxes(meta, GST_DSV_LIST_DETECTIONS, "mine", *boxes);
  return buffer;
}

Boxes tracks_on(const BufferRef& buffer) {
  return get_boxes(gst_buffer_get_dsv_meta(buffer.get()), GST_DSV_LIST_TRACKS);
}

TEST(Track, SeesNoLabelAfterTheFirst) {
  const Scratch folder;
  for (const std::string tracker : {" tracker=struck", " tracker=tld"}) {
    const auto labelled = track(with_labels(folder, "dsvtrack" + tracker), frames());
    const auto blind = track(with_labels(folder, "dsvtrack" + tracker, labels(1)), frames());
    const auto boxed = track(kFromBox + tracker, frames());
    EXPECT_EQ(states_of(labelled, 5), "SFFFFFFF");
    EXPECT_TRUE(labelled[0].targets.at(0).from_truth);
    EXPECT_FALSE(boxed[0].targets.at(0).from_truth);
    EXPECT_THAT(labelled[0].boxes, ElementsAre(Box{30, 40, 40, 48, 1, 5}));
    for (size_t i = 0; i < labelled.size(); ++i) {
      EXPECT_EQ(labelled[i].boxes, blind[i].boxes);
      EXPECT_EQ(labelled[i].boxes.at(0).x, boxed[i].boxes.at(0).x);
    }
  }
}

TEST(Track, FollowsEveryoneAsItWouldEachAlone) {
  const Scratch folder;
  for (const char* tracker : {"struck", "tld", "mil"}) {
    const auto run = [&](const std::string& target) {
      const auto line = fmt::format("dsvtrack tracker={} threads=3 target={}", tracker, target);
      return track(with_labels(folder, line), frames());
    };
    const auto all = run("all");
    EXPECT_EQ(states_of(all, 2), "........");
    EXPECT_EQ(states_of(all, 5), "SFFFFFFF");
    EXPECT_EQ(states_of(all, 7), "..SFFF..");
    EXPECT_EQ(states_of(all, 8), ".SL.....");
    for (const int id : {5, 7}) {
      const auto alone = run(std::to_string(id));
      for (size_t i = 2; i < 6; ++i)
        EXPECT_THAT(all[i].boxes, testing::Contains(alone[i].boxes.at(0))) << tracker;
    }
  }
}

TEST(Track, PostsLossAndRecovery) {
  const Picture black = Picture::flat("RGB", {192, 144}, {0, 0, 0});
  const Harness harness(kFromBox + " tracker=tld", black.caps());
  std::vector<Tracked> tracked;
  for (const Picture& frame : {frames()[0], frames()[1], black, black, frames()[6], frames()[7]})
    tracked.push_back(track_frame(harness, frame, static_cast<int>(tracked.size()) + 1));
  EXPECT_EQ(states_of(tracked, 1), "SFLLRF");
  EXPECT_TRUE(tracked[2].boxes.empty());
  std::vector<std::array<int, 3>> news;
  while (const MessageRef message = next_message(harness, GST_MESSAGE_ELEMENT)) {
    int frame = 0;
    GstDsvTarget target{};
    ASSERT_TRUE(gst_dsv_message_parse_target(message.get(), &frame, &target));
    news.push_back({frame, target.id, target.state});
  }
  EXPECT_EQ(news, (decltype(news){{3, 1, GST_DSV_TARGET_LOST}, {5, 1, GST_DSV_TARGET_RECOVERED}}));
}

TEST(Track, GivesSourcePixelsInTheMetaAndTheFramesOwnInRegions) {
  const Harness harness("videoscale ! video/x-raw,width=384,height=288 ! " + kFromBox,
                        frames()[0].caps());
  harness.push(frames()[0].buffer());
  const BufferRef first = harness.pull();
  EXPECT_THAT(tracks_on(first), ElementsAre(Box{30, 40, 40, 48, 1, 1}));
  auto* const region = gst_buffer_get_video_region_of_interest_meta_id(first.get(), 0);
  ASSERT_NE(region, nullptr);
  EXPECT_EQ(cv::Rect(region->x, region->y, region->w, region->h), cv::Rect(60, 80, 80, 96));
  int id = 0;
  gst_structure_get_int(gst_video_region_of_interest_meta_get_param(region, "object_id"), "id",
                        &id);
  EXPECT_EQ(id, 1);
  const Box next = track_frame(harness, frames()[2], 2).boxes.at(0);
  EXPECT_GT(intersection_over_union(next, box_of(place_on(3))), 0.85);
}

TEST(Track, GoesOnThroughAChangeOfResolution) {
  for (const char* tracker : {"struck", "tld", "csrt"}) {
    const Harness harness(kFromBox + " tracker=" + tracker, frames()[0].caps());
    track_frame(harness, frames()[0], 1);
    const Picture larger =
        Harness(
            "videoscale ! videoconvert ! video/x-raw,format=I420,width=400,height=300 ! identity",
            frames()[2].caps())
            .process(frames()[2]);
    gst_harness_set_src_caps_str(harness.gst(), larger.caps().c_str());
    const Box next = track_frame(harness, larger, 2).boxes.at(0);
    EXPECT_GT(intersection_over_union(next, box_of(place_on(3))), 0.8) << tracker;
  }
}

TEST(Track, StartsAfreshAfterASeekBackOrANewBox) {
  const Scratch folder;
  for (const std::string& line : {kFromBox, with_labels(folder, "dsvtrack target=all")}) {
    const Harness harness(line, frames()[0].caps());
    const auto play = [&] {
      std::vector<Boxes> boxes(5);
      for (int i = 0; i < 5; ++i) boxes[i] = track_frame(harness, frames()[i], i + 1).boxes;
      return boxes;
    };
    const auto first = play();
    seek_to_start(harness);
    EXPECT_EQ(play(), first);
    g_object_set(harness.element("dsvtrack").get(), "box", "9 8 30 31", "target", nullptr, nullptr);
    EXPECT_THAT(track_frame(harness, frames()[5], 6).boxes, ElementsAre(Box{9, 8, 30, 31, 1, 1}));
  }
}

TEST(Track, StartsFromTheBestUsableDetection) {
  const Harness harness("dsvtrack", frames()[0].caps());
  harness.push(detected(1, Boxes{}));
  const BufferRef nobody = harness.pull();
  EXPECT_TRUE(gst_dsv_meta_has_targets(gst_buffer_get_dsv_meta(nobody.get())));
  EXPECT_TRUE(tracks_on(nobody).empty());
  harness.push(detected(2, Boxes{{1, 1, 30, 30, 0.2}, {33, 40, 40, 48, 0.7}, {5, 5, 1, 1, 0.9}}));
  EXPECT_THAT(tracks_on(harness.pull()), ElementsAre(Box{33, 40, 40, 48, 1, 1}));
}

TEST(Track, ByteTrackCoastsThroughSkippedFramesAndHasNoTargets) {
  const Harness harness("dsvtrack tracker=bytetrack", frames()[0].caps());
  for (int frame = 1; frame <= 8; ++frame) {
    const Boxes people{box_of(place_on(frame)), {130, 10, 30, 60}};
    harness.push(detected(frame, frame % 4 == 0 ? std::nullopt : std::optional(people)));
    const BufferRef output = harness.pull();
    EXPECT_FALSE(gst_dsv_meta_has_targets(gst_buffer_get_dsv_meta(output.get())));
    const Boxes tracks = tracks_on(output);
    ASSERT_EQ(tracks.size(), 2);
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(tracks[i].id, i + 1);
      EXPECT_GT(intersection_over_union(tracks[i], people[i]), 0.8);
    }
  }
}

TEST(Track, ItsRegionsAreNotTakenForDetections) {
  EXPECT_TRUE(track(kFromBox + " ! dsvtrack", frames()).back().boxes.empty());
}

TEST(Track, SaysWhyNothingWasTracked) {
  const Scratch folder;
  for (const auto& [line, remedy] : std::vector<std::pair<std::string, std::string>>{
           {"dsvtrack", "box=x,y,w,h"},
           {"dsvtrack tracker=bytetrack", "Put a detector"},
           {"dsvdetect threshold=50 ! dsvtrack", "found nobody"},
           {with_labels(folder, "dsvtrack target=7"), "target 7"},
           {"videoflip video-direction=horiz ! " + kFromBox, "videoflip"}}) {
    const Harness harness(line, frames()[0].caps());
    track_frame(harness, frames()[0], 1);
    harness.end_stream();
    EXPECT_THAT(next_warning(harness), HasSubstr(remedy));
  }
}

TEST(Track, RefusesWhatItCannotDo) {
  const Scratch folder;
  for (const auto& [settings, cause] : std::vector<std::pair<const char*, std::string>>{
           {"s,tracker=sturck", "choose from: struck, tld"},
           {"s,box=\"1,2,3\"", "is not x,y,w,h"},
           {"s,box=\"1,2,nan,4\"", "is not x,y,w,h"},
           {"s,box=\"1,2,0,4\"", "is empty"},
           {"s,box=\"1,2,30,40\",target=all", "set only one"},
           {"s,target=me", "target=me"},
           {"s,target=all", "dsvtruth"},
           {"s,threshold=0.5", "is for bytetrack"},
           {"s,tracker=bytetrack,target=all", "takes no box or target"}}) {
    const Harness harness("dsvtrack", frames()[0].caps());
    const StructurePtr fields(gst_structure_from_string(settings, nullptr));
    for (int i = 0; i < gst_structure_n_fields(fields.get()); ++i) {
      const char* const name = gst_structure_nth_field_name(fields.get(), i);
      g_object_set_property(G_OBJECT(harness.element("dsvtrack").get()), name,
                            gst_structure_get_value(fields.get(), name));
    }
    EXPECT_THAT(failure_of([&] { track_frame(harness, frames()[0], 1); }), HasSubstr(cause));
  }
  EXPECT_THAT(failure_of([&] { track(with_labels(folder, "dsvtrack target=2"), frames()); }),
              HasSubstr("ids from 5 to 8"));
  const std::string cropped = fmt::format("videocrop left=8 ! {} ! dsvexport location={}", kFromBox,
                                          (folder / "out.txt").string());
  EXPECT_THAT(failure_of([&] { track(cropped, frames()); }), HasSubstr("videocrop"));
}

}  // namespace
}  // namespace dsv::test
