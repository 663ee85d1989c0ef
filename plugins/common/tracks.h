#pragma once

#include <cmath>

#include "common/boxes.h"

namespace dsv {

struct Tracks {
  Boxes boxes;  // In source pixels.
  bool examined = true;
  std::optional<std::vector<GstDsvTarget>> targets;  // Of a single-target tracker.
};

// Nothing if no tracker has seen the frame.
inline std::optional<Tracks> read_tracks(const MarkedFrame& frame) {
  if (gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_TRACKS) == nullptr) return std::nullopt;
  Tracks tracks{.boxes = get_boxes(frame.meta, GST_DSV_LIST_TRACKS),
                .examined = gst_dsv_meta_is_examined(frame.meta, GST_DSV_LIST_TRACKS) != FALSE};
  for (const Box& box : tracks.boxes) {
    if (std::isfinite(box.right() + box.bottom() + box.score)) continue;
    throw Error("a track on frame {} has a position or score that is not a number", frame.number());
  }
  if (gst_dsv_meta_has_targets(frame.meta) != FALSE) {
    guint count = 0;
    const GstDsvTarget* const first = gst_dsv_meta_get_targets(frame.meta, &count);
    tracks.targets.emplace(first, first + count);
  }
  return tracks;
}

}  // namespace dsv
