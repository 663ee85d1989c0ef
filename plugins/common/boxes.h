#pragma once

#include <optional>
#include <set>

#include "common/marker.h"
#include "dsv/detect/detector.h"
#include "gstcxx/meta_boxes.h"

namespace dsv {

// Also gives the boxes, in the frame's own pixels, as region meta for other people's elements.
// They replace those that we gave before, so that a tracked person is not shown twice.
void write_regions(const MarkedFrame& frame, const Boxes& boxes, Scores scores);

struct Regions {
  Boxes people;  // In source pixels.
  std::set<std::string> other_labels;
};

// Other elements' regions. `labels`, with commas between, are those of people; if it is empty,
// person, pedestrian and no label at all.
Regions read_regions(const MarkedFrame& frame, std::string_view labels);

struct Detections {
  Boxes boxes;  // In source pixels.
  bool examined = true;
  // False for a frame with no list of ours and no region: either another element's detector
  // found nobody, or there is no detector.
  bool detector_seen = true;
};

// The meta's detections; failing those, other elements' regions that hold a person.
Detections read_detections(const MarkedFrame& frame);

// Throws if the frame's number, or the place of its detections, may be wrong.
// `source_known` says that the user has given the source's size.
void require_reliable(const MarkedFrame& frame, GstPad* sink_pad, std::string_view trust,
                      bool source_known);

inline constexpr const char* kTrustDescription =
    "Elements, by name or factory with commas between, that are vouched for: the labels or boxes "
    "refer to the frames as these leave them";

}  // namespace dsv
