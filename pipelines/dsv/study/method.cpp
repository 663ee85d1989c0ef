#include "study/method.h"

#include <algorithm>

#include "dsv/detect/detector.h"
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

Method parse_method(const std::string& text, double timeout_seconds) {
  Spec spec(text);
  if (spec.properties.contains("interval"))
    throw Error("use --every, so that all methods see the same frames");
  if (spec.properties.contains("detector")) throw Error("the detector goes before the colon");

  Method method{.name = spec.take("name"),
                .spec = without_passwords(text),
                .foreign = !spec.body.empty(),
                .copies = take_copies(spec)};
  // A study has a job on each core already.
  if (spec.kind != kFragmentKind) spec.properties.emplace("threads", "1");
  if (spec.kind == kProgramKind) {
    const auto timeout = spec.properties.emplace("timeout", fmt::format("{}", timeout_seconds));
    method.patience_seconds = parse_number(timeout.first->second).value_or(0);
  }
  method.elements = elements_of(spec);
  method.provenance = Provenance(method.elements, timeout_seconds);

  for (const char* incidental : {"model", "timeout"}) spec.take(incidental);
  method.identity = {valid_utf8(elements_of(spec).description()), method.provenance.content()};
  return method;
}

}  // namespace

std::vector<Method> parse_methods(std::span<const std::string> specs, double timeout_seconds) {
  std::vector<Method> methods;
  for (const std::string& spec : specs) {
    try {
      Method method = parse_method(spec, timeout_seconds);
      if (method.name.empty()) {
        const bool shared = std::ranges::count(specs, kind_of_spec(spec), kind_of_spec) > 1;
        method.name = shared ? method.spec : kind_of_spec(spec);
      }
      if (!is_display_name(method.name))
        throw Error("a name is {}; give it one with name=", kDisplayNameRule);
      if (std::ranges::count(methods, method.name, &Method::name) > 0) {
        throw Error("two methods are called \"{}\"; give one another name=", method.name);
      }
      methods.push_back(std::move(method));
    } catch (const Error& error) {
      throw Error("--detector {}: {}", spec, error.what());
    }
  }
  return methods;
}

}  // namespace dsv
