#include "common/boxes.h"
#include "common/filter.h"
#include "dsv/detect/detector.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  std::string detector = "hog";
  double threshold = kUnsetThreshold;
  int min_height = 0;
  int interval = 1;
  int threads = 0;
};

std::vector<Property> properties() {
  return {
      property(&Settings::detector,
               {"detector", "Which detector to run; `dsv list` shows them", Applies::kAtOnce}),
      property(
          &Settings::threshold,
          {"threshold", "The lowest score to report; unset, low enough for a whole miss-rate curve",
           Applies::kAtOnce},
          kAnyThreshold),
      property(&Settings::min_height,
               {"min-height",
                "The smallest person to find, in pixels of the frames that reach this element; 0 "
                "for the model's own height",
                Applies::kAtOnce},
               {0, kMaxFrameSide}),
      property(&Settings::interval,
               {"interval", "Examine source frames 1, N+1, 2N+1 and so on", Applies::kAtOnce},
               {1, kMaxFrameNumber}),
      property(
          &Settings::threads,
          {"threads", "0 for one on each core. The boxes do not depend on it", Applies::kAtOnce},
          {0, 1024}),
  };
}

class DetectFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  void start() override { configure(settings()); }
  void stop() override {
    detector_.reset();
    image_ = {};
  }

  void configure(const Settings& now) {
    const DetectorSettings wanted{
        .threshold = threshold_if_set(now.threshold),
        .min_height = now.min_height,
        .threads = now.threads > 0 ? now.threads : static_cast<int>(g_get_num_processors())};
    if (detector_ && now.detector == name_ && wanted == configured_) return;
    detector_ = find_detector(now.detector).make(wanted);
    name_ = now.detector;
    configured_ = wanted;
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    const Settings now = settings();
    configure(now);
    frame.trail.detector_doubts = walk_upstream(sink_pad()).picture_doubts;
    if (!FrameSelection{.every = now.interval}.contains(frame.number())) {
      gst_dsv_meta_set_unexamined(frame.meta, GST_DSV_LIST_DETECTIONS, name_.c_str());
      write_regions(frame, {});
      return GST_FLOW_OK;
    }

    read_rgb(MappedFrame(frame.buffer, frame.info, GST_MAP_READ).view(), image_);
    const Boxes people = detector_->detect(image_);
    const Size source = source_size(frame.meta);
    set_boxes(frame.meta, GST_DSV_LIST_DETECTIONS, name_.c_str(),
              rescale(people, frame.size(), source));
    gst_dsv_meta_set_smallest_height(frame.meta, detector_->smallest_height() *
                                                     static_cast<float>(source.height) /
                                                     static_cast<float>(frame.size().height));
    write_regions(frame, people);
    return GST_FLOW_OK;
  }

  std::string name_;
  DetectorSettings configured_;
  std::unique_ptr<Detector> detector_;
  RgbImage image_;
};

}  // namespace

ElementType detect_element() {
  return {.name = "dsvdetect",
          .title = "Pedestrian detector",
          .classification = "Filter/Analyzer/Video",
          .description = "Finds people and attaches their boxes",
          .base = Filter::kBase,
          .sink_caps = kPixelCaps,
          .create = create<DetectFilter>,
          .properties = properties};
}

}  // namespace dsv
