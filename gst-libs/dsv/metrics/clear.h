#pragma once

#include "dsv/metrics/track_overlaps.h"

namespace dsv {

// The CLEAR MOT counts (Bernardin and Stiefelhagen, 2008), as TrackEval takes them.
struct Clear {
  explicit Clear(const TrackOverlaps& sequence);

  double mota() const;
  double motp() const;

  int64_t hits = 0;
  int64_t misses = 0;
  int64_t false_positives = 0;
  int64_t switches = 0;
  int64_t fragmentations = 0;
  int mostly_tracked = 0;  // People matched on over 80% of their frames.
  int mostly_lost = 0;     // On under 20%.
  double overlap_sum = 0;
};

}  // namespace dsv
