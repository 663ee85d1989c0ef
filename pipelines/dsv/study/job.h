#pragma once

#include "study/plan.h"
#include "study/process_pool.h"
#include "study/store.h"

namespace dsv {

// For a child process. Distorts once for all the methods, and stores their cells and the
// condition's measures.
void run_condition(const Plan& plan, const Condition& condition,
                   const std::vector<const Method*>& methods, const Store& store,
                   const ProcessPool::Heartbeat& heartbeat);

}  // namespace dsv
