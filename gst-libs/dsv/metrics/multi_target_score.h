#pragma once

#include "dsv/labels/truth.h"
#include "dsv/metrics/detection_score.h"
#include "dsv/metrics/hota.h"

namespace dsv {

// MOT20's, if the sequence's name in seqinfo.ini, or else its folder's, says so.
Distractors distractors_of(const Truth& truth);

// Whether all boxes that count have an id.
bool have_ids(const Boxes& boxes);

// Collects the frames of a tracker of many targets, in any order, and scores them as TrackEval
// does. An ignore region excuses no box, unless it is a distractor that the box is matched to.
// People whom the rules leave out are distractors too.
class MultiTargetScore {
 public:
  explicit MultiTargetScore(const MatchRules& rules = {},
                            Distractors distractors = Distractors::kMot17)
      : sequence_(rules, distractors) {}

  // A frame counts once: false if it was there already. Throws for an id that is missing or there
  // twice.
  bool add(int number, Boxes truth, Boxes tracks) {
    return sequence_.add(number, std::move(truth), std::move(tracks));
  }

  int frames() const { return static_cast<int>(sequence_.frames().size()); }
  // With its curves, and its value in a bootstrap's draws. Each call matches all frames anew.
  Hota hota() const { return Hota(sequence_); }

  // The keys of a result that apply: no accuracy without people.
  Json summary() const;
  Json summary(const Hota& hota) const;

  // Says so if a summary has many boxes and people, and next to none match.
  static std::optional<std::string> mismatch_warning(const Json& summary);

 private:
  TrackOverlaps sequence_;
};

}  // namespace dsv
