#pragma once

#include <optional>

#include "dsv/labels/frame_selection.h"
#include "dsv/labels/truth.h"

namespace dsv {

// What the user has said about an outside detector's results. What is unset has to be plain from
// the files.
struct DetectionFileOptions {
  std::optional<FrameSelection> range;
  std::optional<int> every;
  int frame_offset = 0;
};

struct DetectionFile {
  BoxesByFrame frames;  // Each frame to be scored, with or without boxes.
  int skipped = 0;
  std::vector<std::string> warnings;
};

// Reads MOT results. Throws, naming the option that settles it, where frames without boxes may
// be frames that the detector never saw: they would score as misses.
DetectionFile read_detections(const fs::path& path, const Truth& truth,
                              const DetectionFileOptions& options);

}  // namespace dsv
