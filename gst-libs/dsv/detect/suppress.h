#pragma once

#include "dsv/labels/box.h"

namespace dsv {

// Greedy by falling score: a kept box removes any weaker one with which it shares more than
// `max_overlap` of the smaller area.
Boxes suppress_overlaps(Boxes boxes, double max_overlap);

}  // namespace dsv
