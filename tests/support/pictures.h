#pragma once

#include <gst/video/video.h>

#include <functional>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "dsv/image/rgb_image.h"
#include "gstcxx/refs.h"

namespace dsv::test {

// The formats that the elements take.
const std::vector<std::string>& all_formats();

// A frame in any GStreamer format, reached sample by sample in plain scalar code.
class Picture {
 public:
  // Each row is followed by `padding` more bytes than GStreamer would give it.
  Picture(const std::string& format, Size size, int padding = 0);
  // Copies a buffer's pixels.
  Picture(GstBuffer* buffer, const GstVideoInfo& info);

  static Picture random(const std::string& format, Size size, int padding = 0, unsigned seed = 1);
  static Picture flat(const std::string& format, Size size, const cv::Vec3b& rgb);
  // By the definition of BT.601 or BT.709, with chroma averaged over its block.
  static Picture from_rgb(const std::string& format, const cv::Mat3b& rgb, int padding = 0,
                          const char* colorimetry = nullptr);

  const GstVideoInfo& info() const { return info_; }
  Size size() const { return {info_.width, info_.height}; }
  bool is_yuv() const { return GST_VIDEO_INFO_IS_YUV(&info_); }
  std::string caps(int frames_per_second = 10) const;
  void set_colorimetry(const char* name);

  // At a pixel's position, whatever the subsampling.
  uint8_t& at(int component, int x, int y);
  uint8_t at(int component, int x, int y) const;
  cv::Mat1b component(int index) const;
  // Clipped but not rounded, by the same definition.
  cv::Mat3d rgb() const;
  const std::vector<uint8_t>& bytes() const { return bytes_; }

  Frame view();
  // With a video meta for the strides, and the timestamp of this frame of a 10 frames/s stream.
  BufferRef buffer(int frame_number = 1) const;

 private:
  size_t index_of(int component, int x, int y) const;

  GstVideoInfo info_{};
  std::vector<uint8_t> bytes_;
};

// The largest difference in any sample.
int distance(const Picture& a, const Picture& b);
double psnr(const cv::Mat& a, const cv::Mat& b);

RgbImage to_image(const cv::Mat3b& rgb);
cv::Mat3b to_mat(const RgbImage& image);

// The first frames of the PETS footage, as RGB.
std::vector<cv::Mat3b> footage(int frames);
std::string footage_path();

// Runs `check` once for each instruction set that Highway can use on this CPU.
void for_each_target(const std::function<void()>& check);

}  // namespace dsv::test
