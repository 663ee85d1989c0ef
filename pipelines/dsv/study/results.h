#pragma once

#include "study/scheduler.h"

namespace dsv {

inline constexpr int kResultsFormat = 1;

// Scores the stored boxes. Gives the content of results.json, which depends on the inputs alone.
Json make_results(const Plan& plan, const Store& store, const Failures& failures, int threads);

// Throws for a file that is not such results, or is of a later format.
Json read_results(const fs::path& study_folder);

}  // namespace dsv
