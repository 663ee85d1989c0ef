#include "support/tracking.h"

#include <fstream>
#include <opencv2/imgproc.hpp>
#include <sstream>

namespace dsv::test {
namespace {

std::vector<Picture> decode(const std::string& source) {
  const ObjectRef<GstElement> pipeline(gst_parse_launch(
      (source + " ! videoconvert ! video/x-raw,format=RGB ! appsink name=out sync=false").c_str(),
      nullptr));
  const ObjectRef<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out"));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  std::vector<Picture> frames;
  for (;;) {
    GstSample* sample = nullptr;
    g_signal_emit_by_name(sink.get(), "try-pull-sample", 30 * GST_SECOND, &sample);
    if (sample == nullptr) break;
    GstVideoInfo info;
    gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
    frames.emplace_back(gst_sample_get_buffer(sample), info);
    gst_sample_unref(sample);
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return frames;
}

}  // namespace

fs::path data_path(const std::string& name) {
  const char* const folder = g_getenv("DSV_DATA");
  return fs::path(folder != nullptr ? folder : "../shared/data") / name;
}

std::vector<std::optional<Box>> read_trajectory(const fs::path& path, bool corners) {
  std::vector<std::optional<Box>> boxes;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    Box box;
    const bool seen =
        !(std::istringstream(line) >> box.x >> box.y >> box.width >> box.height).fail();
    if (corners) box = {box.x, box.y, box.width - box.x + 1, box.height - box.y + 1};
    boxes.push_back(seen ? std::optional(box) : std::nullopt);
  }
  return boxes;
}

std::optional<Sequence> Sequence::load(const std::string& name) {
  const fs::path folder = data_path(name);
  if (!fs::exists(folder)) return std::nullopt;
  if (name.starts_with("otb")) {
    const int first = fs::exists(folder / "img/0001.jpg") ? 1 : 300;
    return Sequence{decode(fmt::format("multifilesrc location={}/img/%04d.jpg index={} ! jpegdec",
                                       folder.string(), first)),
                    read_trajectory(folder / "groundtruth_rect.txt")};
  }
  const fs::path video = folder / (name.substr(name.find('_') + 1) + ".mpg");
  Sequence sequence{decode(fmt::format("filesrc location={} ! decodebin", video.string())),
                    read_trajectory(folder / "gt.txt", true)};
  sequence.truth.resize(sequence.frames.size());
  return sequence;
}

Tracked track_frame(const Harness& harness, const Picture& picture, int frame_number) {
  harness.push(picture.buffer(frame_number));
  const BufferRef output = harness.pull();
  if (!output) throw Error("{}", harness.error());
  const GstDsvMeta* const meta = gst_buffer_get_dsv_meta(output.get());
  guint count = 0;
  const GstDsvTarget* const targets = gst_dsv_meta_get_targets(meta, &count);
  return {get_boxes(meta, GST_DSV_LIST_TRACKS), {targets, targets + count}};
}

std::vector<Tracked> track(const std::string& fragment, const std::vector<Picture>& frames) {
  const Harness harness(fragment, frames.front().caps());
  std::vector<Tracked> all;
  all.reserve(frames.size());
  for (const Picture& frame : frames)
    all.push_back(track_frame(harness, frame, static_cast<int>(all.size()) + 1));
  return all;
}

double mean_overlap(const std::vector<Tracked>& tracked,
                    const std::vector<std::optional<Box>>& truth) {
  double sum = 0;
  int count = 0;
  for (size_t i = 0; i < tracked.size(); ++i) {
    if (!truth.at(i)) continue;
    ++count;
    if (!tracked[i].boxes.empty()) sum += intersection_over_union(tracked[i].boxes[0], *truth[i]);
  }
  return sum / count;
}

cv::Mat1b texture(cv::Size size, double sigma, int seed) {
  cv::Mat1f noise(size);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 1);
  cv::GaussianBlur(noise, noise, {}, sigma);
  cv::Mat1b levels;
  cv::normalize(noise, levels, 0, 255, cv::NORM_MINMAX, CV_8U);
  return levels;
}

Picture staged(const cv::Rect& target, const std::string& format, Size size) {
  cv::Mat1b grey = texture({size.width, size.height}, 3, 1) / 2 + 64;
  cv::Mat1b look;
  cv::resize(texture({40, 48}, 3, 2), look, target.size());
  const cv::Rect seen = target & cv::Rect({}, grey.size());
  if (!seen.empty()) look(seen - target.tl()).copyTo(grey(seen));
  cv::Mat3b rgb;
  cv::cvtColor(grey, rgb, cv::COLOR_GRAY2RGB);
  return Picture::from_rgb(format, rgb);
}

Box box_of(const cv::Rect& rectangle) {
  const cv::Rect2f plain = rectangle;
  return {plain.x, plain.y, plain.width, plain.height};
}

std::string box_property(const Box& box) {
  return fmt::format("box=\"{},{},{},{}\"", box.x, box.y, box.width, box.height);
}

}  // namespace dsv::test
