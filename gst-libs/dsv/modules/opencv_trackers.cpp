#include <cstdlib>
#include <opencv2/tracking.hpp>
#include <opencv2/tracking/tracking_legacy.hpp>

#include "dsv/track/opencv/opencv.h"

namespace dsv::opencv {
namespace {

struct BgrView {
  cv::Mat image;

  void make(Scene& scene, Size size) {
    const auto rgb = scene.view<RgbView>(size);
    const auto plane = [&](int channel) {
      return cv::Mat(size.height, size.width, CV_8U, rgb->image.row(channel, 0),
                     3 * rgb->image.pitch());
    };
    // A tracker of OpenCV's may still hold the last picture.
    image.release();
    cv::merge(std::vector{plane(2), plane(1), plane(0)}, image);
  }
};

// Lends OpenCV a generator in place of this thread's own.
class ThreadRandom {
 public:
  explicit ThreadRandom(cv::RNG& ours) : ours_(ours) { std::swap(ours_, cv::theRNG()); }
  ThreadRandom(const ThreadRandom&) = delete;
  ThreadRandom& operator=(const ThreadRandom&) = delete;
  ~ThreadRandom() { std::swap(ours_, cv::theRNG()); }

 private:
  cv::RNG& ours_;
};

// The same for rand(), which MIL draws its features from as it starts. The process's own sequence
// goes on afterwards from where it was.
class ProcessRandom {
 public:
  // To initstate(), 0 is the same seed as 1.
  explicit ProcessRandom(uint32_t seed) : hosts_(initstate(seed + 1, state(), sizeof state_)) {}
  ProcessRandom(const ProcessRandom&) = delete;
  ProcessRandom& operator=(const ProcessRandom&) = delete;
  ~ProcessRandom() { setstate(hosts_); }

 private:
  char* state() { return reinterpret_cast<char*>(state_.data()); }

  std::array<int32_t, 32> state_{};
  char* hosts_;
};

// OpenCV has two kinds of tracker, for boxes of whole pixels and of any. Both report by exceptions
// the boxes that they cannot work with.
template <class Inner, class Rect>
class Guarded : public Tracker {
 public:
  Guarded(cv::Ptr<Inner> inner, const TrackerStart& start)
      : inner_(std::move(inner)), size_(start.scene.frame().size), random_(start.seed + 1) {
    const auto first = start.scene.view<BgrView>(size_);
    const Rect box = cv::Rect2d(start.box.x, start.box.y, start.box.width, start.box.height);
    const ThreadRandom lent(random_);
    inner_->init(first->image, box & Rect(0, 0, size_.width, size_.height));
  }

  std::optional<Box> follow(Scene& scene) override {
    if (!inner_) return std::nullopt;
    const auto frame = scene.view<BgrView>(size_);
    // MIL would claim to find its target there, and learn from it.
    if (is_blank(frame->image)) return std::nullopt;
    Rect found;
    try {
      const ThreadRandom lent(random_);
      if (!inner_->update(frame->image, found)) return std::nullopt;
    } catch (const cv::Exception&) {
      found = {};
    }
    const cv::Rect2f plain = found;
    const Box box{plain.x, plain.y, plain.width, plain.height};
    if (is_plausible(box, size_)) return box;
    // None of them comes back from there, and some would not survive another frame.
    inner_.reset();
    return std::nullopt;
  }

 private:
  static bool is_blank(const cv::Mat3b& image) {
    return std::all_of(image.begin(), image.end(),
                       [first = image(0, 0)](const cv::Vec3b& pixel) { return pixel == first; });
  }

  cv::Ptr<Inner> inner_;
  Size size_;
  cv::RNG random_;
};

// Besides rand(), OpenCV's MIL shares static vectors among its instances, so they take turns.
class Mil : public Guarded<cv::Tracker, cv::Rect> {
 public:
  static Tracker* make(const TrackerStart& start) {
    const std::scoped_lock lock(mutex_);
    const ProcessRandom lent(start.seed);
    return new Mil(cv::TrackerMIL::create(), start);
  }

  std::optional<Box> follow(Scene& scene) override {
    const std::scoped_lock lock(mutex_);
    return Guarded::follow(scene);
  }

 private:
  using Guarded::Guarded;

  static inline std::mutex mutex_;
};

Tracker* start_tracker(Algorithm algorithm, const TrackerStart& start) {
  using Current = Guarded<cv::Tracker, cv::Rect>;
  using Legacy = Guarded<cv::legacy::Tracker, cv::Rect2d>;
  switch (algorithm) {
    case Algorithm::kKcf:
      return new Current(cv::TrackerKCF::create(), start);
    case Algorithm::kCsrt:
      return new Current(cv::TrackerCSRT::create(), start);
    case Algorithm::kMil:
      return Mil::make(start);
    case Algorithm::kMosse:
      return new Legacy(cv::legacy::TrackerMOSSE::create(), start);
    case Algorithm::kMedianFlow:
      return new Legacy(cv::legacy::TrackerMedianFlow::create(), start);
  }
  return nullptr;
}

}  // namespace

Tracker* dsv_start_tracker(Algorithm algorithm, const TrackerStart& start) {
  try {
    return start_tracker(algorithm, start);
  } catch (const cv::Exception&) {
    return nullptr;
  }
}

}  // namespace dsv::opencv
