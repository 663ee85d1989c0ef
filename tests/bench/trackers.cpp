// dsvtrack against OpenCV's trackers: in turn, on the same frames, from the same box, on one thread
// each. The ratio is of median CPU times.

#include <hwy/targets.h>

#include <ctime>
#include <opencv2/imgproc.hpp>
#include <opencv2/tracking.hpp>
#include <opencv2/tracking/tracking_legacy.hpp>

#include "support/tracking.h"

namespace dsv::test {
namespace {

constexpr Size kPets{768, 576};
constexpr Box kWalker{499, 158, 31, 75};  // On the first frame.
constexpr int kFrames = 40;

struct Race {
  std::string tracker;
  std::string peer_name;
  std::function<cv::Ptr<cv::legacy::Tracker>()> peer;
  double target;
};

class Laps {
 public:
  void time(const std::function<void()>& work) {
    const std::clock_t start = std::clock();
    work();
    laps_.push_back(1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  double first() const { return laps_.front(); }
  double median() const {
    auto sorted = laps_;
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
  }

 private:
  std::vector<double> laps_;  // In milliseconds.
};

void run(const Race& race, Size size, const std::vector<cv::Mat3b>& originals) {
  const Box first = rescale({kWalker}, kPets, size).front();
  const Harness harness(
      fmt::format("dsvtrack tracker={} threads=1 {}", race.tracker, box_property(first)),
      Picture("BGR", size).caps());
  const auto peer = race.peer();
  cv::Rect2d box(first.x, first.y, first.width, first.height);
  Laps ours;
  Laps theirs;
  for (int i = 0; i < std::ssize(originals); ++i) {
    cv::Mat3b frame;
    cv::resize(originals[i], frame, {size.width, size.height});
    BufferRef buffer = Picture::from_rgb("BGR", frame).buffer(i + 1);
    ours.time([&] {
      if (harness.push(std::move(buffer)) != GST_FLOW_OK) throw Error("{}", harness.error());
    });
    harness.pull();
    cv::cvtColor(frame, frame, cv::COLOR_RGB2BGR);
    theirs.time([&] { i == 0 ? peer->init(frame, box) : peer->update(frame, box); });
  }
  const double ratio = theirs.median() / ours.median();
  fmt::print("{}:{}/{}: start {:.3g} ms, median {:.3g} ms, peer {:.3g} ms: {:.1f}x", race.tracker,
             race.peer_name, size.text(), ours.first(), ours.median(), theirs.median(), ratio);
  if (size == kPets)
    fmt::print(", target {}x {}", race.target, ratio >= race.target ? "met" : "MISSED");
  fmt::print("\n");
}

}  // namespace
}  // namespace dsv::test

int main(int argc, char** argv) {
  using namespace dsv::test;
  gst_init(nullptr, nullptr);
  cv::setNumThreads(1);
  if (argc == 2 && std::string_view(argv[1]) == "--without-avx512")
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX3 | HWY_AVX3_DL));
  const std::vector<cv::Mat3b> originals = footage(kFrames);
  for (const dsv::Size size : {kPets, dsv::Size{320, 240}, dsv::Size{1920, 1080}}) {
    run({"tld", "cv::legacy::TrackerTLD", [] { return cv::legacy::TrackerTLD::create(); }, 6}, size,
        originals);
    run({"struck", "cv::legacy::TrackerMIL", [] { return cv::legacy::TrackerMIL::create(); }, 5},
        size, originals);
  }
}
