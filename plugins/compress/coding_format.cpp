#include "compress/coding_format.h"

#include <cstring>

#include "dsv/image/convert.h"

namespace dsv {
namespace {

void fill_margins(const Frame& frame, Size whole) {
  for (int plane = 0; plane < 3; ++plane) {
    const auto shrink = [&](int side) { return plane == 0 ? side : (side + 1) / 2; };
    const int width = shrink(frame.size.width);
    const int height = shrink(frame.size.height);
    for (int y = 0; y < shrink(whole.height); ++y) {
      uint8_t* const row = frame.row(plane, y);
      if (y >= height) std::memcpy(row, frame.row(plane, height - 1), width);
      std::memset(row + width, row[width - 1], shrink(whole.width) - width);
    }
  }
}

}  // namespace

CodingFormat::CodingFormat(const GstVideoInfo& stream, int least_side) : stream_(stream) {
  const auto side = [&](int length) { return std::max(round_up(length, 2), least_side); };
  gst_video_info_set_format(&coded_, GST_VIDEO_FORMAT_I420, side(stream.width),
                            side(stream.height));
  if (GST_VIDEO_INFO_IS_GRAY(&stream)) {
    coded_.colorimetry.range = stream.colorimetry.range;
  } else {
    coded_.colorimetry = yuv_colorimetry(stream);
  }
  if (GST_VIDEO_INFO_IS_YUV(&stream)) coded_.chroma_site = stream.chroma_site;
  constexpr int kRateIfUnknown = 25;
  coded_.fps_n = stream.fps_n > 0 ? stream.fps_n : kRateIfUnknown;
  coded_.fps_d = stream.fps_n > 0 ? stream.fps_d : 1;

  visible_ = coded_;
  visible_.width = stream_.width;
  visible_.height = stream_.height;
}

// GstVideoConverter would add a bias of its own to RGB, and crashes on the smallest frames.
BufferRef CodingFormat::to_coded(GstBuffer* frame) {
  BufferRef coded(gst_buffer_new_allocate(nullptr, coded_.size, nullptr));
  const MappedFrame from(frame, stream_, GST_MAP_READ);
  const MappedFrame to(coded.get(), visible_, GST_MAP_WRITE);
  convert(from.view(), to.view(), rgb_);
  fill_margins(to.view(), size_of(coded_));
  return coded;
}

void CodingFormat::from_coded(GstBuffer* decoded, GstBuffer* empty) {
  gst_buffer_append_memory(empty, gst_allocator_alloc(nullptr, stream_.size, nullptr));
  const MappedFrame from(decoded, visible_, GST_MAP_READ);
  const MappedFrame to(empty, stream_, GST_MAP_WRITE);
  convert(from.view(), to.view(), rgb_);
}

}  // namespace dsv
