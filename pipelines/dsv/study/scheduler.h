#pragma once

#include <functional>
#include <map>

#include "study/study.h"

namespace dsv {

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
