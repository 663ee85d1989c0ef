#pragma once

#include <filesystem>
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

struct DetectorSettings {
  std::optional<float> threshold;  // Unset: low enough for a curve that reaches 1 FPPI.
  int min_height = 0;              // The smallest person to find; 0 for the authors' own pyramid.
  int threads = 1;
  std::string model;  // The model's file; empty for weights that are built in.

  bool operator==(const DetectorSettings&) const = default;
};

// What decides a detector's boxes, besides its settings and this library.
struct DetectorInputs {
  std::vector<std::filesystem::path> models;
  std::vector<std::filesystem::path> code;
  std::string runtime;  // Another's library that does the work, with its version.
};

class Detector {
 public:
  virtual ~Detector() = default;

  // Boxes around people, in the image's pixels, by falling score.
  virtual Boxes detect(const RgbImage& image) = 0;
  // The height of the smallest box that detect() can give.
  virtual float smallest_height() const = 0;
  // Adds what it uses beyond the files of its model.
  virtual void add_inputs(DetectorInputs& /*inputs*/) const {}
};

// Whether the user gives a file with model=.
enum class OwnModel { kAllowed, kRequired, kRefused };

enum class Scores { kMargins, kProbabilities };

struct DetectorKind {
  std::string_view name;
  std::string_view description;
  std::unique_ptr<Detector> (*make)(const DetectorSettings&);
  const PublishedModel* published = nullptr;  // What `make` gets unless the user gives a model.
  OwnModel own_model = OwnModel::kAllowed;
  Scores scores = Scores::kMargins;
};

std::span<const DetectorKind> detector_kinds();

// Throws, listing the known names, if there is no such detector.
const DetectorKind& find_detector(std::string_view name);

}  // namespace dsv
