#pragma once

#include "dsv/detect/hoglbp/model.h"

namespace dsv::hoglbp {

// Whether a whole-body score leaves room for a person who is partly hidden.
constexpr bool is_ambiguous(float whole) { return whole >= -2 && whole <= 1; }

// The score of a window of which only one part is in view.
constexpr float blend(float whole, float part) {
  return part >= 1.5F ? part : 0.7F * whole + 0.3F * part;
}

enum class InView { kUndivided, kUpper, kLower };

// Segments the blocks' scores by mean shift, and takes regions with a negative sum as hidden.
// Gives the half that is mostly in view, if the other is mostly hidden.
InView part_in_view(const BlockMap& scores);

}  // namespace dsv::hoglbp
