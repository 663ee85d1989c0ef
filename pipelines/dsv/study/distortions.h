#pragma once

#include <map>
#include <span>

#include "dsv/image/size.h"
#include "study/json.h"
#include "study/launch.h"

namespace dsv {

// An axis's own keys in a recipe, such as its seed.
using AxisOptions = std::map<std::string, std::string>;

// A key of a cell in the results, as a chart's axis.
struct Measure {
  std::string_view key;
  std::string_view label;
  bool logarithmic = false;
};

// All that a study and its report know of one kind of distortion.
struct Distortion {
  enum class Input {
    kRgb,          // The examined frames.
    kAllFrames,    // As an encoder needs.
    kFewerFrames,  // It has no elements: a level N keeps one frame in N.
    kParts,        // It has no elements: other distortions are its parts.
  };

  std::string_view name;
  double neutral_level;
  Input input;
  std::vector<std::string_view> options;
  Launch (*elements)(double level, const AxisOptions& options, Size frame);

  // Adds to a cell what follows from its level and measurements.
  void (*annotate)(Json& cell, const Json& sequence, const AxisOptions& options);
  std::string (*label)(const Json& cell);   // Such as "QP 45".
  std::string (*phrase)(const Json& cell);  // Completes "keeps 90% of its accuracy ...".

  Measure level;
  std::vector<Measure> accuracy_against;
  std::vector<Measure> statistics;  // Drawn against the level.
};

std::span<const Distortion> distortions();
const Distortion& find_distortion(std::string_view name);

}  // namespace dsv
