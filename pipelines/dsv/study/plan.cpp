#include "study/plan.h"

#include "study/store.h"

namespace dsv {
namespace {

constexpr double kRateIfUnknown = 25;

Json inputs_of(const Plan& plan, const Condition& condition) {
  const FrameSelection frames = condition.decoded();
  return {{"source", condition.sequence->checksum},
          {"frames", {frames.first, frames.last, frames.every}},
          {"distortion", condition.distort().description()},
          {"versions", plan.versions}};
}

}  // namespace

Sequence::Sequence(Source input, std::string input_checksum, Truth labels, Probe found,
                   const ScoringOptions& options, std::optional<double> fps)
    : source(std::move(input)),
      checksum(std::move(input_checksum)),
      truth(std::move(labels)),
      truth_checksum(sha256_of_file(truth.path())),
      probe(std::move(found)),
      truth_size(truth.resolve_size(probe.size, options.truth_size)),
      frame_rate(fps.value_or(source.is_video() ? probe.frame_rate : source.frame_rate())),
      selection(options.range.value_or(FrameSelection{})),
      warnings(truth.warnings(probe.size, options.truth_size)) {
  const int first_label = truth.frames().begin()->first;
  if (options.frame_offset == 0 && source.first_index() > 1 &&
      first_label >= source.first_index()) {
    throw Error(
        "the images start at number {}, which is frame 1, and the labels at frame {}; if the "
        "labels go by "
        "the images' numbers, add --frame-offset {}",
        source.first_index(), first_label, 1 - source.first_index());
  }
  if (!probe.warning.empty()) warnings.push_back(probe.warning);
  if (frame_rate <= 0) {
    frame_rate = kRateIfUnknown;
    warnings.push_back(fmt::format(
        "the source states no frame rate, so bit rates assume {} frames/s; set --fps", frame_rate));
  }
  if (probe.frames < std::min(selection.last, truth.last_frame())) {
    warnings.push_back(fmt::format("the source has {} frames and the labels {}", probe.frames,
                                   truth.last_frame()));
  }
  selection.last = std::min(selection.last, probe.frames);
  selection.every = options.every.value_or(truth.labels(1) ? truth.step() : 1);

  ptrdiff_t most_people = 0;
  for (int frame = selection.first; frame <= selection.last; ++frame) {
    if (!selection.contains(frame)) continue;
    truth.require_reaches(frame);
    examined.push_back(frame);
    if (!truth.labels(frame)) continue;
    scored.push_back(frame);
    const FrameMatcher people(truth.at(frame), {}, options.rules);
    if (const auto count = std::ranges::count(people.truth(), false, &Box::ignore);
        count > most_people) {
      most_people = count;
      sample_frame = frame;
    }
  }
  if (scored.size() < examined.size())
    warnings.push_back(truth.unlabelled_warning(static_cast<int>(examined.size() - scored.size())));
  if (examined.empty()) {
    throw Error("--frames and --every leave none of the {} frames of {}", probe.frames,
                source.name());
  }
  if (most_people == 0) {
    throw Error("{} has no person to find on the {} frames examined{}", truth.path().string(),
                examined.size(), options.every.value_or(1) > 1 ? "; try without --every" : "");
  }
}

std::string Condition::name() const {
  return axis == nullptr ? "reference" : fmt::format("{} {:.6g}", axis->name, level);
}

FrameSelection Condition::decoded() const {
  FrameSelection frames = sequence->selection;
  if (encodes()) {
    frames.every = 1;
  } else {
    frames.last = sequence->examined.back();
  }
  return frames;
}

Launch Condition::distort() const {
  Launch line;
  if (axis != nullptr && !encodes()) line.then("dsvrgb").then("video/x-raw,format=RGBx");
  if (encodes() && sequence->frame_rate != sequence->probe.frame_rate) {
    int numerator = 0;
    int denominator = 1;
    gst_util_double_to_fraction(sequence->frame_rate, &numerator, &denominator);
    line.then("capssetter")
        .set("caps", fmt::format("video/x-raw,framerate={}/{}", numerator, denominator));
  }
  line.then("dsvtruth").set("keep-frame", true);
  if (axis != nullptr)
    line.then(axis->distortion->elements(level, axis->options, sequence->probe.size));
  if (encodes()) line.then("dsvselect").set("every", sequence->selection.every);
  return line;
}

std::vector<Condition> conditions_of(const Sequence& sequence, const Recipe& recipe) {
  std::vector<Condition> conditions{{&sequence}};
  for (const Axis& axis : recipe.axes) {
    for (size_t chain = 0; chain < axis.chains.size(); ++chain) {
      for (const Level& level : axis.chains[chain]) {
        conditions.push_back({&sequence, &axis, chain, level.for_frame(sequence.probe.size)});
      }
    }
  }
  return conditions;
}

std::string Plan::measures_key(const Condition& condition) const {
  Json inputs = inputs_of(*this, condition);
  inputs["sample_frame"] = condition.sequence->sample_frame;
  return Store::key(inputs);
}

std::string Plan::cell_key(const Condition& condition, const Method& method) const {
  Json inputs = inputs_of(*this, condition);
  inputs["method"] = method.identity;
  return Store::key(inputs);
}

Launch Plan::cell_line(const Condition& condition, const Method& method) const {
  const Sequence& sequence = *condition.sequence;
  Launch line =
      sequence.source.decode(condition.decoded()).then(condition.distort()).then(method.elements);
  line.then("dsvscore").set("truth", valid_utf8(fs::absolute(sequence.truth.path()).string()));
  if (!options.truth_size.empty()) line.set("truth-size", options.truth_size.text());
  if (options.frame_offset != 0) line.set("frame-offset", options.frame_offset);
  if (options.rules.aspect != 0) line.set("aspect", options.rules.aspect);
  if (options.rules.min_height != 0) line.set("truth-min-height", options.rules.min_height);
  if (options.rules.min_visibility != 0) line.set("min-visibility", options.rules.min_visibility);
  if (options.threshold) line.set("threshold", *options.threshold);
  return line.set("location", "score.json").then("fakesink");
}

}  // namespace dsv
