#pragma once

#include <cmath>

#include "common/boxes.h"
#include "dsv/metrics/track_score.h"

namespace dsv {

// In source pixels. Nothing if no tracker has seen the frame.
inline std::optional<Tracks> read_tracks(const MarkedFrame& frame) {
  if (gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_TRACKS) == nullptr) return std::nullopt;
  Tracks tracks{.boxes = get_boxes(frame.meta, GST_DSV_LIST_TRACKS),
                .examined = gst_dsv_meta_is_examined(frame.meta, GST_DSV_LIST_TRACKS) != FALSE};
  for (const Box& box : tracks.boxes) {
    if (std::isfinite(box.right() + box.bottom() + box.score)) continue;
    throw Error("a track on frame {} has a position or score that is not a number", frame.number());
  }
  if (gst_dsv_meta_has_targets(frame.meta) == FALSE) return tracks;
  tracks.targets.emplace();
  for (const GstDsvTarget& target : get_targets(frame.meta)) {
    tracks.targets->push_back(
        {target.id, target.from_truth != FALSE, target.state == GST_DSV_TARGET_STARTED});
    if (target.state == GST_DSV_TARGET_LOST)
      std::erase_if(tracks.boxes, [&](const Box& box) { return box.id == target.id; });
  }
  return tracks;
}

}  // namespace dsv
