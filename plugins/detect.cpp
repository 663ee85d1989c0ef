#include "common/boxes.h"
#include "common/filter.h"
#include "dsv/detect/model_files.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings : NetworkSettings, ProgramSettings {
  std::string detector = "hog";
  std::string model;
  double threshold = kUnsetThreshold;
  int min_height = 0;
  int interval = 1;
  int threads = 0;
};

void get_inputs(Element& element, GValue* value);

// For a member of a base of the settings.
template <class Value>
Property part_property(std::type_identity_t<Value Settings::*> member, const char* name,
                       const char* description, Range range = {}) {
  return property(member, {name, description, Applies::kAtOnce}, range);
}

std::vector<Property> properties() {
  return {
      property(&Settings::detector,
               {"detector", "Which detector to run; `dsv list` shows them", Applies::kAtOnce}),
      property(
          &Settings::model,
          {"model", "A model file of the detector's kind, in place of its own", Applies::kAtOnce}),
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
      part_property<std::string>(
          &Settings::layout, "layout",
          "Of a network's outputs, such as yolov8; unset, told from their shapes"),
      part_property<std::string>(&Settings::input_size, "input-size",
                                 "WxH, for a network that takes any size; unset, the frame's"),
      part_property<std::string>(
          &Settings::letterbox, "letterbox",
          "Where the frame goes in a network's input: center, corner, or none to stretch it"),
      part_property<std::string>(&Settings::channels, "channels",
                                 "The order that a network takes: rgb or bgr"),
      part_property<std::string>(
          &Settings::mean, "mean",
          "Taken from the 8-bit levels: one number, or one for each channel"),
      part_property<std::string>(&Settings::deviation, "std",
                                 "Then divides them; 255 gives 0 to 1"),
      part_property<std::string>(
          &Settings::box_format, "box-format",
          "xyxy, yxyx, xywh or cxcywh; with -relative for shares of the input"),
      part_property<int>(&Settings::person_class, "person-class",
                         "The number of a network's class for people; -1 for its usual one",
                         {-1, 1e6}),
      part_property<double>(
          &Settings::max_overlap, "max-overlap",
          "The IoU above which a network's weaker box goes; 0 for the layout's way", {0, 1}),
      part_property<std::string>(&Settings::runtime, "runtime",
                                 "onnxruntime or opencv; unset, the first that can be had"),
      part_property<std::string>(&Settings::provider, "provider",
                                 "ONNX Runtime's execution provider, such as cuda; unset, cpu"),
      part_property<std::string>(&Settings::command, "command",
                                 "The program that detector=exec runs, with its arguments"),
      part_property<double>(&Settings::timeout_seconds, "timeout",
                            "The seconds that it may take over one frame", {0.1, 1e6}),
      {.spec = g_param_spec_boxed("inputs", "inputs",
                                  "Once started: the files of its models and code, and its runtime",
                                  GST_TYPE_STRUCTURE, G_PARAM_READABLE),
       .get = get_inputs},
  };
}

class DetectFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

  DetectorInputs inputs() const {
    const std::scoped_lock lock(inputs_mutex_);
    return inputs_;
  }

 private:
  void start() override { configure(settings()); }
  void stop() override {
    detector_.reset();
    image_ = {};
  }

  void finish(bool /*complete*/) override {
    if (const std::string text = detector_ ? detector_->closing_warning() : ""; !text.empty())
      warn(text);
  }

  void configure(const Settings& now) {
    const DetectorSettings wanted{
        .threshold = threshold_if_set(now.threshold),
        .min_height = now.min_height,
        .threads = now.threads > 0 ? now.threads : static_cast<int>(g_get_num_processors()),
        .model = now.model,
        .network = now,
        .program = now};
    if (detector_ && now.detector == name_ && wanted == configured_) return;
    const DetectorKind& kind = find_detector(now.detector);
    if (kind.family != Family::kNetwork && wanted.network != NetworkSettings{})
      throw Error("{} is not a network, and takes none of their properties", kind.name);
    if (kind.family != Family::kProgram && wanted.program != ProgramSettings{})
      throw Error("command and timeout are for detector=exec, not {}", kind.name);
    DetectorSettings resolved = wanted;
    resolved.model = resolve_model(kind, with_home(wanted.model));
    detector_ = kind.make(resolved);
    scores_ = kind.scores;
    name_ = now.detector;
    configured_ = wanted;

    DetectorInputs used{.models = model_files(kind, resolved.model)};
    detector_->add_inputs(used);
    const std::scoped_lock lock(inputs_mutex_);
    inputs_ = std::move(used);
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    const Settings now = settings();
    configure(now);
    frame.trail.detector_doubts = walk_upstream(sink_pad()).picture_doubts;
    if (!FrameSelection{.every = now.interval}.contains(frame.number())) {
      gst_dsv_meta_set_unexamined(frame.meta, GST_DSV_LIST_DETECTIONS, name_.c_str());
      write_regions(frame, {}, scores_);
      return GST_FLOW_OK;
    }

    read_rgb(MappedFrame(frame.buffer, frame.info, GST_MAP_READ).view(), image_);
    const std::optional<Boxes> found = detector_->detect_in_stream(
        image_, {frame.number(), [this] { return GST_PAD_IS_FLUSHING(sink_pad()); }});
    if (!found) return GST_FLOW_FLUSHING;
    const Boxes& people = *found;
    const Size source = source_size(frame.meta);
    set_boxes(frame.meta, GST_DSV_LIST_DETECTIONS, name_.c_str(),
              rescale(people, frame.size(), source));
    gst_dsv_meta_set_smallest_height(frame.meta, detector_->smallest_height() *
                                                     static_cast<float>(source.height) /
                                                     static_cast<float>(frame.size().height));
    write_regions(frame, people, scores_);
    return GST_FLOW_OK;
  }

  std::string name_;
  DetectorSettings configured_;
  std::unique_ptr<Detector> detector_;
  Scores scores_ = Scores::kMargins;
  RgbImage image_;
  mutable std::mutex inputs_mutex_;
  DetectorInputs inputs_;
};

void set_paths(GstStructure* structure, const char* field, const std::vector<fs::path>& paths) {
  std::vector<const char*> texts(paths.size() + 1);
  std::ranges::transform(paths, texts.begin(), [](const fs::path& path) { return path.c_str(); });
  gst_structure_set(structure, field, G_TYPE_STRV, texts.data(), nullptr);
}

void get_inputs(Element& element, GValue* value) {
  const DetectorInputs inputs = static_cast<DetectFilter&>(element).inputs();
  GstStructure* const structure =
      gst_structure_new("inputs", "runtime", G_TYPE_STRING, inputs.runtime.c_str(), nullptr);
  g_value_take_boxed(value, structure);
  set_paths(structure, "model", inputs.models);
  set_paths(structure, "code", inputs.code);
}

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
