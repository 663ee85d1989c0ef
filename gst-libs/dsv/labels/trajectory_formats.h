#pragma once

#include <array>
#include <optional>
#include <span>

#include "dsv/labels/box.h"

// The formats that have a line for each frame. Each gives no box for a row that has no area.
namespace dsv {

using BoxRow = std::array<float, 4>;
using PolygonRow = std::array<float, 8>;

// Left, top, width, height.
std::optional<Box> otb_box(const BoxRow& row);

// Left, top, right, bottom: the last column and row of pixels that belong to the box.
std::optional<Box> tld_box(const BoxRow& row);

// The x and y of four corners in turn, as VOT has them. The box is the one around them.
std::optional<Box> polygon_box(const PolygonRow& row);
// MOT text may have eight columns too.
bool are_polygons(std::span<const PolygonRow> rows);

}  // namespace dsv
