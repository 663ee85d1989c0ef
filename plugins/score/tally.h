#pragma once

#include <set>

#include "common/boxes.h"
#include "common/tracks.h"
#include "dsv/image/fidelity.h"

namespace dsv {

// What one frame brings to a score.
struct Observation {
  int number = 0;
  Trail trail;  // Without the clean picture.
  bool has_labels = false;
  std::optional<Boxes> truth;    // Unset on a frame that the labels leave out.
  Detections detections;         // In the labels' pixels.
  std::optional<Tracks> tracks;  // Likewise.
  double smallest_height = 0;
  std::optional<Fidelity::Totals> fidelity;
  std::string warning;
};

// The running totals of a stream. Each source frame counts once: as scored, as skipped because
// nobody meant to examine it, or as dropped on the way.
class Tally {
 public:
  explicit Tally(const MatchRules& rules = {}) : score_(rules), tracks_(rules) {}

  void add(Observation frame);
  bool empty() const { return arrived_.empty(); }
  // Leaves the frames so far out of all counts.
  void restart(const MatchRules& rules);

  Json summary(bool complete, std::optional<float> threshold) const;

 private:
  bool selected(int number) const;
  int last_source_frame(bool complete) const;
  std::vector<std::string> warnings(bool complete) const;

  DetectionScore score_;
  TrackScore tracks_;
  std::set<int> arrived_;
  int first_counted_ = 1;
  int unexamined_ = 0;
  int unlabelled_ = 0;
  int unlabelled_with_tracks_ = 0;
  Trail trail_;  // The latest.
  bool has_labels_ = false;
  bool detector_seen_ = false;
  bool tracker_seen_ = false;
  double smallest_height_ = 0;
  Fidelity::Totals fidelity_;
  uint64_t bytes_before_ = 0;  // The encoder's totals at the last restart.
  double seconds_before_ = 0;
  std::set<std::string> warnings_;
};

}  // namespace dsv
