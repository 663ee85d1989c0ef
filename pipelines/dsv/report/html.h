#pragma once

#include "report/figures.h"
#include "study/store.h"

namespace dsv {

// One page that needs no other file. `figures` has an entry for each sequence.
std::string report_page(const Json& results, const std::vector<Figures>& figures,
                        const Store& store);

}  // namespace dsv
