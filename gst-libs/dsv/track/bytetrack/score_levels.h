#pragma once

#include <string_view>

namespace dsv {

// What one detector's scores are worth to a tracker. The defaults suit probabilities.
struct ScoreLevels {
  float faint = 0.1F;      // Enough to carry a track on.
  float confident = 0.5F;  // Enough to be matched first, or to find a lost track again.
  float starting = 0.6F;   // Enough to start a track.
};

// The defaults for a detector whose scores we do not know.
ScoreLevels score_levels_of(std::string_view detector);

}  // namespace dsv
