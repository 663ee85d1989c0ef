#pragma once

#include <gst/dsv/dsv.h>

#include "common/trail.h"
#include "common/video.h"

namespace dsv {

// A writable buffer with our metas on it.
struct MarkedFrame {
  GstBuffer* buffer;
  const GstVideoInfo& info;
  GstDsvMeta* meta;
  Trail& trail;

  int number() const { return gst_dsv_meta_get_frame(meta); }
  Size size() const { return size_of(info); }
};

// Gives each frame its source number and size, unless an element before has. Frames are counted;
// timestamps serve only to find the place again after a seek, and to notice gaps.
class Marker {
 public:
  // Takes every event that reaches the sink pad.
  void observe(GstEvent* event);
  MarkedFrame mark(GstPad* sink_pad, GstBuffer* buffer, const GstVideoInfo& info);

  const GstSegment& segment() const { return segment_; }

 private:
  int next_number(const GstBuffer* buffer, const GstVideoInfo& info);

  // `periods` is the time since the frame before, in frames; NaN if unknown.
  void check_for_gap(const GstBuffer* buffer, double periods);

  GstSegment segment_{};
  Size source_size_;
  std::shared_ptr<std::atomic<int>> last_numbered_ = std::make_shared<std::atomic<int>>(0);
  int number_ = 0;
  double first_seconds_ = 0;
  double latest_seconds_ = 0;
  bool steady_rate_ = true;
  bool flushed_ = false;
  bool jumped_ = false;
  bool placed_by_time_ = false;
  std::string lost_because_;
  std::string note_;
};

}  // namespace dsv
