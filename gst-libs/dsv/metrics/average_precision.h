#pragma once

#include <span>

#include "dsv/metrics/matching.h"

namespace dsv {

// As COCO defines them: 101 recall points and the best 100 detections of each frame, with ignore
// boxes as crowds. NaN with no people.
struct AveragePrecision {
  double at_half_overlap;
  double over_all_overlaps;
};

AveragePrecision average_precision(std::span<const JudgedFrame> frames);

}  // namespace dsv
