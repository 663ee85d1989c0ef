#pragma once

#include <optional>

#include "dsv/labels/truth.h"
#include "study/method.h"
#include "study/probe.h"
#include "study/recipe.h"
#include "study/source.h"

namespace dsv {

// The options that decide a score, for `dsv run` and `dsv score` alike.
struct ScoringOptions {
  MatchRules rules;
  std::optional<float> threshold;
  std::optional<FrameSelection> range;
  std::optional<int> every;
  Size truth_size;
  int frame_offset = 0;
};

// A source with its labels, checked against each other.
struct Sequence {
  Sequence(Source input, std::string input_checksum, Truth labels, Probe found,
           const ScoringOptions& options, std::optional<double> fps);

  BlockBootstrap bootstrap() const { return {scored.size(), scored.back() - scored.front() + 1}; }

  Source source;
  std::string checksum;
  Truth truth;
  std::string truth_checksum;
  Probe probe;
  Size truth_size;
  double frame_rate;
  FrameSelection selection;
  std::vector<int> examined;
  std::vector<int> scored;  // Those examined that the labels cover.
  int sample_frame = 0;
  std::vector<std::string> warnings;
};

// One version of a sequence: the reference, or a level of an axis.
struct Condition {
  const Sequence* sequence;
  const Axis* axis = nullptr;
  size_t chain = 0;
  double level = 0;

  std::string name() const;
  bool encodes() const {
    return axis != nullptr && axis->distortion->input == Distortion::Input::kAllFrames;
  }
  // The frames that have to be decoded.
  FrameSelection decoded() const;
  // From decoded frames to the examined ones, distorted, each with its clean picture.
  Launch distort() const;
};

// The reference first, then the recipe's order.
std::vector<Condition> conditions_of(const Sequence& sequence, const Recipe& recipe);

struct Plan {
  Recipe recipe;
  std::vector<Method> methods;
  std::vector<Sequence> sequences;
  ScoringOptions options;
  Json versions;

  // Keys in the store. Labels are in neither, so new labels only score the boxes again.
  std::string measures_key(const Condition& condition) const;
  std::string cell_key(const Condition& condition, const Method& method) const;

  // A line that gives this cell's accuracy by itself.
  Launch cell_line(const Condition& condition, const Method& method) const;
};

}  // namespace dsv
