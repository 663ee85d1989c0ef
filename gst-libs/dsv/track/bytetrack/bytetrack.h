#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dsv/labels/box.h"
#include "dsv/track/bytetrack/motion.h"

namespace dsv {

struct ByteTrackSettings {
  // Who made the detections, as the meta names it. That tells what their scores mean. Those of a
  // maker that is not one of our detectors, or of none, are taken for probabilities.
  std::string detector;
  // The user's own level, on the detector's scale, from which a detection can start a track.
  std::optional<float> confident_score;
  // The rate at which frame numbers advance; 0 if unknown.
  double frames_per_second = 0;

  bool operator==(const ByteTrackSettings&) const = default;
};

// Zhang and others, "ByteTrack: Multi-Object Tracking by Associating Every Detection Box", 2022.
class ByteTrack {
 public:
  explicit ByteTrack(const ByteTrackSettings& settings);

  // Keeps the tracks, for a detector or a level that changes in mid-stream.
  void configure(const ByteTrackSettings& settings);

  // The people on this frame by rising id, from 1, each with its last detection's score.
  // `detections` is null if the detector skipped the frame. Frame numbers may have gaps; one that
  // does not rise ends all tracks. Throws for more than kMostDetections that are worth following.
  Boxes update(int frame_number, const Boxes* detections);

  static constexpr size_t kMostDetections = 5000;
};

}  // namespace dsv
