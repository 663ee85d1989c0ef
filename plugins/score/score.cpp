#include <nlohmann/json.hpp>

#include "common/filter.h"
#include "common/output_guard.h"
#include "common/truth_settings.h"
#include "elements.h"
#include "score/tally.h"

namespace dsv {
namespace {

struct Settings {
  std::string truth;
  std::string truth_size;
  int frame_offset = 0;
  std::string location;
  double aspect = 0;
  double truth_min_height = 0;
  double min_visibility = 0;
  double threshold = kUnsetThreshold;
  std::string trust;

  MatchRules rules() const { return {aspect, truth_min_height, min_visibility}; }
};

GstStructure* to_structure(const Json& result) {
  GstStructure* const structure = gst_structure_new_empty(GST_DSV_SCORE_NAME);
  for (const auto& [key, value] : result.items()) {
    const auto set = [&, name = key.c_str()](GType type, auto plain) {
      gst_structure_set(structure, name, type, plain, nullptr);
    };
    if (value.is_boolean()) set(G_TYPE_BOOLEAN, value.get<bool>() ? TRUE : FALSE);
    if (value.is_number_integer()) set(G_TYPE_INT, value.get<int>());
    if (value.is_number_float()) set(G_TYPE_DOUBLE, value.get<double>());
    if (value.is_string()) set(G_TYPE_STRING, value.get_ref<const std::string&>().c_str());
  }
  return structure;
}

class ScoreFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

  Json summary() const {
    std::unique_lock lock(tally_mutex_);
    const Tally tally = tally_;
    const bool complete = complete_;
    lock.unlock();
    return tally.summary(complete, threshold_if_set(settings().threshold));
  }

  void reset() {
    const MatchRules rules = settings().rules();
    const std::scoped_lock lock(tally_mutex_);
    tally_.restart(rules);
    complete_ = false;
  }

 private:
  bool needs_every_frame() const override { return true; }

  void start() override {
    at_start_ = settings();
    source_ = TruthSource(at_start_);
    overrun_ = {};
    if (!at_start_.location.empty()) require_free_output(gst(), at_start_.location);
    const std::scoped_lock lock(tally_mutex_);
    tally_ = Tally(at_start_.rules());
    complete_ = false;
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    Observation seen{.number = frame.number(),
                     .trail = frame.trail,
                     .detections = read_detections(frame),
                     .tracks = read_tracks(frame)};
    seen.trail.clean.reset();
    take_labels(frame, seen);
    if (past_labels(seen)) return GST_FLOW_OK;
    if (seen.has_labels) {
      require_reliable(frame, sink_pad(), at_start_.trust, !source_.declared_size().empty());
    }
    if (frame.trail.clean) compare_with_clean(frame, seen);
    const std::scoped_lock lock(tally_mutex_);
    tally_.add(std::move(seen));
    complete_ = false;
    return GST_FLOW_OK;
  }

  // Our own file comes before the labels on the frame.
  void take_labels(const MarkedFrame& frame, Observation& seen) {
    const Size source = source_size(frame.meta);
    seen.smallest_height = gst_dsv_meta_get_smallest_height(frame.meta);
    if (const auto& own = source_.bind(source)) {
      seen.trail.truth = own;
      seen.has_labels = true;
      if (own->truth.labels(seen.number)) seen.truth = own->truth.at(seen.number);
      seen.detections.boxes = rescale(std::move(seen.detections.boxes), source, own->size);
      if (seen.tracks)
        seen.tracks->boxes = rescale(std::move(seen.tracks->boxes), source, own->size);
      seen.smallest_height *= static_cast<double>(own->size.height) / source.height;
    } else if (gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_TRUTH) != nullptr) {
      if (at_start_.frame_offset != 0 ||
          (!source_.declared_size().empty() && source_.declared_size() != source)) {
        throw Error("the labels come from dsvtruth, so set truth-size and frame-offset there");
      }
      seen.has_labels = true;
      if (gst_dsv_meta_is_examined(frame.meta, GST_DSV_LIST_TRUTH) != FALSE) {
        seen.truth = get_boxes(frame.meta, GST_DSV_LIST_TRUTH);
      }
    }
  }

