#include "dsv/detect/suppress.h"

namespace dsv {

Boxes suppress_overlaps(Boxes boxes, double max_overlap) {
  sort_by_falling_score(boxes);
  Boxes kept;
  for (const Box& box : boxes) {
    const auto covers = [&](const Box& stronger) {
      return intersection(box, stronger) > max_overlap * std::min(box.area(), stronger.area());
    };
    if (std::ranges::none_of(kept, covers)) kept.push_back(box);
  }
  return kept;
}

}  // namespace dsv
