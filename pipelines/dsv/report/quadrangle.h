#pragma once

#include "report/parts.h"

namespace dsv {

inline constexpr double kMaxLambda = 5;

// The paper's robustness quadrangles, as SVG. Each part that moves with lambda has the class
// "moves" and, in data-shift, how many pixels it moves for each unit of lambda.
std::string draw_quadrangles(const Part& part, double lambda);

}  // namespace dsv
