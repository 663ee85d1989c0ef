#pragma once

#include <optional>

#include "dsv/labels/box.h"
#include "dsv/labels/number_table.h"

namespace dsv {

// The seventh column is a flag in truth, and a score in results. Tracks may do without it.
enum class MotContent { kTruth, kResults, kTracks };

struct MotFile {
  BoxesByFrame frames;  // Numbered as in the file, from 0 or more.
  int absent_rows = 0;  // Left out: their box is NaN or has no area.
};

// Reads MOTChallenge text, of 2015 to 2020.
MotFile read_mot(const NumberTable& table, MotContent content);
inline MotFile read_mot(const fs::path& path, MotContent content) {
  return read_mot(NumberTable(path), content);
}

// The frames `phase`, `phase` + `step`, ...
struct FrameGrid {
  int step = 1;
  int phase = 0;

  bool contains(int frame) const { return (frame - phase) % step == 0; }
};

// The grid on which nine in ten of the frames lie. Its step is 1 if they are dense, or too few to
// tell. Nothing if they lie apart and on no grid.
std::optional<FrameGrid> find_grid(const BoxesByFrame& frames);

}  // namespace dsv
