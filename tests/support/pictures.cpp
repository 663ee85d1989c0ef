#include "support/pictures.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

#include "gstcxx/introspect.h"

namespace dsv::test {
namespace {

struct Encoding {
  double red = 0.299, blue = 0.114, green, black, luma_range, chroma_range;

  explicit Encoding(const GstVideoInfo& info) {
    if (GST_VIDEO_INFO_IS_YUV(&info))
      gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &red, &blue);
    const bool full = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
    green = 1 - red - blue;
    black = full ? 0 : 16;
    luma_range = full ? 1 : 219.0 / 255;
    chroma_range = full ? 1 : 224.0 / 255;
  }

  cv::Vec3d to_yuv(const cv::Vec3d& rgb) const {
    const double luma = rgb.dot({red, green, blue});
    return {black + luma * luma_range, 128 + chroma_range * (rgb[2] - luma) / (2 - 2 * blue),
            128 + chroma_range * (rgb[0] - luma) / (2 - 2 * red)};
  }

  cv::Vec3d to_rgb(const cv::Vec3d& yuv) const {
    const double luma = (yuv[0] - black) / luma_range;
    const double r = luma + (yuv[2] - 128) / chroma_range * (2 - 2 * red);
    const double b = luma + (yuv[1] - 128) / chroma_range * (2 - 2 * blue);
    return {r, (luma - red * r - blue * b) / green, b};
  }
};

int colour_components(const GstVideoInfo& info) { return GST_VIDEO_INFO_IS_GRAY(&info) ? 1 : 3; }

}  // namespace

const std::vector<std::string>& all_formats() {
  static const std::vector<std::string> kFormats{
      "I420", "YV12", "NV12", "NV21", "YUY2", "UYVY", "Y42B", "Y444", "GRAY8", "RGB",
      "BGR",  "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR"};
  return kFormats;
}

Picture::Picture(const std::string& format, Size size, int padding) {
  gst_video_info_set_format(&info_, gst_video_format_from_string(format.c_str()), size.width,
                            size.height);
  if (padding > 0) {
    info_.size = 0;
    for (guint plane = 0; plane < info_.finfo->n_planes; ++plane) {
      info_.stride[plane] += padding;
      info_.offset[plane] = info_.size;
      info_.size += static_cast<size_t>(info_.stride[plane]) * size.height;
    }
  }
  bytes_.resize(info_.size, 0xA5);
}

Picture::Picture(GstBuffer* buffer, const GstVideoInfo& info)
    : info_(info), bytes_(gst_buffer_get_size(buffer)) {
  gst_buffer_extract(buffer, 0, bytes_.data(), bytes_.size());
  if (const GstVideoMeta* layout = gst_buffer_get_video_meta(buffer)) {
    std::ranges::copy(layout->stride, info_.stride);
    std::ranges::copy(layout->offset, info_.offset);
  }
}

Picture Picture::random(const std::string& format, Size size, int padding, unsigned seed) {
  Picture picture(format, size, padding);
  std::mt19937 generator(seed);
  std::ranges::generate(picture.bytes_, [&] { return static_cast<uint8_t>(generator()); });
  return picture;
}

Picture Picture::flat(const std::string& format, Size size, const cv::Vec3b& rgb) {
  return from_rgb(format, cv::Mat3b(size.height, size.width, rgb));
}

Picture Picture::from_rgb(const std::string& format, const cv::Mat3b& rgb, int padding,
                          const char* colorimetry) {
  Picture picture(format, {rgb.cols, rgb.rows}, padding);
  if (colorimetry != nullptr) picture.set_colorimetry(colorimetry);
  const Encoding encoding(picture.info_);
  const GstVideoFormatInfo& layout = *picture.info_.finfo;
  for (int component = 0; component < colour_components(picture.info_); ++component) {
    const cv::Size block(1 << layout.w_sub[component], 1 << layout.h_sub[component]);
    for (int y = 0; y < rgb.rows; y += block.height) {
      for (int x = 0; x < rgb.cols; x += block.width) {
        cv::Vec3d mean;
        for (int i = 0; i < block.area(); ++i) {
          mean += cv::Vec3d(rgb(std::min(y + i / block.width, rgb.rows - 1),
                                std::min(x + i % block.width, rgb.cols - 1))) /
                  block.area();
        }
        const cv::Vec3d values =
            GST_VIDEO_INFO_IS_RGB(&picture.info_) ? mean : encoding.to_yuv(mean);
        picture.at(component, x, y) = cv::saturate_cast<uint8_t>(values[component]);
      }
    }
  }
  return picture;
}

std::string Picture::caps(int frames_per_second) const {
  GstVideoInfo timed = info_;
  timed.fps_n = frames_per_second;
  return take_string(gst_caps_to_string(CapsRef(gst_video_info_to_caps(&timed)).get()));
}

void Picture::set_colorimetry(const char* name) {
  gst_video_colorimetry_from_string(&info_.colorimetry, name);
}

size_t Picture::index_of(int component, int x, int y) const {
  const GstVideoFormatInfo& format = *info_.finfo;
  const guint plane = format.plane[component];
  return info_.offset[plane] + format.poffset[component] +
         static_cast<size_t>(y >> format.h_sub[component]) * info_.stride[plane] +
         static_cast<size_t>(x >> format.w_sub[component]) * format.pixel_stride[component];
}

