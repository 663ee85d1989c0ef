#pragma once

#include <span>

#include "study/distortions.h"

namespace dsv {

struct Level {
  double value;
  double above_576_lines = value;

  double for_frame(Size frame) const { return frame.height > 576 ? above_576_lines : value; }
};

// One distortion at one level.
struct Step {
  const Distortion* distortion;
  double level;
  AxisOptions options;
};

struct Axis {
  std::string name;
  const Distortion* distortion;
  AxisOptions options;
  std::vector<std::vector<Level>> chains;  // Each from its mildest level.
  std::vector<Axis> parts;                 // Of a combination, whose levels count from 1.

  // What makes a level, in order.
  std::vector<Step> steps(size_t chain, size_t index, Size frame) const;
};

struct Recipe {
  std::string name;
  double omega = 0.8;
  double keep = 0.9;
  std::vector<Axis> axes;
};

struct BuiltInRecipe {
  std::string_view name;
  std::string_view description;
  std::string_view toml;
};

std::span<const BuiltInRecipe> built_in_recipes();

// Takes a built-in recipe's name or a file's path. The elements check each level, so GStreamer
// has to be started.
Recipe load_recipe(const std::string& name_or_path);

}  // namespace dsv
