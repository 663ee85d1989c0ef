#pragma once

#include "report/figures.h"
#include "study/store.h"

namespace dsv {

// One page that needs no other file. `figures` has an entry for each part.
std::string report_page(const Json& results, const std::vector<Part>& parts,
                        const std::vector<Figures>& figures, const Store& store);

}  // namespace dsv
