#include "dsv/detect/network/network_detector.h"

#include <cstring>

#include "dsv/detect/network/box_format.h"
#include "dsv/detect/network/feed.h"
#include "dsv/detect/network/onnx_header.h"
#include "dsv/detect/suppress.h"

namespace dsv::network {
namespace {

constexpr float kDefaultThreshold = 0.01F;
constexpr double kDefaultMaxOverlap = 0.45;
// Bounds the cost of suppression, whatever the threshold.
constexpr size_t kMostCandidates = 5000;
constexpr Size kBlankFrame{320, 320};

// What a model's file says, and what will run it.
struct Graph {
  Module runtime;
  OnnxHeader header;
  std::string darknet_config;
  std::string_view layout;  // Empty if the outputs have to tell.
  int least_side;
};

std::string_view chosen_or(std::string_view chosen, std::string_view usual) {
  return chosen.empty() ? usual : chosen;
}

Module choose_runtime(const NetworkSettings& settings, bool onnx) {
  struct Runtime {
    std::string_view name;
  };
  static constexpr std::array kRuntimes{Runtime{"onnxruntime"}, Runtime{"opencv"}};
  const bool usable = onnx && Module::find("onnxruntime");
  const bool on_cpu = settings.on_cpu();
  const std::string_view usual = usable || !on_cpu ? "onnxruntime" : "opencv";
  const std::string_view name =
      find_by_name(kRuntimes, chosen_or(settings.runtime, usual), "runtime").name;
  if (name == "opencv" && !on_cpu) throw Error("runtime=opencv has only provider=cpu");
  if (name == "onnxruntime" && !usable) {
    throw Error("{}", onnx ? "this dsv was built without ONNX Runtime, so it has only "
                             "runtime=opencv and provider=cpu"
                           : "a Darknet model has only runtime=opencv and provider=cpu");
  }
  return Module::require(name);
}

// Ultralytics lists the classes as {0: 'person', 1: 'bicycle'}. Negative if the model does not say.
int listed_person_class(const OnnxHeader& header) {
  const auto names = header.metadata.find("names");
  if (names == header.metadata.end()) return -1;
  int named = 0;
  for (const std::string_view entry : split(trim(names->second, "{}"), ',')) {
    const auto parts = split(entry, ':');
    const std::string name = lower_case(trim(parts.back(), " '\""));
    const auto number = parse_integer(trim(parts.front(), " '\""));
    if (number && (name == "person" || name == "pedestrian")) return *number;
    if (number && !name.ends_with(std::to_string(*number))) ++named;
  }
  if (named > 1) throw Error("none of its classes is called person; set person-class");
  return -1;
}

bool look_relative(const std::vector<Candidate>& candidates) {
  float largest = 0;
  for (const Candidate& each : candidates)
    largest = std::max(largest, std::ranges::max(each.numbers));
  return largest > 0 && largest < 2;
}

class NetworkDetector : public Detector {
 public:
  NetworkDetector(const DetectorSettings& settings, Graph graph)
      : settings_(settings),
        own_(settings_.network),
        graph_(std::move(graph)),
        feed_(graph_.header.inputs, own_.input_size.empty() ? Size{} : Size::parse(own_.input_size),
              graph_.least_side),
        person_class_(own_.person_class >= 0 ? own_.person_class
                                             : listed_person_class(graph_.header)) {
    if (settings.threshold > 1.0F)
      throw Error("threshold={} is above all its scores, which run from 0 to 1",
                  *settings.threshold);
    const std::string_view layout = chosen_or(own_.layout, graph_.layout);
    if (!layout.empty()) layout_ = &find_layout(layout);
    const Tensors outputs = open_and_try();
    try {
      if (layout_ == nullptr) layout_ = &tell_layout(outputs, feed_.size());
      layout_->read({outputs, feed_.size(), person_class_});
    } catch (const Error& error) {
      throw Error("for a {} input, its outputs are {}: {}", feed_.size().text(), describe(outputs),
                  error.what());
    }
    const Conventions& usual = layout_->conventions;
    feed_.follow({.letterbox = chosen_or(own_.letterbox, usual.letterbox),
                  .channels = chosen_or(own_.channels, usual.channels),
                  .mean = chosen_or(own_.mean, usual.mean),
                  .deviation = chosen_or(own_.deviation, usual.deviation)});
    format_.emplace(chosen_or(own_.box_format, usual.box_format));
  }

  Boxes detect(const RgbImage& image) override {
    try {
      Boxes people =
          feed_.in_frame(read(network_->run(feed_.inputs_for(image, settings_.threads))));
      std::erase_if(people, [&](const Box& box) { return box.height < smallest_height(); });
      return people;
    } catch (const std::exception& error) {
      throw Error("{} fails on a {} frame: {}", settings_.model, image.size().text(),
                  trim(error.what()));
    }
  }

  float smallest_height() const override { return static_cast<float>(settings_.min_height); }

