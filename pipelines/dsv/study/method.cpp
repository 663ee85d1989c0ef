#include "study/method.h"

#include <algorithm>

#include "dsv/detect/detector.h"
#include "dsv/track/tracker.h"
#include "study/spec.h"

namespace dsv {
namespace {

int take_copies(Spec& spec) {
  if (!spec.properties.contains("copies")) {
    const auto provider = spec.properties.find("provider");
    const bool on_cpu =
        provider == spec.properties.end() || NetworkSettings{.provider = provider->second}.on_cpu();
    return spec.kind == kProgramKind || !on_cpu ? 1 : 0;
  }
  const int copies = parse_integer(spec.take("copies")).value_or(0);
  if (copies < 1) throw Error("copies is a whole number, from 1");
  return copies;
}

// The fragment gets the pixels that dsvdetect would, in whatever format it takes.
Launch elements_of(const Spec& spec) {
  Launch line;
  if (spec.kind == kFragmentKind) {
    line.then("dsvrgb").then("videoconvert").then_fragment(spec.body).then("dsvregions");
  } else {
    line.then("dsvdetect").set("detector", spec.kind);
    if (!spec.body.empty()) line.set("command", spec.body);
  }
  for (const auto& [key, value] : spec.properties) line.set(key, value);
  return line;
}

Method parse_detector(const std::string& text, double timeout_seconds) {
  Spec spec(text);
  if (spec.properties.contains("interval"))
    throw Error("use --every, so that all methods see the same frames");
  if (spec.properties.contains("detector")) throw Error("the detector goes before the colon");

  Method method{.name = spec.take("name"),
                .spec = without_passwords(text),
                .foreign = !spec.body.empty(),
                .can_skip_frames = spec.kind != kFragmentKind,
                .copies = take_copies(spec)};
  // A study has a job on each core already.
  if (spec.kind != kFragmentKind) spec.properties.emplace("threads", "1");
  if (spec.kind == kProgramKind) {
    const auto timeout = spec.properties.emplace("timeout", fmt::format("{}", timeout_seconds));
    method.patience_seconds = parse_number(timeout.first->second).value_or(0);
  }
  method.detector = elements_of(spec);
  method.provenance = Provenance(method.detector, timeout_seconds);

  for (const char* incidental : {"model", "timeout"}) spec.take(incidental);
  method.identity = {valid_utf8(elements_of(spec).description()), method.provenance.content()};
  return method;
}

Method parse_tracker(const std::string& text, double timeout_seconds) {
  Spec spec(text);
  if (spec.properties.contains("tracker")) throw Error("the tracker goes before the colon");
  const bool follows_one = find_tracker(spec.kind).follows_one();
  Method method{.name = spec.take("name"),
                .spec = text,
                .task = follows_one ? Task::kSingleTarget : Task::kManyTargets};
  spec.properties.emplace("threads", "1");
  method.has_box = spec.properties.contains("box");
  if (follows_one && !method.has_box)
    method.target = parse_integer(spec.properties.emplace("target", "all").first->second);
  method.tracker.then("dsvtrack").set("tracker", spec.kind);
  for (const auto& [key, value] : spec.properties) method.tracker.set(key, value);
  method.provenance = Provenance(method.tracker, timeout_seconds);
  method.identity = {valid_utf8(method.tracker.description()), method.provenance.content()};
  return method;
}

Method behind(const Method& detector, const Method& tracker) {
  Method both = detector;
  both.name += "+" + tracker.name;
  both.spec += " + " + tracker.spec;
  both.task = tracker.task;
  both.tracker = tracker.tracker;
  both.detector_name = detector.name;
  both.identity = {detector.identity, tracker.identity};
  return both;
}

std::vector<Method> parse_each(std::span<const std::string> specs, std::string_view option,
                               Method (*parse)(const std::string&, double),
                               double timeout_seconds) {
  std::vector<Method> methods;
  for (const std::string& spec : specs) {
    try {
      Method method = parse(spec, timeout_seconds);
      if (method.name.empty()) {
        const bool shared = std::ranges::count(specs, kind_of_spec(spec), kind_of_spec) > 1;
        method.name = shared ? method.spec : kind_of_spec(spec);
      }
      if (!is_display_name(method.name))
        throw Error("a name is {}; give it one with name=", kDisplayNameRule);
      methods.push_back(std::move(method));
    } catch (const Error& error) {
      throw Error("{} {}: {}", option, spec, error.what());
    }
  }
  return methods;
}

}  // namespace

std::vector<Method> parse_methods(std::vector<std::string> detectors,
                                  std::span<const std::string> trackers, double timeout_seconds) {
  const std::vector<Method> tracking =
      parse_each(trackers, "--tracker", parse_tracker, timeout_seconds);
  const bool needs_detector =
      tracking.empty() || std::ranges::count(tracking, Task::kManyTargets, &Method::task) > 0;
  if (detectors.empty() && needs_detector) detectors = {"hog"};
  const std::vector<Method> detecting =
      parse_each(detectors, "--detector", parse_detector, timeout_seconds);

  std::vector<Method> methods = detecting;
  for (const Method& tracker : tracking) {
    if (tracker.task == Task::kSingleTarget) {
      methods.push_back(tracker);
      continue;
    }
    for (const Method& detector : detecting) methods.push_back(behind(detector, tracker));
  }
  for (const Method& method : methods) {
    if (std::ranges::count(methods, method.name, &Method::name) > 1)
      throw Error("two methods are called \"{}\"; give one another name=", method.name);
  }
  return methods;
}

}  // namespace dsv
