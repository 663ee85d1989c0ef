#pragma once

#include "report/parts.h"

namespace dsv {

struct Drawing {
  std::string name;  // For its file.
  std::string svg;
};

struct DrawingGroup {
  std::string title;
  std::vector<Drawing> drawings;
};

// The papers' figures for one part of a report.
struct Figures {
  std::vector<Drawing> quadrangles;  // At lambda 5, 2 and 0.
  std::vector<Drawing> accuracy;
  std::vector<Drawing> miss_rate;
  std::vector<Drawing> stability;
  std::vector<Drawing> statistics;
  std::vector<DrawingGroup> tracking;
};

Figures draw_figures(const Part& part);

}  // namespace dsv
