#pragma once

#include <optional>

#include "dsv/labels/frame_selection.h"
#include "dsv/labels/truth.h"

namespace dsv {

// What the user has said about an outside method's results. What is unset has to be plain from
// the files.
struct DetectionFileOptions {
  std::optional<FrameSelection> range;
  std::optional<int> every;
  int frame_offset = 0;
};

struct DetectionFile {
  BoxesByFrame frames;  // Each frame to be scored, with or without boxes.
  int skipped = 0;
  std::vector<int> unlabelled;  // Those of the skipped frames that the labels leave out.
  int first_box = 0;            // Its frame, scored or not.
  std::vector<std::string> warnings;
};

// Reads MOT results. Throws, naming the option that settles it, where frames without boxes may
// be frames that the detector never saw: they would score as misses.
DetectionFile read_detections(const fs::path& path, const Truth& truth,
                              const DetectionFileOptions& options);
// The same for a tracker's MOT results.
DetectionFile read_track_file(const fs::path& path, const Truth& truth,
                              const DetectionFileOptions& options);
// And for one target's: a line for each frame, or for each that the options select.
DetectionFile read_trajectory_file(const fs::path& path, const Truth& truth,
                                   const DetectionFileOptions& options);

}  // namespace dsv
