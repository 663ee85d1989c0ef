#include "dsv/detect/suppress.h"

namespace dsv {

Boxes suppress_overlaps(Boxes boxes, double max_overlap, OverlapOf measure) {
  sort_by_falling_score(boxes);
  Boxes kept;
  for (const Box& box : boxes) {
    const auto covers = [&](const Box& stronger) {
      const double shared = intersection(box, stronger);
      if (shared == 0) return false;
      const double whole = measure == OverlapOf::kWeaker    ? box.area()
                           : measure == OverlapOf::kSmaller ? std::min(box.area(), stronger.area())
                                                            : box.area() + stronger.area() - shared;
      return shared > max_overlap * whole;
    };
    if (std::ranges::none_of(kept, covers)) kept.push_back(box);
  }
  return kept;
}

}  // namespace dsv
