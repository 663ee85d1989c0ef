// The heap that a tracker holds over an hour at 25 frames a second. The target's looks and those of
// its surroundings keep changing, so that there is always something to learn.

#include <malloc.h>

#include <opencv2/imgproc.hpp>

#include "support/tracking.h"

namespace dsv::test {
namespace {

constexpr int kFramesInMinute = 25 * 60;

double heap_megabytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

void run(const std::string& tracker, int minutes) {
  constexpr int kFramesInFade = 25;
  const cv::Size size(160, 120);
  Picture picture("GRAY8", {size.width, size.height});
  const Frame::Plane plane = picture.view().planes[0];
  const cv::Mat1b pixels(size.height, size.width, plane.data, plane.stride);
  const Harness harness(fmt::format("dsvtrack tracker={} box=60,40,40,40", tracker),
                        picture.caps());
  cv::Mat1b from;
  cv::Mat1b to = texture(size, 3, 1);
  const cv::Mat1b lasting = to.clone();
  fmt::print("{}, MB after minute", tracker);
  int followed = 0;
  for (int frame = 0; frame < minutes * kFramesInMinute; ++frame) {
    if (frame % kFramesInFade == 0) from = std::exchange(to, texture(size, 3, frame + 2));
    const double share = static_cast<double>(frame % kFramesInFade) / kFramesInFade;
    cv::addWeighted(from, 1 - share, to, share, 0, pixels);
    cv::addWeighted(lasting, 0.4, pixels, 0.6, 0, pixels);
    followed += track_frame(harness, picture, frame + 1).boxes.empty() ? 0 : 1;
    const int minute = (frame + 1) / kFramesInMinute;
    if ((frame + 1) % kFramesInMinute == 0 && (minute == 1 || minute % 10 == 0))
      fmt::print(" {}: {:.2f};", minute, heap_megabytes());
  }
  fmt::print(" a box on {} frames\n", followed);
}

}  // namespace
}  // namespace dsv::test

int main(int argc, char** argv) {
  gst_init(nullptr, nullptr);
  if (argc == 3) {
    dsv::test::run(argv[1], dsv::parse_integer(argv[2]).value_or(0));
  } else {
    for (const char* tracker : {"tld", "struck"}) dsv::test::run(tracker, 60);
  }
}