uint8_t& Picture::at(int component, int x, int y) { return bytes_.at(index_of(component, x, y)); }
uint8_t Picture::at(int component, int x, int y) const {
  return bytes_.at(index_of(component, x, y));
}

cv::Mat1b Picture::component(int index) const {
  cv::Mat1b samples(info_.height, info_.width);
  for (int y = 0; y < samples.rows; ++y) {
    for (int x = 0; x < samples.cols; ++x) samples(y, x) = at(index, x, y);
  }
  return samples;
}

cv::Mat3d Picture::rgb() const {
  const Encoding encoding(info_);
  const int count = colour_components(info_);
  cv::Mat3d result(info_.height, info_.width);
  for (int y = 0; y < result.rows; ++y) {
    for (int x = 0; x < result.cols; ++x) {
      cv::Vec3d values(at(0, x, y), at(1 % count, x, y), at(2 % count, x, y));
      if (is_yuv()) values = encoding.to_rgb(values);
      for (int channel = 0; channel < 3; ++channel)
        result(y, x)[channel] = std::clamp(values[channel], 0.0, 255.0);
    }
  }
  return result;
}

Frame Picture::view() {
  const GstVideoFormatInfo& format = *info_.finfo;
  const Encoding encoding(info_);
  Frame frame{
      .size = size(),
      .model = is_yuv()                        ? ColourModel::kYuv
               : colour_components(info_) == 1 ? ColourModel::kGray
                                               : ColourModel::kRgb,
      .yuv = {encoding.red, encoding.blue, !GST_VIDEO_INFO_IS_RGB(&info_) && encoding.black == 0},
      .chroma_block = {1 << format.w_sub[1], 1 << format.h_sub[1]}};
  for (int i = 0; i < colour_components(info_); ++i) {
    const auto plane = static_cast<int>(format.plane[i]);
    frame.planes[plane] = {bytes_.data() + info_.offset[plane], info_.stride[plane]};
    frame.components[i] = {plane, static_cast<int>(format.poffset[i]), format.pixel_stride[i]};
  }
  return frame;
}

BufferRef Picture::buffer(int frame_number) const {
  BufferRef result(gst_buffer_new_memdup(bytes_.data(), bytes_.size()));
  GstVideoInfo layout = info_;
  gst_buffer_add_video_meta_full(result.get(), GST_VIDEO_FRAME_FLAG_NONE, layout.finfo->format,
                                 layout.width, layout.height, layout.finfo->n_planes, layout.offset,
                                 layout.stride);
  GST_BUFFER_DURATION(result.get()) = GST_SECOND / 10;
  GST_BUFFER_PTS(result.get()) = (frame_number - 1) * GST_SECOND / 10;
  return result;
}

int distance(const Picture& a, const Picture& b) {
  double largest = 0;
  for (int i = 0; i < colour_components(a.info()); ++i) {
    largest = std::max(largest, cv::norm(a.component(i), b.component(i), cv::NORM_INF));
  }
  return static_cast<int>(largest);
}

double psnr(const cv::Mat& a, const cv::Mat& b) { return cv::PSNR(a, b, 255); }

RgbImage to_image(const cv::Mat3b& rgb) {
  RgbImage image;
  image.reshape({rgb.cols, rgb.rows});
  for (int y = 0; y < rgb.rows; ++y) {
    for (int i = 0; i < 3 * rgb.cols; ++i) image.row(i % 3, y)[i / 3] = rgb(y, i / 3)[i % 3];
  }
  return image;
}

cv::Mat3b to_mat(const RgbImage& image) {
  cv::Mat3b rgb(image.size().height, image.size().width);
  for (int y = 0; y < rgb.rows; ++y) {
    for (int i = 0; i < 3 * rgb.cols; ++i) rgb(y, i / 3)[i % 3] = image.row(i % 3, y)[i / 3];
  }
  return rgb;
}

std::string footage_path() {
  const char* const path = g_getenv("DSV_FOOTAGE");
  return path != nullptr ? path : "/usr/share/doc/opencv-doc/examples/data/vtest.avi";
}

std::vector<cv::Mat3b> footage(int frames) {
  const auto pipeline = sink_floating(gst_parse_launch(
      fmt::format("filesrc location=\"{}\" ! decodebin ! appsink name=out sync=false max-buffers=1",
                  footage_path())
          .c_str(),
      nullptr));
  const ObjectRef<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out"));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  std::vector<cv::Mat3b> pictures;
  while (std::ssize(pictures) < frames) {
    GstSample* pulled = nullptr;
    g_signal_emit_by_name(sink.get(), "try-pull-sample", 20 * GST_SECOND, &pulled);
    const SampleRef sample(pulled);
    if (!sample) break;
    GstVideoInfo info;
    gst_video_info_from_caps(&info, gst_sample_get_caps(pulled));
    Picture(gst_sample_get_buffer(pulled), info).rgb().convertTo(pictures.emplace_back(), CV_8U);
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  if (std::ssize(pictures) < frames)
    throw Error("cannot decode {}; scripts/set-up provides it", footage_path());
  return pictures;
}

void for_each_target(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace dsv::test
