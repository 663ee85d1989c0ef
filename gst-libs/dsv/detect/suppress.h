#pragma once

#include "dsv/labels/box.h"

namespace dsv {

// What the area that two boxes share is measured against.
enum class OverlapOf { kSmaller, kWeaker, kUnion };

// Greedy by falling score: a kept box removes any weaker one with which it shares more than
// `max_overlap`.
Boxes suppress_overlaps(Boxes boxes, double max_overlap, OverlapOf measure = OverlapOf::kSmaller);

}  // namespace dsv
