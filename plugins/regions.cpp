#include <fmt/format.h>

#include "common/boxes.h"
#include "common/filter.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  std::string label;
  std::string trust;
};

std::vector<Property> properties() {
  return {
      property(&Settings::label,
               {"label",
                "The labels of the regions to take, with commas between; unset, person, "
                "pedestrian and those with none"}),
      property(&Settings::trust, {"trust", kTrustDescription}),
  };
}

class RegionsFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  void start() override {
    at_start_ = settings();
    other_labels_.clear();
    taken_ = false;
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    // A dsvselect numbers the frames itself, so it is doubted only if that number has been lost.
    if (std::ranges::count(frame.trail.numbering_doubts, "dsvselect", &Doubt::factory) > 0) {
      throw Error(
          "an element before dsvregions drops the metas that hold the frames' numbers; run that "
          "detector as a program instead");
    }
    if (gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_DETECTIONS) != nullptr) {
      taken_ = true;
    } else {
      const Regions regions = read_regions(frame, at_start_.label);
      set_boxes(frame.meta, GST_DSV_LIST_DETECTIONS, "regions", regions.people);
      taken_ = taken_ || !regions.people.empty();
      if (other_labels_.size() < kMostLabelsShown)
        other_labels_.insert(regions.other_labels.begin(), regions.other_labels.end());
    }
    auto& doubts = frame.trail.detector_doubts;
    if (!doubts) doubts = walk_upstream(sink_pad()).picture_doubts;
    std::erase_if(*doubts, [&](const Doubt& doubt) { return is_trusted(doubt, at_start_.trust); });
    return GST_FLOW_OK;
  }

  void finish(bool /*complete*/) override {
    if (taken_) return;
    warn(other_labels_.empty()
             ? "no region arrived on any frame"
             : fmt::format("the only regions were labelled {}; to score them, set label={}",
                           fmt::join(other_labels_, ", "), *other_labels_.begin()));
  }

  static constexpr size_t kMostLabelsShown = 8;

  Settings at_start_;
  std::set<std::string> other_labels_;
  bool taken_ = false;
};

}  // namespace

ElementType regions_element() {
  return {.name = "dsvregions",
          .title = "Regions as detections",
          .classification = "Filter/Analyzer/Video",
          .description = "Takes another detector's regions as the frame's detections",
          .base = Filter::kBase,
          .sink_caps = "video/x-raw(ANY)",
          .create = create<RegionsFilter>,
          .properties = properties};
}

}  // namespace dsv
