#pragma once

#include <gst/video/video.h>

#include "dsv/image/frame.h"
#include "dsv/image/transfer.h"

namespace dsv {

#define DSV_VIDEO_CAPS(formats)             \
  "video/x-raw, format = (string) " formats \
  ", width = (int) [ 1, max ], height = (int) [ 1, max ], framerate = (fraction) [ 0, max ]"

// Every layout that a Frame can describe.
inline constexpr const char* kPixelCaps = DSV_VIDEO_CAPS(
    "{ I420, YV12, NV12, NV21, YUY2, UYVY, Y42B, Y444, GRAY8, RGB, BGR, RGBx, BGRx, "
    "xRGB, xBGR, RGBA, BGRA, ARGB, ABGR }");

inline Size size_of(const GstVideoInfo& info) { return {info.width, info.height}; }

// Throws for a frame past the size limit.
GstVideoInfo video_info(const GstCaps* caps);

// How YUV of this stream is encoded; for RGB, how GStreamer would encode a picture of its size.
GstVideoColorimetry yuv_colorimetry(const GstVideoInfo& info);

// The curve that the pad's caps name, else sRGB.
const Transfer& transfer_on(GstPad* pad);

class MappedFrame {
 public:
  // Throws if the buffer cannot be mapped, so that no frame passes by untouched.
  MappedFrame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame() { gst_video_frame_unmap(&mapping_); }

  Frame view() const;
  GstVideoFrame* gst() { return &mapping_; }

 private:
  GstVideoFrame mapping_{};
};

}  // namespace dsv
