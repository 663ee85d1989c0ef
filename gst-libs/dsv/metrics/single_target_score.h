#pragma once

#include <set>

#include "dsv/metrics/detection_score.h"

namespace dsv {

// The figures of OTB's one-pass evaluation. Over several people, each is the mean of theirs.
struct OnePassFigures {
  static constexpr int kOverlapThresholds = 21;   // 0, 0.05, ... 1.
  static constexpr int kDistanceThresholds = 51;  // 0, 1, ... 50 px.

  std::array<double, kOverlapThresholds> success{};     // The share of frames with more overlap.
  std::array<double, kDistanceThresholds> precision{};  // With centres no further apart.
  double mean_iou = 0;
  // Of the frames that have a box; NaN if none has. For `precision`, a lost frame is too far.
  double mean_center_error = 0;

  double success_auc() const;
  double success_25() const { return success[5]; }
  double precision_auc() const;
  double precision_20() const { return precision[20]; }
};

// Of the people who are not ignored, the id of the one whom the box overlaps most, if any.
std::optional<int> person_under(const Box& box, const Boxes& truth);

// Collects the frames of a single-target tracker, in any order, and scores them. It may follow
// several people, each on its own.
class SingleTargetScore {
 public:
  explicit SingleTargetScore(const MatchRules& rules = {}) : rules_(rules) {}

  // `truth` holds the people who are followed, and `tracks` the box of each under the same id.
  // A person with no track is lost. One who is ignored, left out by the rules or not in `truth` is
  // absent, so add the frames with no truth too. A frame counts once: false if it was there
  // already.
  bool add(int number, const Boxes& truth, const Boxes& tracks);
  // A person's first frame counts with the true box, unless the tracker is lost or elsewhere on it,
  // or this says that it began on an earlier one.
  void began_earlier(int person) { began_earlier_.insert(person); }

  // Those with somebody to follow.
  int frames() const { return frames_with_people_; }
  // Their ids, in rising order.
  std::vector<int> people() const;

  // These need somebody in people().
  OnePassFigures figures() const;
  OnePassFigures baseline() const;  // Of a box that stays where each person is first.

  // One success_auc for each draw. People are drawn, not frames, since one loss decides all later
  // frames: `bootstrap` is of_units(people.size()), and has no draws for under four. `people` may
  // be more than were scored, so that conditions stay paired.
  std::vector<double> resampled_accuracies(const BlockBootstrap& bootstrap,
                                           std::span<const int> people) const;

  // The keys of a result that apply: no accuracy without people.
  Json summary() const;

 private:
  struct Sighting {
    int frame;
    Box truth;
    std::optional<Box> found;
  };
  using Sightings = std::vector<Sighting>;  // In order of frame.

  OnePassFigures figures_of(int person, bool never_moves) const;
  OnePassFigures mean_figures(bool never_moves) const;
  int64_t count_absences() const;

  MatchRules rules_;
  std::set<int> numbers_;
  int frames_with_people_ = 0;
  std::map<int, Sightings> people_;
  std::set<int> began_earlier_;
};

}  // namespace dsv
