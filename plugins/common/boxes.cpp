#include "common/boxes.h"

#include <cmath>

namespace dsv {
namespace {

constexpr const char* kOurMark = "dsv";

template <class Visit>
void for_each_region(GstBuffer* buffer, Visit visit) {
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    visit(reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta));
  }
}

void remove_our_regions(GstBuffer* buffer) {
  std::vector<GstMeta*> ours;
  for_each_region(buffer, [&](GstVideoRegionOfInterestMeta* region) {
    if (gst_video_region_of_interest_meta_get_param(region, kOurMark) != nullptr)
      ours.push_back(&region->meta);
  });
  for (GstMeta* meta : ours) gst_buffer_remove_meta(buffer, meta);
}

struct LabelledBox {
  Box box;
  std::string label;
};

// DL Streamer's convention, then onnxobjectdetector's.
LabelledBox box_in(GstVideoRegionOfInterestMeta* region, Size size) {
  Box box{static_cast<float>(region->x), static_cast<float>(region->y),
          static_cast<float>(region->w), static_cast<float>(region->h)};
  const gchar* label = g_quark_to_string(region->roi_type);
  double score = 1;
  if (const GstStructure* detection =
          gst_video_region_of_interest_meta_get_param(region, "detection")) {
    gst_structure_get_double(detection, "confidence", &score);
    double left = 0;
    double right = 0;
    double top = 0;
    double bottom = 0;
    if (gst_structure_get(detection, "x_min", G_TYPE_DOUBLE, &left, "x_max", G_TYPE_DOUBLE, &right,
                          "y_min", G_TYPE_DOUBLE, &top, "y_max", G_TYPE_DOUBLE, &bottom,
                          nullptr) != FALSE) {
      box = rescale({{static_cast<float>(left), static_cast<float>(top),
                      static_cast<float>(right - left), static_cast<float>(bottom - top)}},
                    {1, 1}, size)
                .front();
    }
  } else if (const GstStructure* extra =
                 gst_video_region_of_interest_meta_get_param(region, "extra-data")) {
    gst_structure_get_double(extra, "score", &score);
    if (const gchar* own_label = gst_structure_get_string(extra, "label")) label = own_label;
  }
  box.score = static_cast<float>(score);
  return {box, lower_case(label != nullptr ? label : "")};
}

}  // namespace

void write_regions(const MarkedFrame& frame, const Boxes& boxes, Scores scores) {
  remove_our_regions(frame.buffer);
  const double width = frame.size().width;
  const double height = frame.size().height;
  for (const Box& box : boxes) {
    // Region meta is unsigned, so a box that leaves the frame is cut.
    const double left = std::clamp<double>(box.x, 0, width);
    const double right = std::clamp(box.right(), left, width);
    const double top = std::clamp<double>(box.y, 0, height);
    const double bottom = std::clamp(box.bottom(), top, height);
    const auto pixel = [](double value) { return static_cast<guint>(std::lround(value)); };
    GstVideoRegionOfInterestMeta* const region = gst_buffer_add_video_region_of_interest_meta(
        frame.buffer, "person", pixel(left), pixel(top), pixel(right) - pixel(left),
        pixel(bottom) - pixel(top));
    // Readers expect a confidence from 0 to 1, which an SVM's margin is not.
    const double confidence = scores == Scores::kMargins ? 1 / (1 + std::exp(-double{box.score}))
                                                         : std::clamp<double>(box.score, 0, 1);
    gst_video_region_of_interest_meta_add_param(
        region,
        gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, confidence, "x_min",
                          G_TYPE_DOUBLE, left / width, "x_max", G_TYPE_DOUBLE, right / width,
                          "y_min", G_TYPE_DOUBLE, top / height, "y_max", G_TYPE_DOUBLE,
                          bottom / height, "label_id", G_TYPE_INT, 0, nullptr));
    if (box.id >= 0) {
      gst_video_region_of_interest_meta_add_param(
          region, gst_structure_new("object_id", "id", G_TYPE_INT, box.id, nullptr));
    }
    gst_video_region_of_interest_meta_add_param(region, gst_structure_new_empty(kOurMark));
  }
}

Regions read_regions(const MarkedFrame& frame, std::string_view labels) {
  const std::string wanted = lower_case(labels.empty() ? "person,pedestrian," : labels);
  Regions regions;
  for_each_region(frame.buffer, [&](GstVideoRegionOfInterestMeta* region) {
    if (gst_video_region_of_interest_meta_get_param(region, kOurMark) != nullptr) return;
    const LabelledBox found = box_in(region, frame.size());
    if (std::ranges::none_of(split(wanted, ','),
                             [&](std::string_view label) { return trim(label) == found.label; })) {
      regions.other_labels.insert(found.label);
    } else if (std::isfinite(found.box.right() + found.box.bottom() + found.box.score)) {
      regions.people.push_back(found.box);
    }
  });
  regions.people = rescale(regions.people, frame.size(), source_size(frame.meta));
  return regions;
}

Detections read_detections(const MarkedFrame& frame) {
  if (gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_DETECTIONS) != nullptr) {
    Detections ours{
        .boxes = get_boxes(frame.meta, GST_DSV_LIST_DETECTIONS),
        .examined = gst_dsv_meta_is_examined(frame.meta, GST_DSV_LIST_DETECTIONS) != FALSE};
    for (const Box& box : ours.boxes) {
      if (std::isfinite(box.right() + box.bottom() + box.score)) continue;
      throw Error("a detection on frame {} has a position or score that is not a number",
                  frame.number());
    }
    return ours;
  }
  const Boxes people = read_regions(frame, {}).people;
  return {.boxes = people, .detector_seen = !people.empty()};
}

void require_reliable(const MarkedFrame& frame, GstPad* sink_pad, std::string_view trust,
                      bool source_known) {
  std::vector<Doubt> doubts = frame.trail.numbering_doubts;
  if (source_known)
    std::erase_if(doubts,
                  [](const Doubt& doubt) { return doubt.kind == Doubt::Kind::kHidesSource; });
  require_no_doubt(doubts, trust);
  if (frame.trail.detector_doubts) {
    require_no_doubt(*frame.trail.detector_doubts, trust);
    return;
  }
  const Upstream upstream = walk_upstream(sink_pad);
  if (upstream.has_detector) {
    throw Error(
        "an element after dsvdetect or dsvregions drops the meta that holds its boxes; move this "
        "element "
        "before that one");
  }
  require_no_doubt(upstream.picture_doubts, trust);
}

}  // namespace dsv
