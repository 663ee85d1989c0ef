#pragma once

#include "dsv/labels/box.h"
#include "dsv/support/files.h"

namespace dsv {

// The seventh column is a flag in truth, and a score in results.
enum class MotContent { kTruth, kResults };

struct MotFile {
  BoxesByFrame frames;  // Numbered as in the file, from 0 or more.
  int absent_rows = 0;  // Left out: their box is NaN or has no area.
};

// Reads MOTChallenge text, of 2015 to 2020.
MotFile read_mot(const fs::path& path, MotContent content);

// The N for which only every Nth frame has boxes; 1 if none, or too few to tell.
int frame_step(const BoxesByFrame& frames);

}  // namespace dsv
