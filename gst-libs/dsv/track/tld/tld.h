#pragma once

#include "dsv/track/tracker.h"

namespace dsv::tld {

// Kalal, Mikolajczyk and Matas, "Tracking-Learning-Detection", 2012.
std::unique_ptr<Tracker> make_tracker(const TrackerStart& start);

}  // namespace dsv::tld
