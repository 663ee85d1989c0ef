#pragma once

#include "dsv/labels/box.h"

namespace dsv::c4 {

// The second stage passes windows down to the SVM's margin on the side of the background.
inline constexpr float kLowestWindowScore = -1;

// Gives a box for each group of three windows or more, by falling score. The score is ln(E / 64),
// where E sums how far the group's windows lie above kLowestWindowScore.
Boxes merge(Boxes windows);

}  // namespace dsv::c4
