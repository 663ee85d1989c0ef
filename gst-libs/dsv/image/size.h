#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {

inline constexpr int kMaxFrameSide = 16384;

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
  bool empty() const { return width <= 0 || height <= 0; }
  int64_t area() const { return int64_t{width} * height; }
  Size divided_by(double divisor) const {
    return {static_cast<int>(std::lrint(width / divisor)),
            static_cast<int>(std::lrint(height / divisor))};
  }
  std::string text() const { return fmt::format("{}x{}", width, height); }

  static Size parse(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto sides = split(lower, 'x');
    const auto side = [&](size_t i) { return parse_integer(trim(sides[i])).value_or(0); };
    const Size size = sides.size() == 2 ? Size{side(0), side(1)} : Size{};
    if (size.empty()) throw Error("\"{}\" is not a size such as 1920x1080", text);
    return size;
  }
};

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace dsv
