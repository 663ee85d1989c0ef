#include "study/condition.h"

namespace dsv {
namespace {

using Input = Distortion::Input;

int frame_step(const std::vector<Step>& steps) {
  int kept = 1;
  for (const Step& step : steps) {
    if (step.distortion->input == Input::kFewerFrames)
      kept = one_in_both(kept, static_cast<int>(step.level));
  }
  return kept;
}

Launch as_rgb() { return Launch().then("dsvrgb").then("video/x-raw,format=RGBx"); }

}  // namespace

std::string Condition::name() const {
  return axis == nullptr ? "reference" : fmt::format("{} {:.6g}", axis->name, level);
}

bool Condition::encodes() const {
  return std::ranges::any_of(
      steps, [](const Step& step) { return step.distortion->input == Input::kAllFrames; });
}

FrameSelection Condition::decoded() const {
  FrameSelection selection = frames->selection;
  if (encodes()) {
    selection.every = 1;
  } else {
    selection.last = frames->examined.back();
  }
  return selection;
}

Launch Condition::distort() const {
  Launch distortions;
  // The clean picture is kept in the form that the first distortion takes.
  Launch line;
  bool is_rgb = false;
  for (const Step& step : steps) {
    if (step.distortion->input == Input::kRgb && !is_rgb)
      (distortions.empty() ? line : distortions).then(as_rgb());
    if (step.distortion->input != Input::kFewerFrames)
      is_rgb = step.distortion->input == Input::kRgb;
    distortions.then(step.distortion->elements(step.level, step.options, sequence->probe.size));
  }
  if (encodes()) line.then(sequence->true_rate());
  line.then("dsvtruth").set("keep-frame", true).then(distortions);
  if (encodes()) line.then("dsvselect").set("every", frames->selection.every);
  return line;
}

std::vector<Condition> conditions_of(const Sequence& sequence, const Recipe& recipe, int every) {
  std::map<int, std::shared_ptr<const Sampling>> samplings;
  const auto frames_for = [&](const std::vector<Step>& steps) {
    const int kept = one_in_both(every, frame_step(steps));
    if (!samplings.contains(kept))
      samplings[kept] = std::make_shared<Sampling>(sequence.one_in(kept));
    return samplings[kept];
  };
  std::vector<Condition> conditions{{&sequence, frames_for({})}};
  for (const Axis& axis : recipe.axes) {
    for (size_t chain = 0; chain < axis.chains.size(); ++chain) {
      for (size_t index = 0; index < axis.chains[chain].size(); ++index) {
        const std::vector<Step> steps = axis.steps(chain, index, sequence.probe.size);
        conditions.push_back({&sequence, frames_for(steps), &axis, chain,
                              axis.chains[chain][index].for_frame(sequence.probe.size), steps});
      }
    }
  }
  return conditions;
}

}  // namespace dsv
