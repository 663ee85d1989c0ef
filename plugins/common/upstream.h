#pragma once

#include <string>
#include <vector>

#include "dsv/image/size.h"
#include "gstcxx/refs.h"

namespace dsv {

// Something on the way from the source that would make a score wrong. It matters only to an
// element that scores or exports, and there the user can vouch for it by name.
struct Doubt {
  enum class Kind { kMovesPicture, kLosesFrames, kLosesPlace, kHidesSource };

  Kind kind;
  std::string factory;
  std::string element;
  std::string effect;         // Completes a sentence about the element.
  bool before_truth = false;  // Whether a dsvtruth comes after it.
};

// What a walk from a sink pad up to the source finds. Nothing in the stream itself says this: a
// scaled, a cropped and a mirrored stream can have the same caps.
struct Upstream {
  Size source_size;                   // Of the first raw video on the way; empty if there is none.
  std::vector<Doubt> picture_doubts;  // Those of kind kMovesPicture.
  std::vector<Doubt> numbering_doubts;  // The rest.
  std::vector<ObjectRef<GstPad>> tee_inputs;
  bool has_detector = false;  // A dsvdetect or dsvregions.
};

Upstream walk_upstream(GstPad* sink_pad);

// Whether `trust`, a list of element or factory names with commas between, names the doubt.
bool is_trusted(const Doubt& doubt, std::string_view trust);

// Throws for the first doubt that is not trusted, naming it and the remedy.
void require_no_doubt(const std::vector<Doubt>& doubts, std::string_view trust);

}  // namespace dsv
