#include "study/spec.h"

#include <algorithm>

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {
namespace {

// Neither a launch fragment nor a command starts that way.
bool starts_with_property(std::string_view text) {
  const size_t sign = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_");
  return sign != 0 && sign != std::string_view::npos && text[sign] == '=';
}

}  // namespace

std::string kind_of_spec(std::string_view text) {
  return lower_case(trim(text.substr(0, text.find(':'))));
}

Spec::Spec(std::string_view text) : kind(kind_of_spec(text)) {
  const size_t colon = text.find(':');
  text = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool has_body = kind == kFragmentKind || kind == kProgramKind;
  std::string key;
  for (const std::string_view untrimmed : split(text, ',')) {
    const std::string_view item = trim(untrimmed);
    if (has_body && !starts_with_property(item)) {
      body = trim(text.substr(untrimmed.data() - text.data()));
      break;
    }
    if (item.empty()) continue;
    const size_t sign = item.find('=');
    if (sign == std::string_view::npos) {
      if ((key != "mean" && key != "std" && key != "box") || !parse_number(item))
        throw Error("\"{}\" is not property=value", item);
      properties[key] += fmt::format(",{}", item);
      continue;
    }
    key = trim(item.substr(0, sign));
    std::ranges::replace(key, '_', '-');
    if (!properties.emplace(key, trim(item.substr(sign + 1))).second)
      throw Error("{} is set twice", key);
  }
  if (has_body && body.empty()) {
    throw Error("{0}: needs {1}, after any properties and a comma: {0}:name=mine,{2}", kind,
                kind == kProgramKind ? "a command" : "a launch fragment",
                kind == kProgramKind ? "python3 detect.py" : "mydetector model=x");
  }
}

std::string Spec::take(const std::string& property) {
  const auto found = properties.extract(property);
  return found ? found.mapped() : "";
}

}  // namespace dsv
