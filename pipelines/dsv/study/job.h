#pragma once

#include "study/plan.h"
#include "study/process_pool.h"
#include "study/store.h"

// What child processes do. Each function runs one pipeline to its end, and throws if that fails.
namespace dsv {

// Decodes as far as `last_frame`.
Probe probe_source(const Source& source, int last_frame, const ProcessPool::Heartbeat& heartbeat);

// Distorts once for all the methods. Stores their cells and the condition's measures.
void run_condition(const Plan& plan, const Condition& condition,
                   const std::vector<const Method*>& methods, const Store& store,
                   const ProcessPool::Heartbeat& heartbeat);

}  // namespace dsv
