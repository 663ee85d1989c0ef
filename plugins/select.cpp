#include "common/filter.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  int every = 1;
  std::string frames;
  bool stop_after = false;
};

std::vector<Property> properties() {
  return {
      property(&Settings::every, {"every", "Keep source frames 1, N+1, 2N+1 and so on"},
               {1, kMaxFrameNumber}),
      property(&Settings::frames,
               {"frames", "Keep the first N source frames, or A:B with both ends"}),
      property(&Settings::stop_after,
               {"stop-after",
                "End the stream after the last of those frames, so that the rest are not decoded"}),
  };
}

class SelectFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  void start() override {
    const Settings now = settings();
    selection_ = FrameSelection::parse(now.frames, now.every);
    stop_after_ = now.stop_after;
    ended_ = false;
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    if (stop_after_ && frame.number() > selection_.last) {
      // Behind a tee, the flow's result alone would end nothing.
      if (!std::exchange(ended_, true))
        gst_pad_push_event(GST_BASE_TRANSFORM_SRC_PAD(gst()), gst_event_new_eos());
      return GST_FLOW_EOS;
    }
    ended_ = false;
    if (!selection_.contains(frame.number())) return GST_BASE_TRANSFORM_FLOW_DROPPED;
    frame.trail.selections.push_back(selection_);
    if (stop_after_) frame.trail.stops_after = std::min(frame.trail.stops_after, selection_.last);
    return GST_FLOW_OK;
  }

  FrameSelection selection_;
  bool stop_after_ = false;
  bool ended_ = false;
};

}  // namespace

ElementType select_element() {
  return {.name = "dsvselect",
          .title = "Frame selection",
          .classification = "Filter/Video",
          .description = "Keeps frames by their source number; the rest count as not examined",
          .base = Filter::kBase,
          // Each JPEG stands alone, so those that are not kept need no decoding.
          .sink_caps = "video/x-raw(ANY); image/jpeg",
          .create = create<SelectFilter>,
          .properties = properties};
}

}  // namespace dsv
