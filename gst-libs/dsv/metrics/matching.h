#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "dsv/labels/box.h"

namespace dsv {

// Zero turns each rule off.
struct MatchRules {
  double aspect = 0;  // Width over height, given to people and detections alike.
  double min_height = 0;
  double min_visibility = 0;

  bool leave_out(const Box& truth) const {
    return truth.height < min_height || truth.visibility < static_cast<float>(min_visibility);
  }
  // The Caltech benchmark's margin: a box a little too small may still match a person who is tall
  // enough.
  bool too_small_to_match(const Box& found) const {
    constexpr double kHeightMargin = 1.25;
    return min_height > 0 && found.height < min_height / kHeightMargin;
  }
};

enum class Outcome : uint8_t { kHit, kFalse, kIgnored };

// One frame, matched as the Caltech benchmark does it.
class FrameMatcher {
 public:
  FrameMatcher(Boxes truth, Boxes detections, const MatchRules& rules);

  // With the rules applied; detections by falling score.
  const Boxes& truth() const { return truth_; }
  const Boxes& detections() const { return detections_; }

  struct Matching {
    std::vector<Outcome> outcomes;  // For each detection.
    std::vector<bool> found;        // For each true box.
  };
  Matching match(double min_overlap) const;

 private:
  struct Candidate {
    size_t detection;
    size_t person;
    double overlap;
  };

  Boxes truth_;
  Boxes detections_;
  std::vector<Candidate> candidates_;  // In order of detection, then person.
  std::vector<double> ignored_share_;  // For each detection, the most that one ignore box covers.
};

inline constexpr double kMinOverlap = 0.5;
inline constexpr int kOverlapSteps = 10;  // COCO's: 0.5, 0.55, ... 0.95.

// All that scores need to know of a frame.
struct JudgedFrame {
  struct Detection {
    float score;
    std::array<Outcome, kOverlapSteps> outcomes;
  };

  int number = 0;
  int people = 0;
  std::vector<Detection> detections;  // By falling score.
};

JudgedFrame judge(int number, const FrameMatcher& frame);

}  // namespace dsv
