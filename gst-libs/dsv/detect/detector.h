#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dsv/detect/published_models.h"
#include "dsv/image/rgb_image.h"
#include "dsv/labels/box.h"

namespace dsv {

// As dsvdetect's properties of these names. What is empty is as the model or its layout has it.
struct NetworkSettings {
  std::string layout;
  std::string input_size;
  std::string letterbox;
  std::string channels;
  std::string mean;
  std::string deviation;
  std::string box_format;
  int person_class = -1;
  double max_overlap = 0;
  std::string runtime;
  std::string provider;

  bool operator==(const NetworkSettings&) const = default;
  bool on_cpu() const { return provider.empty() || lower_case(provider) == "cpu"; }
};

struct ProgramSettings {
  std::string command;
  double timeout_seconds = 300;

  bool operator==(const ProgramSettings&) const = default;
};

struct DetectorSettings {
  std::optional<float> threshold;  // Unset: low enough for a curve that reaches 1 FPPI.
  int min_height = 0;              // The smallest person to find; 0 for the authors' own pyramid.
  int threads = 1;
  std::string model;  // The model's file; empty for weights that are built in.
  NetworkSettings network;
  ProgramSettings program;

  bool operator==(const DetectorSettings&) const = default;
};

// What decides a detector's boxes, besides its settings and this library.
struct DetectorInputs {
  std::vector<std::filesystem::path> models;
  std::vector<std::filesystem::path> code;
  std::string runtime;  // Another's library that does the work, with its version.
};

struct StreamPlace {
  int frame = 1;
  std::function<bool()> abandoned;  // Whether the frame's boxes are no longer wanted.
};

class Detector {
 public:
  virtual ~Detector() = default;

  // Boxes around people, in the image's pixels, by falling score.
  virtual Boxes detect(const RgbImage& image) = 0;
  // The same, or nothing if it gave up on a frame that was abandoned.
  virtual std::optional<Boxes> detect_in_stream(const RgbImage& image,
                                                const StreamPlace& /*place*/) {
    return detect(image);
  }
  // The height of the smallest box that detect() can give.
  virtual float smallest_height() const = 0;
  // What the user should know once the stream has ended; empty if nothing.
  virtual std::string closing_warning() const { return {}; }
  // Adds what it uses beyond the files of its model.
  virtual void add_inputs(DetectorInputs& /*inputs*/) const {}
};

// Whether the user gives a file with model=.
enum class OwnModel { kAllowed, kRequired, kRefused };

enum class Scores { kMargins, kProbabilities };

// Which part of the settings it takes, besides those that all do.
enum class Family { kPlain, kNetwork, kProgram };

struct DetectorKind {
  std::string_view name;
  std::string_view description;
  std::unique_ptr<Detector> (*make)(const DetectorSettings&);
  const PublishedModel* published = nullptr;  // What `make` gets unless the user gives a model.
  OwnModel own_model = OwnModel::kAllowed;
  Scores scores = Scores::kMargins;
  Family family = Family::kPlain;
};

std::span<const DetectorKind> detector_kinds();

// Throws, listing the known names, if there is no such detector.
const DetectorKind& find_detector(std::string_view name);

}  // namespace dsv
