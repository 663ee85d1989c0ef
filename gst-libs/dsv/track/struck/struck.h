#pragma once

#include "dsv/track/tracker.h"

namespace dsv::struck {

// Hare, Saffari and Torr, "Struck: Structured Output Tracking with Kernels", 2011.
std::unique_ptr<Tracker> make_tracker(const TrackerStart& start);

}  // namespace dsv::struck
