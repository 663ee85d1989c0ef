#pragma once

#include <gst/dsv/dsv.h>

#include "gstcxx/meta_boxes.h"
#include "support/harness.h"

namespace dsv::test {

// A public sequence with one target, under ../shared/data.
struct Sequence {
  std::vector<Picture> frames;
  std::vector<std::optional<Box>> truth;

  // Nothing where the data is missing.
  static std::optional<Sequence> load(const std::string& name);
};

fs::path data_path(const std::string& name);
// OTB's rows, or with `corners` TLD's.
std::vector<std::optional<Box>> read_trajectory(const fs::path& path, bool corners = false);

// What dsvtrack has put on a frame.
struct Tracked {
  Boxes boxes;
  std::vector<GstDsvTarget> targets;
};

// Throws the element's error if no frame comes out.
Tracked track_frame(const Harness& harness, const Picture& picture, int frame_number);
std::vector<Tracked> track(const std::string& fragment, const std::vector<Picture>& frames);

// Over the frames that have a true box. A lost one counts as 0.
double mean_overlap(const std::vector<Tracked>& tracked,
                    const std::vector<std::optional<Box>>& truth);

// A textured target on a smooth, random background, which is the same each time. The target may be
// partly or wholly off the frame.
Picture staged(const cv::Rect& target, const std::string& format = "RGB", Size size = {192, 144});
Box box_of(const cv::Rect& rectangle);
cv::Mat1b texture(cv::Size size, double sigma, int seed);

// As dsvtrack takes it.
std::string box_property(const Box& box);

}  // namespace dsv::test
