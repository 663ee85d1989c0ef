#include "common/marker.h"

#include <cmath>

#include "gstcxx/meta_boxes.h"

namespace dsv {
namespace {

// NaN where the stream does not say.
double start_seconds(const GstSegment& segment, const GstBuffer* buffer, double frame_rate) {
  if (segment.format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID(buffer)) return NAN;
  guint64 magnitude = 0;
  const int sign = gst_segment_to_stream_time_full(&segment, GST_FORMAT_TIME,
                                                   GST_BUFFER_PTS(buffer), &magnitude);
  double seconds = sign * static_cast<double>(magnitude) / GST_SECOND;
  // A seek into the middle of a frame cuts off that frame's beginning.
  if (GST_BUFFER_PTS(buffer) == segment.start && GST_BUFFER_DURATION_IS_VALID(buffer) &&
      frame_rate > 0) {
    seconds -= std::max(
        0.0, 1 / frame_rate - static_cast<double>(GST_BUFFER_DURATION(buffer)) / GST_SECOND);
  }
  return seconds;
}

}  // namespace

void Marker::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) flushed_ = jumped_ = true;
  if (GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT) return;
  const GstSegment before = segment_;
  gst_event_copy_segment(event, &segment_);
  jumped_ = jumped_ || segment_.time != before.time || segment_.base != before.base;
}

int Marker::next_number(const GstBuffer* buffer, const GstVideoInfo& info) {
  const double rate = info.fps_n > 0 ? static_cast<double>(info.fps_n) / info.fps_d : NAN;
  const double seconds = start_seconds(segment_, buffer, rate);
  const double periods = (seconds - std::exchange(latest_seconds_, seconds)) * rate;
  const bool jumped = std::exchange(jumped_, false);
  if (segment_.rate < 0 || (segment_.flags & GST_SEGMENT_FLAG_TRICKMODE) != 0) {
    lost_because_ = "a seek plays backwards or leaves frames out";
  }
  if (number_ == 0) {
    first_seconds_ = seconds;
    // Without the flush, it is only a container whose clock does not start at 0.
    if (flushed_ && segment_.format == GST_FORMAT_TIME && segment_.time > 0) {
      lost_because_ = "a seek came before the first frame, whose time is therefore unknown";
    }
    return number_ = 1;
  }
  if (jumped && (segment_.time == 0 || seconds <= first_seconds_)) {
    placed_by_time_ = false;
    return number_ = 1;
  }

  const double by_time = std::round((seconds - first_seconds_) * rate) + 1;
  if (jumped) {
    placed_by_time_ = true;
    if (by_time > *last_numbered_ + 1) {
      note_ =
          "after a seek, frames were numbered by their time, which is right only if the frame rate "
          "is steady";
    }
  } else {
    check_for_gap(buffer, periods);
  }
  number_ = jumped && by_time >= 1 && by_time <= kMaxFrameNumber ? static_cast<int>(by_time)
                                                                 : number_ + 1;
  if (by_time != number_) steady_rate_ = false;
  if (placed_by_time_ && !steady_rate_)
    lost_because_ = "a seek lost count in video with no steady frame rate";
  return number_;
}

void Marker::check_for_gap(const GstBuffer* buffer, double periods) {
  constexpr double kGap = 1.5;
  if (periods < kGap) return;
  // A decoder may mark the frame after those that it gave up. Its timestamps do not always say how
  // many.
  if (GST_BUFFER_IS_DISCONT(buffer)) {
    if (lost_because_.empty())
      lost_because_ = fmt::format("frames after frame {} were lost in decoding", number_);
  } else if (steady_rate_ && periods >= kGap) {
    note_ = fmt::format(
        "timestamps skip {:.0f} frames after frame {}. Frames are counted, which is right if the "
        "recording has that gap, and wrong if the decoder lost them",
        periods - 1, number_);
  }
}

MarkedFrame Marker::mark(GstPad* sink_pad, GstBuffer* buffer, const GstVideoInfo& info) {
  GstDsvMeta* meta = gst_buffer_get_dsv_meta(buffer);
  Trail& trail = trail_of(buffer);
  if (meta != nullptr && !source_size(meta).empty()) return {buffer, info, meta, trail};

  Upstream upstream = walk_upstream(sink_pad);
  // One size serves a whole stream, as it does its labels.
  if (source_size_.empty()) source_size_ = upstream.source_size;
  if (meta == nullptr) {
    const int number = next_number(buffer, info);
    meta = gst_buffer_add_dsv_meta(buffer, number, 0, 0);
    *last_numbered_ = std::max(last_numbered_->load(), number);
    trail.last_numbered = last_numbered_;
    trail.numbering_doubts = std::move(upstream.numbering_doubts);
    if (!lost_because_.empty()) {
      trail.numbering_doubts.push_back({Doubt::Kind::kLosesPlace, "count", "count", lost_because_});
    }
    trail.numbering_note = note_;
  }
  // Frames that are numbered before they are decoded get their size from a later element.
  if (!source_size_.empty())
    gst_dsv_meta_set_source_size(meta, source_size_.width, source_size_.height);
  return {buffer, info, meta, trail};
}

}  // namespace dsv