  // With a line a frame, the remedy depends on the video's length, so the error waits for its end.
  bool past_labels(const Observation& seen) {
    constexpr int kLongestWait = 1000;
    if (!seen.trail.truth) return false;
    const Truth& truth = seen.trail.truth->truth;
    const int beyond = seen.number - truth.last_frame();
    if (truth.single_target() && beyond > 0 && beyond <= kLongestWait) {
      overrun_ = {seen.trail.truth, seen.number};
      return true;
    }
    truth.require_reaches(seen.number);
    return false;
  }

  void compare_with_clean(const MarkedFrame& frame, Observation& seen) {
    const CleanPicture& clean = *frame.trail.clean;
    for (const Doubt& doubt : walk_upstream(sink_pad()).picture_doubts) {
      if (doubt.before_truth || is_trusted(doubt, at_start_.trust)) continue;
      seen.warning = fmt::format("there is no PSNR, since {} {}", doubt.element, doubt.effect);
      return;
    }
    if (size_of(clean.info) != frame.size()) {
      seen.warning =
          fmt::format("there is no PSNR for {} frames against the {} ones that were kept",
                      frame.size().text(), size_of(clean.info).text());
      return;
    }
    seen.fidelity =
        fidelity_.compare(MappedFrame(clean.buffer.get(), clean.info, GST_MAP_READ).view(),
                          MappedFrame(frame.buffer, frame.info, GST_MAP_READ).view());
  }

  void finish(bool complete) override {
    if (overrun_.labels) overrun_.labels->truth.require_reaches(overrun_.frame);
    {
      const std::scoped_lock lock(tally_mutex_);
      if (tally_.empty()) return;
      complete_ = complete;
    }
    const Json result = summary();
    if (result.contains("warning")) {
      for (const auto line : split(result["warning"].get_ref<const std::string&>(), '\n'))
        warn(std::string(line));
    }
    // First the file, so that it is there for whoever takes the message.
    if (!at_start_.location.empty())
      guarded([&] { write_file(at_start_.location, result.dump(2) + "\n"); });
    gst_element_post_message(gst(),
                             gst_message_new_element(GST_OBJECT(gst()), to_structure(result)));
  }

  Settings at_start_;
  TruthSource source_;
  Fidelity fidelity_;
  struct {
    std::shared_ptr<const BoundTruth> labels;
    int frame = 0;
  } overrun_;

  mutable std::mutex tally_mutex_;  // Covers these two, which `stats` and `reset` reach.
  Tally tally_;
  bool complete_ = false;
};

std::vector<Property> properties() {
  const Property stats{
      .spec = g_param_spec_boxed("stats", "stats",
                                 "The score so far, with the keys of the dsv-score message",
                                 GST_TYPE_STRUCTURE, G_PARAM_READABLE),
      .get = [](Element& element, GValue* value) {
        g_value_take_boxed(value, to_structure(static_cast<ScoreFilter&>(element).summary()));
      }};
  return with_truth_properties<Settings>(
      "truth",
      {property(&Settings::location,
                {"location", "The JSON file to write, at the end of the stream or on stop"}),
       property(&Settings::aspect,
                {"aspect", "Width over height to give all boxes, such as 0.41; 0 leaves them"},
                {0, 10}),
       property(
           &Settings::truth_min_height,
           {"truth-min-height", "People shorter than this, in the labels' pixels, are ignored"},
           {0, kMaxFrameSide}),
       property(&Settings::min_visibility,
                {"min-visibility", "People with less than this share visible are ignored"}, {0, 1}),
       property(&Settings::threshold,
                {"threshold",
                 "The score at which recall and fppi are given; unset, the one with 0.1 FPPI",
                 Applies::kAtOnce},
                kAnyThreshold),
       property(&Settings::trust, {"trust", kTrustDescription}), stats});
}

void add_reset_action(GstElementClass* klass) {
  void (*const reset)(GstElement*) = [](GstElement* element) {
    auto& self = Element::of<ScoreFilter>(element);
    self.guarded([&] { self.reset(); });
  };
  g_signal_new_class_handler("reset", G_TYPE_FROM_CLASS(klass),
                             static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION),
                             G_CALLBACK(reset), nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
}

}  // namespace

ElementType score_element() {
  return {
      .name = "dsvscore",
      .title = "Detection and tracking score",
      .classification = "Filter/Analyzer/Video",
      .description = "Scores detections and tracks against labels, and measures PSNR and bit rate",
      .base = Filter::kBase,
      .sink_caps = kPixelCaps,
      .create = create<ScoreFilter>,
      .properties = properties,
      .extend_class = add_reset_action};
}

}  // namespace dsv
