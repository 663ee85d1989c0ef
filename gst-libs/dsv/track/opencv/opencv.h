#pragma once

#include "dsv/support/module.h"
#include "dsv/track/tracker.h"

namespace dsv::opencv {

inline constexpr std::string_view kModule = "opencv-trackers";

enum class Algorithm { kKcf, kCsrt, kMil, kMosse, kMedianFlow };

// Null if OpenCV refuses the box.
DSV_MODULE_ENTRY Tracker* dsv_start_tracker(Algorithm algorithm, const TrackerStart& start);

template <Algorithm kAlgorithm>
std::unique_ptr<Tracker> make_tracker(const TrackerStart& start) {
  static const auto entry =
      Module::require(kModule).entry<decltype(dsv_start_tracker)>("dsv_start_tracker");
  return std::unique_ptr<Tracker>(entry(kAlgorithm, start));
}

}  // namespace dsv::opencv
