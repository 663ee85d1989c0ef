#include "study/method.h"

#include <algorithm>
#include <map>

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {
namespace {

std::string_view detector_of(std::string_view spec) { return trim(spec.substr(0, spec.find(':'))); }

Method parse_method(const std::string& spec, double timeout_seconds) {
  // Sorted, so that the order in a spec does not make a new cell.
  std::map<std::string, std::string> properties;
  const size_t colon = spec.find(':');
  for (const auto item :
       split(colon == std::string::npos ? "" : std::string_view(spec).substr(colon + 1), ',')) {
    if (trim(item).empty()) continue;
    const size_t sign = item.find('=');
    if (sign == std::string_view::npos) throw Error("\"{}\" is not property=value", item);
    std::string key(trim(item.substr(0, sign)));
    std::ranges::replace(key, '_', '-');
    if (!properties.emplace(key, trim(item.substr(sign + 1))).second)
      throw Error("{} is set twice", key);
  }
  if (properties.contains("interval"))
    throw Error("use --every, so that all methods see the same frames");
  if (properties.contains("detector")) throw Error("the detector goes before the colon");

  Method method{.spec = spec};
  if (const auto name = properties.extract("name")) method.name = name.mapped();
  // A study has a job on each core already.
  properties.emplace("threads", "1");
  method.elements.then("dsvdetect").set("detector", detector_of(spec));
  Launch deciding = method.elements;
  for (const auto& [key, value] : properties) {
    method.elements.set(key, value);
    if (key != "model") deciding.set(key, value);
  }
  method.provenance = Provenance(method.elements, timeout_seconds);
  method.identity = {deciding.description(), method.provenance.content()};
  return method;
}

}  // namespace

std::vector<Method> parse_methods(std::span<const std::string> specs, double timeout_seconds) {
  std::vector<Method> methods;
  for (const std::string& spec : specs) {
    try {
      Method method = parse_method(spec, timeout_seconds);
      if (method.name.empty()) {
        const bool shared = std::ranges::count(specs, detector_of(spec), detector_of) > 1;
        method.name = shared ? spec : detector_of(spec);
      }
      if (!is_display_name(method.name)) throw Error("a name is {}", kDisplayNameRule);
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
