#pragma once

#include "report/view.h"

namespace dsv {

// The methods of one task on one sequence, which share tables and figures.
struct Part {
  Task task;
  std::string title;
  Json results;   // With only these methods.
  Json sequence;  // With the frames that they were scored on.
  bool is_first;  // Of its sequence; it alone has what concerns the sequence as a whole.
};

std::vector<Part> parts_of(const Json& results);

// What the task's accuracy is, to follow "Accuracy is".
std::string_view accuracy_meaning(Task task);

// The figures of a cell besides accuracy.
std::vector<Measure> measures_of(Task task);

}  // namespace dsv
