#pragma once

#include "dsv/metrics/track_overlaps.h"

namespace dsv {

// IDF1's true positives (Ristani and others, 2016): the boxes that are matched when each person
// gets one track for the whole sequence.
int64_t identity_hits(const TrackOverlaps& sequence);

}  // namespace dsv
