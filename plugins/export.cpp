#include "common/boxes.h"
#include "common/filter.h"
#include "common/output_guard.h"
#include "common/tracks.h"
#include "dsv/labels/box_writers.h"
#include "dsv/support/lookup.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  std::string location;
  std::string format = "mot";
  std::string boxes = "auto";
  std::string trust;
};

struct Choice {
  std::string_view name;
  bool detections;
  bool tracks;
};
constexpr std::array kChoices{Choice{"auto", true, true}, Choice{"detections", true, false},
                              Choice{"tracks", false, true}};

std::vector<Property> properties() {
  return {
      property(&Settings::location,
               {"location", "The file to write, at the end of the stream or on stop"}),
      property(&Settings::format, {"format", "mot, coco, jsonl, or otb for one target"}),
      property(&Settings::boxes,
               {"boxes", "detections, tracks, or auto: tracks if the frames carry them"}),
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
    choice_ = find_by_name(kChoices, at_start_.boxes, "kind of boxes");
    require_free_output(gst(), at_start_.location);
  }

  void stop() override {
    spool_.reset();
    written_.clear();
    lines_.clear();
    has_text_ = detector_seen_ = false;
  }

  Detections chosen_boxes(const MarkedFrame& frame) {
    std::optional<Tracks> tracks = choice_.tracks ? read_tracks(frame) : std::nullopt;
    if (!tracks) {
      return choice_.detections ? read_detections(frame) : Detections{.detector_seen = false};
    }
    // A file never mixes the two.
    if (std::exchange(choice_.detections, false)) stop();
    return {std::move(tracks->boxes), tracks->examined};
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    require_reliable(frame, sink_pad(), at_start_.trust, false);
    const Detections found = chosen_boxes(frame);
    detector_seen_ = detector_seen_ || found.detector_seen;
    const auto number = static_cast<size_t>(frame.number());
    if (!found.examined || (number < written_.size() && written_[number])) return GST_FLOW_OK;
    written_.resize(std::max(written_.size(), number + 1));
    written_[number] = true;

    if (!spool_) spool_.emplace();
    const std::string text =
        writer_->frame_text(frame.number(), source_size(frame.meta), found.boxes);
    if (!writer_->no_text.empty()) {
      if (!text.empty()) lines_[number] = text;
      return GST_FLOW_OK;
    }
    if (!text.empty() && std::exchange(has_text_, true)) spool_->write(writer_->separator);
    spool_->write(text);
    return GST_FLOW_OK;
  }

  // The spool outlives this, since a seek after the end may bring more frames.
  void finish(bool /*complete*/) override {
    if (!spool_) return;
    if (!detector_seen_) {
      warn(fmt::format("no {}'s boxes arrived, so {} is not written",
                       choice_.detections ? "detector" : "tracker", at_start_.location));
      return;
    }
    AtomicFile file(at_start_.location);
    file.write(writer_->opening);
    spool_->copy_to(file);
    for (size_t number = 1; number < written_.size() && !writer_->no_text.empty(); ++number)
      file.write(lines_.contains(number) ? lines_[number] : writer_->no_text);
    file.write(writer_->closing);
    file.commit();
  }

  Settings at_start_;
  const BoxWriter* writer_ = nullptr;
  std::optional<Spool> spool_;
  std::vector<bool> written_;            // By frame number.
  std::map<size_t, std::string> lines_;  // In place of the spool, where their order is the frames'.
  Choice choice_{};
  bool has_text_ = false;
  bool detector_seen_ = false;
};

}  // namespace

ElementType export_element() {
  return {.name = "dsvexport",
          .title = "Box export",
          .classification = "Filter/Analyzer/Video",
          .description =
              "Writes each examined frame's tracks or detections to a file, in source pixels",
          .base = Filter::kBase,
          .sink_caps = "video/x-raw(ANY)",
          .create = create<ExportFilter>,
          .properties = properties};
}

}  // namespace dsv
