#pragma once

#include <functional>
#include <map>

#include "study/plan.h"
#include "study/store.h"

namespace dsv {

struct StudyRequest {
  std::vector<std::string> sources;
  std::vector<std::string> truths;  // One for each source, or none.
  std::vector<std::string> detectors;
  std::string recipe = "dsurvd";
  ScoringOptions scoring;
  std::optional<double> fps;
  std::string out;
  int jobs = static_cast<int>(g_get_num_processors());
  double timeout_seconds = 300;
  bool force = false;
};

// Reads and checks all inputs. It decodes each source once, unless the store knows it.
Plan make_plan(const StudyRequest& request, const Store& store);

struct Progress {
  size_t cells = 0;
  size_t reused = 0;
  size_t ended = 0;  // Including the reused and the failed.
  double share_of_work = 0;
};

// Why a cell has no boxes, by its key.
using Failures = std::map<std::string, std::string>;

// Computes the cells that the store lacks.
Failures compute_cells(const Plan& plan, const StudyRequest& request, const Store& store,
                       const std::function<void(const Progress&)>& on_progress);

}  // namespace dsv
