#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <memory>
#include <optional>

#include "common/upstream.h"
#include "dsv/labels/frame_selection.h"
#include "dsv/labels/truth.h"

namespace dsv {

// A copy, so that it is never a buffer that some pool is waiting for.
struct CleanPicture {
  BufferRef buffer;
  GstVideoInfo info;
};

// A label file bound to one stream.
struct BoundTruth {
  Truth truth;
  Size size;  // That the labels refer to.
  std::vector<std::string> warnings;

  BoundTruth(Truth labels, Size video, Size declared)
      : truth(std::move(labels)),
        size(truth.resolve_size(video, declared)),
        warnings(truth.warnings(video, declared)) {}
};

// Over all that an encoder has coded, including frames that are dropped after it.
struct CodingTotals {
  std::atomic<uint64_t> bytes = 0;
  std::atomic<double> seconds = 0;  // NaN if some frame's duration is unknown.
};

// What our elements tell those after them, in a private meta beside the public one.
struct Trail {
  // The highest number given so far. It shows what was lost at the end of the stream.
  std::shared_ptr<const std::atomic<int>> last_numbered;
  std::vector<FrameSelection> selections;
  int stops_after = FrameSelection::kEndless;  // Where a dsvselect cuts the stream off.
  std::vector<Doubt> numbering_doubts;
  std::string numbering_note;                         // A doubt too slight to stop for.
  std::optional<std::vector<Doubt>> detector_doubts;  // Set by dsvdetect or dsvregions.
  std::shared_ptr<const BoundTruth> truth;
  std::shared_ptr<const CleanPicture> clean;
  std::shared_ptr<const CodingTotals> coding;
};

// Adds an empty one if the buffer, which is writable, has none.
Trail& trail_of(GstBuffer* buffer);

}  // namespace dsv
