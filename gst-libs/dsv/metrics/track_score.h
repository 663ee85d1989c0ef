#pragma once

#include "dsv/metrics/multi_target_score.h"
#include "dsv/metrics/single_target_score.h"

namespace dsv {

// What a single-target tracker is following.
struct Target {
  int id;
  bool from_truth;  // Whether it is the labelled person with this id.
  bool starts;      // Whether its box on this frame is the one that the tracker was given.
};

struct Tracks {
  Boxes boxes;  // A target that is lost has none.
  bool examined = true;
  std::optional<std::vector<Target>> targets;  // Of a single-target tracker.
};

// Scores a tracker of either kind; the first frame with tracks decides which. The element and a
// study both score through this class.
class TrackScore {
 public:
  explicit TrackScore(const MatchRules& rules = {}) : rules_(rules) {}

  // `truth` is unset on a frame that the labels leave out, and `file` null if they are in none.
  void add(int number, const std::optional<Boxes>& truth, const Tracks& tracks, const Truth* file);
  // With no frames, but still knowing whom each target stands for.
  TrackScore restarted(const MatchRules& rules) const;

  bool tracker_seen() const { return single_ || multi_; }
  int frames() const;
  // The labelled person whom a target stands for; -1 for nobody.
  int person_of(int target) const {
    return person_of_.contains(target) ? person_of_.at(target).value_or(-1) : -1;
  }
  // At most one of these is set.
  const std::optional<SingleTargetScore>& single() const { return single_; }
  const std::optional<MultiTargetScore>& multi() const { return multi_; }
  // Adds to `warnings`.
  Json summary(std::vector<std::string>& warnings) const;

 private:
  void follow(int number, const std::optional<Boxes>& truth, const Tracks& tracks, bool one_person);
  std::optional<int> bind(const Target& target, const Box* box, const Boxes& truth,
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
