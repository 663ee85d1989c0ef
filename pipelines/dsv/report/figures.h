#pragma once

#include "report/view.h"

namespace dsv {

struct Drawing {
  std::string name;  // For its file.
  std::string svg;
};

// The paper's figures for one sequence.
struct Figures {
  std::vector<Drawing> quadrangles;  // At lambda 5, 2 and 0.
  std::vector<Drawing> accuracy;
  std::vector<Drawing> miss_rate;
  std::vector<Drawing> stability;
  std::vector<Drawing> statistics;
};

Figures draw_figures(const Json& results, const Json& sequence);

}  // namespace dsv
