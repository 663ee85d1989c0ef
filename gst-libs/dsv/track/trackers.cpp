#include <array>

#include "dsv/support/lookup.h"
#include "dsv/track/opencv/opencv.h"
#include "dsv/track/struck/struck.h"
#include "dsv/track/tld/tld.h"
#include "dsv/track/tracker.h"

namespace dsv {
namespace {

using enum opencv::Algorithm;

template <opencv::Algorithm kAlgorithm>
constexpr TrackerKind of_opencv(std::string_view name, std::string_view description) {
  // MIL never returns from a box of 4x4.
  constexpr int kSmallestSide = 8;
  return {name, description, opencv::make_tracker<kAlgorithm>, kSmallestSide, opencv::kModule};
}

}  // namespace

std::span<const TrackerKind> tracker_kinds() {
  static constexpr std::array kKinds{
      TrackerKind{"struck", "Hare, Saffari and Torr's structured SVM; the box keeps its size",
                  struck::make_tracker},
      TrackerKind{"tld", "Kalal's tracking, learning and detection; finds a lost target again",
                  tld::make_tracker},
      of_opencv<kKcf>("kcf", "OpenCV's kernelised correlation filter"),
      of_opencv<kCsrt>("csrt", "OpenCV's correlation filter with channel and spatial reliability"),
      of_opencv<kMil>("mil", "OpenCV's multiple-instance learning"),
      of_opencv<kMosse>("mosse", "OpenCV's MOSSE correlation filter"),
      of_opencv<kMedianFlow>("medianflow", "OpenCV's median flow"),
      TrackerKind{"bytetrack", "Zhang and others' ByteTrack: everyone that a detector finds"},
  };
  return kKinds;
}

const TrackerKind& find_tracker(std::string_view name) {
  return find_by_name(tracker_kinds(), name, "tracker");
}

}  // namespace dsv
