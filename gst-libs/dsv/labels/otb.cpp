#include "dsv/labels/trajectory_formats.h"

namespace dsv {

std::optional<Box> otb_box(const BoxRow& row) {
  const auto [left, top, width, height] = row;
  if (width <= 0 || height <= 0) return std::nullopt;
  return Box{left, top, width, height};
}

}  // namespace dsv
