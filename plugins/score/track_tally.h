#pragma once

#include "common/tracks.h"
#include "dsv/metrics/multi_target_score.h"
#include "dsv/metrics/single_target_score.h"

namespace dsv {

// A tracker's part of a stream's totals. The first frame with tracks decides whether they are
// those of a single-target tracker.
class TrackTally {
 public:
  explicit TrackTally(const MatchRules& rules = {}) : rules_(rules) {}

  // `truth` is unset on a frame that the labels leave out, and `file` null if they are in none.
  void add(int number, const std::optional<Boxes>& truth, const Tracks& tracks, const Truth* file);
  // With no frames, but still knowing whom each target stands for.
  TrackTally restarted(const MatchRules& rules) const;

  bool tracker_seen() const { return single_ || multi_; }
  int frames() const;
  // Adds to `warnings`.
  Json summary(std::vector<std::string>& warnings) const;

 private:
  void follow(int number, const std::optional<Boxes>& truth, const Tracks& tracks, bool one_person);
  std::optional<int> bind(const GstDsvTarget& target, const Box* box, const Boxes& truth,
                          bool one_person);

  MatchRules rules_;
  std::optional<SingleTargetScore> single_;
  std::optional<MultiTargetScore> multi_;
  std::map<int, std::optional<int>> person_of_;  // By target; unset for one that began on nobody.
  std::set<int> followed_;
  std::set<int> met_;  // People whose targets have been scored on some frame.
  bool lacks_ids_ = false;
};

}  // namespace dsv