  std::string closing_warning() const override {
    if (confident_by_class_.empty() || confident_by_class_.contains(class_taken_)) return {};
    const auto commonest = std::ranges::max_element(confident_by_class_, {},
                                                    [](const auto& entry) { return entry.second; });
    return fmt::format(
        "it was never sure of class {}, which is taken for people, but {} times of class {}; if "
        "those are the people, set person-class",
        class_taken_, commonest->second, commonest->first);
  }

  void add_inputs(DetectorInputs& inputs) const override {
    std::ranges::copy(graph_.header.weight_files, std::back_inserter(inputs.models));
    inputs.code.push_back(graph_.runtime.path());
    inputs.runtime = network_->runtime();
  }

 private:
  // Only a run shows the shapes of all outputs, and that the runtime has all the operators.
  Tensors open_and_try() {
    RgbImage blank;
    blank.reshape(kBlankFrame);
    std::memset(blank.row(0, 0), 0, 3 * blank.pitch() * kBlankFrame.height);
    const Tensors& inputs = feed_.inputs_for(blank, 1);
    auto* const open = graph_.runtime.entry<decltype(dsv_open_network)>("dsv_open_network");
    try {
      network_.reset(open({settings_.model, graph_.darknet_config,
                           lower_case(chosen_or(own_.provider, "cpu")), settings_.threads}));
      return network_->run(inputs);
    } catch (const std::exception& error) {
      const bool partial =
          graph_.darknet_config.empty() && graph_.runtime.path().stem() == "libdsv-opencv";
      throw Error("{}{}", trim(error.what()),
                  partial ? ". OpenCV reads only part of ONNX; ONNX Runtime may run it" : "");
    }
  }

  Boxes read(const Tensors& outputs) {
    Candidates found = layout_->read({outputs, feed_.size(), person_class_});
    for (const auto& [kind, count] : found.confident_by_class) confident_by_class_[kind] += count;
    class_taken_ = found.person_class;
    const float threshold = settings_.threshold.value_or(kDefaultThreshold);
    for (const Candidate& candidate : found.all) {
      if (!std::isfinite(candidate.score)) throw Error("a score is not a number");
    }
    std::erase_if(found.all, [&](const Candidate& each) { return each.score < threshold; });
    if (own_.box_format.empty() && !format_->relative() && look_relative(found.all))
      throw Error(
          "its boxes are not in pixels; set box-format to cxcywh-relative, xyxy-relative or, for "
          "TensorFlow, yxyx-relative");
    Boxes boxes = format_->boxes(found.all, feed_.size());
    sort_by_falling_score(boxes);
    boxes.resize(std::min(boxes.size(), kMostCandidates));
    const double max_overlap = own_.max_overlap > 0 ? own_.max_overlap : kDefaultMaxOverlap;
    if (!found.overlapping && own_.max_overlap == 0) return boxes;
    return suppress_overlaps(std::move(boxes), max_overlap, OverlapOf::kUnion);
  }

  DetectorSettings settings_;
  const NetworkSettings& own_;
  Graph graph_;
  Feed feed_;
  int person_class_;
  std::map<int, int64_t> confident_by_class_;
  int class_taken_ = 0;
  const Layout* layout_ = nullptr;
  std::optional<BoxFormat> format_;
  std::unique_ptr<Network> network_;
};

Graph onnx_graph(const DetectorSettings& settings) {
  // Enough cells for a head that picks its best 300.
  constexpr int kLeastSide = 160;
  return {.runtime = choose_runtime(settings.network, true),
          .header = read_onnx_header(settings.model),
          .least_side = kLeastSide};
}

// OpenCV zeroes scores below 0.2 unless each [yolo] section says otherwise.
std::string darknet_config(const fs::path& path) {
  const std::string text = read_file(path, 1);
  std::string config;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line, " \t\r\xEF\xBB\xBF");
    if (trim(line.substr(0, line.find('='))) == "thresh") continue;
    config += fmt::format("{}\n{}", line, line == "[yolo]" ? "thresh=0\n" : "");
  }
  if (config.find("[yolo]") == std::string::npos)
    throw Error("{} is cut short, or is not the .cfg of a YOLO", path.string());
  return config;
}

Graph darknet_graph(const DetectorSettings& settings) {
  constexpr int kLeastSide = 64;
  // GCC 12 frees a nested initializer twice if a later member throws.
  const OnnxHeader any_size{.inputs = {{.shape = {1, 3, -1, -1}}}};
  return {.runtime = choose_runtime(settings.network, false),
          .header = any_size,
          .darknet_config = darknet_config(fs::path(settings.model).replace_extension(".cfg")),
          .layout = "darknet",
          .least_side = kLeastSide};
}

std::unique_ptr<Detector> make(const DetectorSettings& settings,
                               Graph (*graph_of)(const DetectorSettings&)) {
  try {
    return std::make_unique<NetworkDetector>(settings, graph_of(settings));
  } catch (const std::exception& error) {
    throw Error("cannot use {}: {}", settings.model, error.what());
  }
}

}  // namespace

std::unique_ptr<Detector> make_onnx_detector(const DetectorSettings& settings) {
  return make(settings, onnx_graph);
}

std::unique_ptr<Detector> make_darknet_detector(const DetectorSettings& settings) {
  return make(settings, darknet_graph);
}

}  // namespace dsv::network
