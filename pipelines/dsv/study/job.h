#pragma once

#include "study/plan.h"
#include "study/process_pool.h"
#include "study/store.h"

namespace dsv {

struct Work;

struct WorkCell {
  const Method* method;
  std::string key;
  // The cell of the method's detector alone, which it computes on the way.
  std::shared_ptr<const Work> along;
};

// Cells that share their distorted frames.
struct Work {
  Condition condition;
  std::vector<WorkCell> cells;
};

// Distorts once, runs the methods behind a tee, and stores the measures and each method's boxes.
void run_work(const Plan& plan, const Work& work, const Store& store,
              const ProcessPool::Heartbeat& heartbeat);

}  // namespace dsv
