#pragma once

#include "report/figures.h"

namespace dsv {

// The success and precision plots of the clean video, then those of each axis's conditions.
std::vector<DrawingGroup> draw_tracking_plots(const Json& results, const Json& sequence);

}  // namespace dsv
