#include "common/boxes.h"
#include "common/filter.h"
#include "common/truth_settings.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  std::string truth;
  std::string truth_size;
  int frame_offset = 0;
  bool keep_frame = false;
};

std::vector<Property> properties() {
  return with_truth_properties<Settings>(
      "location",
      {property(&Settings::keep_frame,
                {"keep-frame", "Keep a copy of each picture, so that dsvscore can give the PSNR",
                 Applies::kAtOnce})});
}

class TruthFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  bool needs_every_frame() const override { return true; }
  void start() override { source_ = TruthSource(settings()); }
  void stop() override { source_ = {}; }

  GstFlowReturn process(const MarkedFrame& frame) override {
    // Putting this element after an appsrc declares that to be the source.
    std::erase_if(frame.trail.numbering_doubts,
                  [](const Doubt& doubt) { return doubt.kind == Doubt::Kind::kHidesSource; });
    const auto& labels = source_.bind(source_size(frame.meta));
    if (const Size size = labels ? labels->size : source_.declared_size(); !size.empty()) {
      gst_dsv_meta_set_source_size(frame.meta, size.width, size.height);
    }
    if (labels) attach(labels, frame);
    if (settings().keep_frame) {
      BufferRef copy(gst_buffer_new_allocate(nullptr, frame.info.size, nullptr));
      gst_video_frame_copy(MappedFrame(copy.get(), frame.info, GST_MAP_WRITE).gst(),
                           MappedFrame(frame.buffer, frame.info, GST_MAP_READ).gst());
      frame.trail.clean = std::make_shared<CleanPicture>(CleanPicture{std::move(copy), frame.info});
    }
    return GST_FLOW_OK;
  }

  // Running past the labels is for dsvscore to refuse: a dsvselect between may drop those frames.
  static void attach(const std::shared_ptr<const BoundTruth>& labels, const MarkedFrame& frame) {
    const Truth& truth = labels->truth;
    frame.trail.truth = labels;
    if (truth.labels(frame.number()) && frame.number() <= truth.last_frame()) {
      set_boxes(frame.meta, GST_DSV_LIST_TRUTH, "labels", truth.at(frame.number()));
    } else {
      gst_dsv_meta_set_unexamined(frame.meta, GST_DSV_LIST_TRUTH, "labels");
    }
  }

  TruthSource source_;
};

}  // namespace

ElementType truth_element() {
  return {.name = "dsvtruth",
          .title = "Ground truth",
          .classification = "Filter/Analyzer/Video",
          .description = "Marks each frame with its number and size, and attaches its labels",
          .base = Filter::kBase,
          .sink_caps = kPixelCaps,
          .create = create<TruthFilter>,
          .properties = properties};
}

}  // namespace dsv
