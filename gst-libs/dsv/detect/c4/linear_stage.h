#pragma once

#include "dsv/detect/c4/census.h"

namespace dsv::c4 {

// Some columns of a level's windows, from top to bottom: the unit of work.
struct Strip {
  size_t level;
  int first_column;
  int columns;
};

inline constexpr int kMaxStripColumns = 128;

// Cuts each level evenly, by its size alone.
std::vector<Strip> strips_of(const std::vector<CensusLevel>& levels);

// The first stage: a linear SVM, which needs no histograms.
class LinearStage {
 public:
  explicit LinearStage(const trained::Filter& filter);

  // The windows that score above `threshold`, row by row.
  std::vector<Window> scan(const CensusLevel& level, Strip strip, float threshold) const;

  // Those that go on to the second stage. They are a bounded share, the best, so that no picture
  // can stall a stream.
  std::vector<Window> candidates(const CensusLevel& level, Strip strip) const;

 private:
  trained::Filter filter_;
  AlignedArray<int16_t> table_;  // By column of blocks, code, and row of blocks from the lowest.
};

}  // namespace dsv::c4
