#pragma once

#include "dsv/detect/c4/census.h"

namespace dsv::c4 {

// How often each code occurs in each block of a window.
using Descriptor = std::array<int16_t, kFeatures>;
Descriptor describe(const CensusLevel& level, const Window& window);

// The second stage: an SVM with the histogram intersection kernel.
class KernelStage {
 public:
  explicit KernelStage(const trained::Filter& filter);

  // The `windows` that score `threshold` or more, with that score, column by column.
  std::vector<Window> rescore(const CensusLevel& level, std::vector<Window> windows,
                              float threshold) const;

 private:
  trained::Filter filter_;
  AlignedArray<int16_t> weights_;
};

}  // namespace dsv::c4
