#pragma once

#include "study/cell_score.h"

// How each task scores a cell's stored boxes.
namespace dsv {

struct StoredCell {
  Task task;
  const Condition& condition;
  const ScoringOptions& options;
  Json record;
  BoxesByFrame boxes;  // In the labels' pixels.
  const CellScore* reference;

  const Truth& truth() const { return condition.sequence->truth; }
  const Boxes& boxes_on(int frame) const {
    static const Boxes kNone;
    const auto found = boxes.find(frame);
    return found != boxes.end() ? found->second : kNone;
  }
};

void score_detections(const StoredCell& stored, CellScore& cell);
void score_tracks(const StoredCell& stored, CellScore& cell);

// The boxes that the report draws on the sample frame.
struct Sample {
  Boxes hits;
  Boxes false_positives;
  Boxes misses;

  // Matched as detections are.
  static Sample of(const StoredCell& stored, double threshold);
  // As shares of the frame.
  Json record(const StoredCell& stored) const;
};

}  // namespace dsv
