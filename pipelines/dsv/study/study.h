#pragma once

#include "study/plan.h"
#include "study/store.h"

namespace dsv {

struct StudyRequest {
  std::vector<std::string> sources;
  std::vector<std::string> truths;  // One for each source, or none.
  std::vector<std::string> detectors;
  std::vector<std::string> trackers;
  std::string
      recipe;  // Empty for that of the paper on the methods: dvsd for trackers alone, else dsurvd.
  ScoringOptions scoring;
  std::optional<double> fps;
  std::string out;
  int jobs = static_cast<int>(g_get_num_processors());
  double timeout_seconds = 300;
  bool force = false;
};

// Reads and checks all inputs. It decodes each source once, unless the store knows it.
Plan make_plan(const StudyRequest& request, const Store& store);

}  // namespace dsv
