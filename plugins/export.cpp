#include "common/boxes.h"
#include "common/filter.h"
#include "common/output_guard.h"
#include "dsv/labels/box_writers.h"
#include "dsv/support/lookup.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  std::string location;
  std::string format = "mot";
  std::string trust;
};

std::vector<Property> properties() {
  return {
      property(&Settings::location,
               {"location", "The file to write, at the end of the stream or on stop"}),
      property(&Settings::format, {"format", "mot, coco or jsonl"}),
      property(&Settings::trust, {"trust", kTrustDescription}),
  };
}

class ExportFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  bool needs_every_frame() const override { return true; }

  void start() override {
    at_start_ = settings();
    if (at_start_.location.empty()) throw Error("set location to the file to write");
    writer_ = &find_by_name(box_writers(), at_start_.format, "format");
    require_free_output(gst(), at_start_.location);
  }

  void stop() override {
    spool_.reset();
    written_.clear();
    has_text_ = detector_seen_ = false;
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    require_reliable(frame, sink_pad(), at_start_.trust, false);
    const Detections found = read_detections(frame);
    detector_seen_ = detector_seen_ || found.detector_seen;
    const auto number = static_cast<size_t>(frame.number());
    if (!found.examined || (number < written_.size() && written_[number])) return GST_FLOW_OK;
    written_.resize(std::max(written_.size(), number + 1));
    written_[number] = true;

    if (!spool_) spool_.emplace();
    const std::string text =
        writer_->frame_text(frame.number(), source_size(frame.meta), found.boxes);
    if (!text.empty() && std::exchange(has_text_, true)) spool_->write(writer_->separator);
    spool_->write(text);
    return GST_FLOW_OK;
  }

  // The spool outlives this, since a seek after the end may bring more frames.
  void finish(bool /*complete*/) override {
    if (!spool_) return;
    if (!detector_seen_) {
      warn(fmt::format("no detector's boxes arrived, so {} is not written", at_start_.location));
      return;
    }
    AtomicFile file(at_start_.location);
    file.write(writer_->opening);
    spool_->copy_to(file);
    file.write(writer_->closing);
    file.commit();
  }

  Settings at_start_;
  const BoxWriter* writer_ = nullptr;
  std::optional<Spool> spool_;
  std::vector<bool> written_;  // By frame number.
  bool has_text_ = false;
  bool detector_seen_ = false;
};

}  // namespace

ElementType export_element() {
  return {.name = "dsvexport",
          .title = "Box export",
          .classification = "Filter/Analyzer/Video",
          .description = "Writes each examined frame's detections to a file, in source pixels",
          .base = Filter::kBase,
          .sink_caps = "video/x-raw(ANY)",
          .create = create<ExportFilter>,
          .properties = properties};
}

}  // namespace dsv
