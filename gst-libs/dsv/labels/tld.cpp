#include "dsv/labels/trajectory_formats.h"

namespace dsv {

std::optional<Box> tld_box(const BoxRow& row) {
  const auto [left, top, right, bottom] = row;
  // Equal corners stand for no box, as in a row of zeros, and never for one pixel.
  if (right <= left || bottom <= top) return std::nullopt;
  return Box{left, top, right - left + 1, bottom - top + 1};
}

}  // namespace dsv
