#pragma once

#include <set>

#include "report/view.h"
#include "study/store.h"

namespace dsv {

// Sample frames with hits, misses and false positives drawn on them, as HTML.
class SampleGallery {
 public:
  explicit SampleGallery(const Store& store) : store_(store) {}

  // For each axis: the clean frame, and the levels around the method's limit.
  std::string draw(const Json& results, const Json& sequence, const Json& result);
  // Holds each picture that draw() has used, once.
  std::string pictures() const;

 private:
  std::string draw_cell(const Json& cell, const Json& sequence);

  const Store& store_;
  std::set<std::string> used_;
};

}  // namespace dsv
