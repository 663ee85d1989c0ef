#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "dsv/metrics/detection_score.h"

namespace dsv {

// JSON has null where a figure is missing; arithmetic has NaN.
inline double number(const Json& value) { return value.is_number() ? value.get<double>() : NAN; }
inline double number(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found != object.end() ? number(*found) : NAN;
}
inline Json or_null(double value) { return std::isfinite(value) ? Json(value) : Json(); }

inline std::string text(const Json& object, std::string_view key) {
  return object.at(key).get<std::string>();
}

}  // namespace dsv
