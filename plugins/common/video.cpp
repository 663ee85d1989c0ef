#include "common/video.h"

#include <map>
#include <mutex>

#include "gstcxx/refs.h"

namespace dsv {

GstVideoInfo video_info(const GstCaps* caps) {
  GstVideoInfo info;
  if (gst_video_info_from_caps(&info, caps) == FALSE) throw Error("the caps describe no video");
  if (std::max(info.width, info.height) > kMaxFrameSide) {
    throw Error("a {} frame is past the limit of {} a side", size_of(info).text(), kMaxFrameSide);
  }
  return info;
}

GstVideoColorimetry yuv_colorimetry(const GstVideoInfo& info) {
  if (!GST_VIDEO_INFO_IS_RGB(&info)) return info.colorimetry;
  GstVideoInfo yuv;
  gst_video_info_set_format(&yuv, GST_VIDEO_FORMAT_I420, info.width, info.height);
  return yuv.colorimetry;
}

const Transfer& transfer_on(GstPad* pad) {
  // A GstVideoInfo would not do: where the caps are silent, it guesses from the size.
  const CapsRef caps(gst_pad_get_current_caps(pad));
  const gchar* const name =
      caps ? gst_structure_get_string(gst_caps_get_structure(caps.get(), 0), "colorimetry")
           : nullptr;
  GstVideoColorimetry colorimetry{};
  gst_video_colorimetry_from_string(&colorimetry, name);
  const GstVideoTransferFunction curve = colorimetry.transfer;
  if (curve == GST_VIDEO_TRANSFER_UNKNOWN || curve == GST_VIDEO_TRANSFER_SRGB) {
    return Transfer::srgb();
  }
  static std::mutex mutex;
  static std::map<GstVideoTransferFunction, Transfer> known;
  const std::scoped_lock lock(mutex);
  const auto decode = [&](double value) {
    return gst_video_transfer_function_decode(curve, value);
  };
  return known.try_emplace(curve, decode).first->second;
}

MappedFrame::MappedFrame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access) {
  const auto flags = static_cast<GstMapFlags>(int{access} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  const GstVideoMeta* const layout = gst_buffer_get_video_meta(buffer);
  const bool fits = layout != nullptr ? layout->format == info.finfo->format &&
                                            static_cast<int>(layout->width) >= info.width &&
                                            static_cast<int>(layout->height) >= info.height
                                      : gst_buffer_get_size(buffer) >= info.size;
  if (!fits || gst_video_frame_map(&mapping_, &info, buffer, flags) == FALSE) {
    throw Error("cannot map a buffer of {} bytes as a {} {} frame", gst_buffer_get_size(buffer),
                size_of(info).text(), info.finfo->name);
  }
  // Mapping takes the size from the meta, which may include a decoder's padding.
  mapping_.info.width = info.width;
  mapping_.info.height = info.height;
}

Frame MappedFrame::view() const {
  const GstVideoInfo& info = mapping_.info;
  const GstVideoFormatInfo& format = *info.finfo;
  Frame frame{.size = size_of(info)};
  if (GST_VIDEO_INFO_IS_GRAY(&info)) frame.model = ColourModel::kGray;
  if (GST_VIDEO_INFO_IS_YUV(&info)) {
    frame.model = ColourModel::kYuv;
    frame.chroma_block = {1 << format.w_sub[1], 1 << format.h_sub[1]};
  }

  const GstVideoColorimetry colorimetry = yuv_colorimetry(info);
  frame.yuv.full_range = colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  double red = 0;
  double blue = 0;
  if (gst_video_color_matrix_get_Kr_Kb(colorimetry.matrix, &red, &blue) != FALSE) {
    frame.yuv.red_weight = red;
    frame.yuv.blue_weight = blue;
  }

  for (guint plane = 0; plane < format.n_planes; ++plane) {
    frame.planes[plane] = {static_cast<uint8_t*>(mapping_.data[plane]), info.stride[plane]};
  }
  for (int i = 0; i < frame.component_count(); ++i) {
    frame.components[i] = {static_cast<int>(format.plane[i]), static_cast<int>(format.poffset[i]),
                           format.pixel_stride[i]};
  }
  return frame;
}

}  // namespace dsv
