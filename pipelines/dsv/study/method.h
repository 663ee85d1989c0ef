#pragma once

#include <span>

#include "study/provenance.h"
#include "study/task.h"

namespace dsv {

struct Method {
  std::string name;
  std::string spec;  // Without passwords.
  Task task = Task::kDetection;
  Launch detector;
  Launch tracker;
  std::string detector_name;  // Of the method that is its detector alone, if it tracks many.
  std::optional<int> target;  // The one person whom it follows, if its spec names one.
  bool has_box = false;       // Whether its spec gives the first box.
  Provenance provenance;
  Json identity;                 // All that decides its boxes, and no path of a model.
  bool foreign = false;          // A fragment or a program, which is the user's code.
  bool can_skip_frames = false;  // Whether its detector takes an interval.
  int copies = 0;                // The most that may run at once; 0 for no limit.
  double patience_seconds = 0;   // How long it may take over a frame before it gives up by itself.

  bool needs_own_job() const { return foreign || copies > 0; }
};

// A method is called by its name= if it has one, else by its kind, or by its whole spec if that
// kind runs more than once. A tracker of many targets runs behind each detector, as
// DETECTOR+TRACKER; if there is none, behind hog.
std::vector<Method> parse_methods(std::vector<std::string> detectors,
                                  std::span<const std::string> trackers, double timeout_seconds);

}  // namespace dsv
