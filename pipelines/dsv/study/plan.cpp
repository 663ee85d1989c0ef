#include "study/plan.h"

#include "study/store.h"

namespace dsv {
namespace {

Json inputs_of(const Plan& plan, const Condition& condition) {
  const FrameSelection frames = condition.decoded();
  return {{"source", condition.sequence->checksum},
          {"frames", {frames.first, frames.last, frames.every}},
          {"distortion", condition.distort().description()},
          {"versions", plan.versions}};
}

void set_labels(Launch& line, std::string_view property, const Sequence& sequence,
                const ScoringOptions& options) {
  line.set(property, valid_utf8(fs::absolute(sequence.truth.path()).string()));
  if (!options.truth_size.empty()) line.set("truth-size", options.truth_size.text());
  if (options.frame_offset != 0) line.set("frame-offset", options.frame_offset);
}

}  // namespace

std::vector<Condition> Plan::conditions(const Sequence& sequence, Task task) const {
  return conditions_of(sequence, recipe,
                       task == Task::kDetection ? sequence.frames.selection.every : 1);
}

std::string Plan::measures_key(const Condition& condition) const {
  Json inputs = inputs_of(*this, condition);
  inputs["sample_frame"] = condition.frames->sample_frame;
  return Store::key(inputs);
}

std::string Plan::cell_key(const Condition& condition, const Method& method) const {
  Json inputs = inputs_of(*this, condition);
  inputs["method"] = method.identity;
  const Sequence& sequence = *condition.sequence;
  if (method.task == Task::kManyTargets)
    inputs["pace"] = {sequence.frames.selection.every, sequence.frame_rate};
  if (method.task == Task::kSingleTarget)
    inputs["labels"] = {sequence.truth_checksum, sequence.truth_size.text(), options.frame_offset};
  return Store::key(inputs);
}

Launch Plan::detection_line(const Condition& condition, const Method& method) {
  Launch line = method.detector;
  const int every = condition.sequence->frames.selection.every;
  if (method.task == Task::kManyTargets && method.can_skip_frames && every > 1)
    line.set("interval", one_in_both(every, condition.frames->selection.every));
  return line;
}

Launch Plan::tracking_line(const Sequence& sequence, const Method& method) const {
  Launch line;
  if (method.task == Task::kSingleTarget)
    set_labels(line.then("dsvtruth"), "location", sequence, options);
  if (method.task == Task::kManyTargets) line.then(sequence.true_rate());
  return line.then(method.tracker);
}

Launch Plan::cell_line(const Condition& condition, const Method& method) const {
  const Sequence& sequence = *condition.sequence;
  Launch line = sequence.source.decode(condition.decoded()).then(condition.distort());
  line.then(detection_line(condition, method))
      .then(tracking_line(sequence, method))
      .then("dsvscore");
  if (method.task != Task::kSingleTarget) set_labels(line, "truth", sequence, options);
  if (options.rules.aspect != 0) line.set("aspect", options.rules.aspect);
  if (options.rules.min_height != 0) line.set("truth-min-height", options.rules.min_height);
  if (options.rules.min_visibility != 0) line.set("min-visibility", options.rules.min_visibility);
  if (options.threshold) line.set("threshold", *options.threshold);
  return line.set("location", "score.json").then("fakesink");
}

}  // namespace dsv
