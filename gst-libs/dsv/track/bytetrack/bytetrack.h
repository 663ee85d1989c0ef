#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "dsv/labels/box.h"
#include "dsv/track/bytetrack/motion.h"
#include "dsv/track/bytetrack/score_levels.h"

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
  // `detections` is null if the detector skipped the frame. Frame numbers count from 1 and may have
  // gaps; a repeat gives the same boxes again, and a step back ends all tracks. Throws for more
  // than kMostDetections confident boxes.
  Boxes update(int frame_number, const Boxes* detections);

  static constexpr size_t kMostDetections = 5000;

 private:
  struct Track {
    BoxMotion motion;
    Box last_seen;
    int id = 0;      // 0 until a second detection confirms it.
    int misses = 0;  // Examined frames in a row without it.
    double unseen_seconds = 0;
  };

  void advance_to(int frame_number);
  void examine(const Boxes& detections);
  // Corrects those of the chosen tracks that find a detection, and takes it out of `detections`.
  void associate(bool (*chosen)(const Track&), double least_overlap, bool allow_for_doubt,
                 Boxes& detections);

  ScoreLevels levels_;
  double frame_seconds_ = 0;
  std::vector<Track> tracks_;
  int frame_number_ = 0;
  double unexamined_seconds_ = HUGE_VAL;
  int last_id_ = 0;
};

}  // namespace dsv
