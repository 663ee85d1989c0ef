#pragma once

#include "dsv/support/files.h"
#include "study/json.h"

namespace dsv {

// Writes report.html, figures/, table.tex and results.csv. Pictures come from the folder's store.
void write_report(const Json& results, const fs::path& study_folder);

}  // namespace dsv
