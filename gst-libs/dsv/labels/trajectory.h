#pragma once

#include "dsv/labels/box.h"
#include "dsv/labels/number_table.h"

namespace dsv {

inline constexpr int kTargetId = 1;

// One target's boxes, from a file with a line for each frame.
struct Trajectory {
  BoxesByFrame frames;  // By line, from 1: one box, with kTargetId. Lines with none are left out.
  int lines = 0;
};

// Whether these are rows of OTB, of TLD or of polygons, and not MOT text.
bool holds_trajectory(const NumberTable& table);

// Tells OTB's rows from TLD's, or throws with the naming that settles it. A tracker's output may
// have a confidence in a fifth column; for it, `starts` are the true boxes it may have begun on.
Trajectory read_trajectory(const NumberTable& table, const Boxes& starts = {});

}  // namespace dsv
